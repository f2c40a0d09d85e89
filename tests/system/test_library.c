#include <zlib.h>

#include "tests/support/unit.h"
#include "util/system/library.h"

#define renamed_crc32 crc32
int not_in_zlib(void);

#define PRESENT(X) X(adler32) X(renamed_crc32)
#define PARTLY_ABSENT(X) X(crc32) X(not_in_zlib)
LIBRARY(zlib, PRESENT, .file = "libz.so.1", .package = "zlib1g")
LIBRARY(old_zlib, PARTLY_ABSENT, .file = "libz.so.1", .package = "zlib1g")
LIBRARY(absent, PRESENT, .file = "libperfsift-absent.so.1", .package = "libabsent1")

static void each_pointer_leads_to_its_function(void **state)
{
	struct zlib zlib;

	assert_no_error(zlib_load(&zlib));
	assert_int_equal(zlib.adler32(1, (const Bytef *)"123456789", 9), 0x091e01de);
	assert_int_equal(zlib.renamed_crc32(0, (const Bytef *)"123456789", 9), 0xcbf43926);
}

static void what_is_missing_is_named_with_its_package(void **state)
{
	struct absent absent;
	struct old_zlib old;

	assert_error(absent_load(&absent), "install the package libabsent1");
	assert_error(old_zlib_load(&old), "lacks not_in_zlib; install a newer package zlib1g");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_pointer_leads_to_its_function),
		cmocka_unit_test(what_is_missing_is_named_with_its_package),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

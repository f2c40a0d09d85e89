/** A zip file. Each member that could be mapped is found by its offset, and read by its name. */
#include "util/system/zip.h"

#include <assert.h>

#include "tests/fuzz/frame/fuzz.h"
#include "util/system/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_CLOSE int fd = file_open_regular(fuzz_file(data, size));
	AUTO(arena_fini) struct arena arena = { 0 };
	AUTO_VECTOR struct zip_members members = { 0 };

	zip_list(fd, &arena, &members);
	vector_each(member, &members) {
		AUTO(text_fini) struct text bytes = { 0 };
		const struct zip_member *found = zip_member_at(&members, member->start);

		assert(member->start + member->size <= size);
		assert(!found || member->start - found->start < found->size);
		assert(zip_read(fd, member->name, &bytes));
	}
	return 0;
}

#include "cmd/version.h"

#include <archive.h>
#include <bzlib.h>
#include <capstone.h>
#include <curses.h>
#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <elfutils/libdwfl.h>
#include <gnu/libc-version.h>
#include <libdeflate.h>
#include <limits.h>
#include <lzma.h>
#include <nettle/version.h>
#include <protobuf-c/protobuf-c.h>
#include <seccomp.h>
#include <unistring/version.h>
#include <xxhash.h>
#include <yajl/yajl_version.h>
#include <zlib.h>
#include <zstd.h>

#include "util/disasm/disassembler.h"

// The Makefile reads this line, to name the tarball and the package.
#define VERSION "0.1.0"

PRINTF_LIKE(3, 4)
static void add_library(struct text *text, const char *name, const char *format, ...)
{
	va_list args;

	text_printf(text, "  %-15s", name);
	va_start(args, format);
	text_vprintf(text, format, args);
	va_end(args);
	text_add_char(text, '\n');
}

/** For a version whose three parts are the digits of @number in @base. */
static void add_packed(struct text *text, const char *name, int number, int base)
{
	add_library(text, name, "%d.%d.%d", number / base / base, number / base % base,
		    number % base);
}

/** For a library with no call that tells its version, which the name of its file mostly does. */
static void add_file_of(struct text *text, const char *name, const void *function)
{
	Dl_info info;
	char path[PATH_MAX];

	if (function && dladdr(function, &info) && realpath(info.dli_fname, path))
		add_library(text, name, "in %s", base_name(path));
	else
		add_library(text, name, "not found");
}

/** A function of a library that is loaded on demand, and here for good; or NULL. */
static void *load_function(const char *file, const char *name)
{
	void *library = dlopen(file, RTLD_LAZY);

	return library ? dlsym(library, name) : NULL;
}

static void add_capstone(struct text *text)
{
	__typeof__(cs_version) *get_version = load_function(disassembler_library(), "cs_version");
	int major, minor;

	if (get_version) {
		get_version(&major, &minor);
		add_library(text, "capstone", "%d.%d", major, minor);
	} else {
		add_library(text, "capstone", "not found");
	}
}

void version_add(struct text *text)
{
	const struct scmp_version *seccomp = seccomp_version();
	const char *bzip2 = BZ2_bzlibVersion();	 // "1.0.8, 13-Jul-2019"
	const char *ncurses = curses_version();	 // "ncurses 6.4.20221231"

	text_add(text, "perfsift " VERSION "\n");
	add_library(text, "bzip2", "%.*s", (int)strcspn(bzip2, ","), bzip2);
	add_capstone(text);
	add_library(text, "elfutils", "%s", dwfl_version(NULL));
	add_library(text, "glibc", "%s", gnu_get_libc_version());
	add_packed(text, "libarchive", archive_version_number(), 1000);
	add_file_of(text, "libdebuginfod", load_function(DEBUGINFOD_SONAME, "debuginfod_begin"));
	add_library(text, "libdeflate", LIBDEFLATE_VERSION_STRING " when built");
	add_library(text, "libiberty", "built in");
	add_library(text, "liblzma", "%s", lzma_version_string());
	add_library(text, "libseccomp", "%u.%u.%u", seccomp->major, seccomp->minor, seccomp->micro);
	add_file_of(text, "libtraceevent", dlsym(RTLD_NEXT, "tep_alloc"));
	add_packed(text, "libunistring", _libunistring_version, 256);
	add_library(text, "ncurses", "%s", ncurses + strcspn(ncurses, "0123456789"));
	add_library(text, "nettle", "%d.%d", nettle_version_major(), nettle_version_minor());
	add_library(text, "protobuf-c", "%s", protobuf_c_version());
	add_packed(text, "xxhash", (int)XXH_versionNumber(), 100);
	add_packed(text, "yajl", yajl_version(), 100);
	add_library(text, "zlib", "%s", zlibVersion());
	add_library(text, "zstd", "%s", ZSTD_versionString());
}

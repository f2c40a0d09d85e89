#include "ui/python/libpython.h"

#include "util/base/text.h"
#include "util/system/library.h"

enum {
	OLDEST_MINOR_VERSION = 8,
	NEWEST_MINOR_VERSION = 24,  // that is looked for
};

#define PYTHON_NAME(result, name, ...) #name,

static struct error *load(const char *file, struct libpython *python)
{
	static const char *const names[] = { PYTHON_FUNCTIONS(PYTHON_NAME) NULL };

	return library_load(&(struct library){ file, "libpython3", .is_global = true }, names,
			    python);
}

struct error *libpython_load(struct libpython *python)
{
	const char *chosen = getenv("PERFSIFT_PYTHON");

	if (chosen && *chosen)
		return error_wrap(load(chosen, python), "PERFSIFT_PYTHON");
	for (int minor = NEWEST_MINOR_VERSION; minor >= OLDEST_MINOR_VERSION; minor--) {
		AUTO_FREE char *file = xasprintf("libpython3.%d.so.1.0", minor);
		struct error *error = load(file, python);

		if (!error)
			return NULL;
		error_free(error);
	}
	return error_new(
		"scripts need the shared library of Python 3.%d or later; install the package libpython3-dev, or set PERFSIFT_PYTHON to the library's path",
		OLDEST_MINOR_VERSION);
}

#include "util/system/library.h"

#include <dlfcn.h>
#include <string.h>

struct error *library_load(const struct library *library, const char *const *symbols,
			   void *pointers)
{
	void *handle = dlopen(library->file, RTLD_LAZY | (library->is_global ? RTLD_GLOBAL : 0));

	if (!handle)
		return error_new("cannot load %s; install the package %s (%s)", library->file,
				 library->package, dlerror());
	for (size_t i = 0; symbols[i]; i++) {
		void *address = dlsym(handle, symbols[i]);

		if (!address)
			return error_new("%s lacks %s; install a newer package %s", library->file,
					 symbols[i], library->package);
		memcpy((char *)pointers + i * sizeof(address), &address, sizeof(address));
	}
	return NULL;
}

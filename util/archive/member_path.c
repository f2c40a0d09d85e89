#include "util/archive/member_path.h"

#include "util/base/text.h"

char *member_path_normalise(const char *path)
{
	AUTO(text_fini) struct text result = { 0 };

	while (*(path += strspn(path, "/"))) {
		size_t length = strcspn(path, "/");

		if (length == 2 && starts_with(path, "..")) {
			if (!result.count)
				return NULL;
			while (result.count && vector_pop(&result) != '/')
				continue;
		} else if (length != 1 || *path != '.') {
			if (result.count)
				text_add_char(&result, '/');
			text_add_bytes(&result, path, length);
		}
		path += length;
	}
	return text_release(&result);
}

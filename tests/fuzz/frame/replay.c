/** In place of libFuzzer: gives a target each file that is named, once. */
#include <stdio.h>

#include "tests/fuzz/frame/fuzz.h"
#include "util/system/file.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		AUTO(text_fini) struct text file = { 0 };
		struct error *error = file_read(argv[i], &file);

		fprintf(stderr, "%s\n", error ? error->message : argv[i]);
		if (error) {
			error_free(error);
			return 2;
		}

		// No spare room follows the copy, so a sanitizer sees any read past its end.
		AUTO_FREE uint8_t *data = xmalloc(file.count);

		memcpy(data, text_string(&file), file.count);
		LLVMFuzzerTestOneInput(data, file.count);
	}
	return 0;
}

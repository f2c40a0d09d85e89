/** A file of perf's settings. */
#include "util/system/perfconfig.h"

#include "tests/fuzz/frame/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO_FREE char *text = xstrndup(size ? (const char *)data : "", size);
	AUTO(perfconfig_fini) struct perfconfig config = { 0 };
	struct diagnostics diagnostics;

	diagnostics_init(&diagnostics);
	perfconfig_parse(&config, "config", text, &diagnostics);
	vector_each(entry, &config.entries)
		assert(strchr(entry->key, '.') && strlen(entry->value) <= size + strlen("true"));
	diagnostics_fini(&diagnostics);
	return 0;
}

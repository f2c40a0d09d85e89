#include "util/locate/stored_root.h"

#include <inttypes.h>
#include <xxhash.h>

#include "util/base/text.h"

// Archives outlive versions and cross architectures, so what is hashed is text that must not
// change.
char *stored_root_name(const struct recording *recording)
{
	AUTO(text_fini) struct text facts = { 0 };

	text_printf(&facts, "%s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
		    recording->features.hostname, recording->record_counts[PERF_RECORD_SAMPLE],
		    recording->first_recorded_ns, recording->last_recorded_ns);

	uint64_t fingerprint = XXH64(facts.items, facts.count, 0);

	vector_each(record, &recording->sideband) {
		facts.count = 0;
		text_printf(&facts, "%" PRIu64 " %" PRId32 " %s\n", record->head.time_ns,
			    record->pid, record->name);
		fingerprint = XXH64(facts.items, facts.count, fingerprint);
	}
	return xasprintf(STORED_ROOTS "/%016" PRIx64, fingerprint);
}

char *stored_root_inode_path(const char *root, const struct dso *dso)
{
	return xasprintf("%s/.inodes/%" PRIu64 "-%" PRIu64 "-%016" PRIx64, root, dso->inode,
			 dso->generation, (uint64_t)XXH64(dso->path, strlen(dso->path), 0));
}

#include "util/compare/paired_runs.h"

void paired_runs_request(struct request *request, bool wants_facts)
{
	request_label(request, SIDE_LABEL);
	for (size_t fact = 0; wants_facts && fact < RUN_FACTS; fact++)
		request_label(request, run_fact_labels[fact]);
}

static ptrdiff_t find_label(const struct profile *profile, const char *name, enum label_type type)
{
	ptrdiff_t label = profile_find_label(profile, name);

	return label >= 0 && profile->labels.items[label].type == type ? label : -1;
}

void paired_runs_keep_side(struct profile *profile, uint32_t side)
{
	ptrdiff_t label = find_label(profile, SIDE_LABEL, LABEL_STRING);
	size_t kept = 0;

	if (label < 0)
		return;

	uint64_t other = interner_add_string(&profile->strings, side_name(side ? BASE : CANDIDATE));

	vector_each(entry, &profile->entries)
		if (profile_label(profile, entry->labels, label) != other)
			profile->entries.items[kept++] = *entry;
	// --where may have chosen the other side on purpose.
	profile->entries.count = kept ?: profile->entries.count;
}

struct run_facts paired_runs_facts(const struct profile *profile, labels_id labels)
{
	struct run_facts facts;

	for (size_t fact = 0; fact < RUN_FACTS; fact++)
		facts.values[fact] = profile_label(
			profile, labels, find_label(profile, run_fact_labels[fact], LABEL_NUMBER));
	facts.is_of_bench = facts.values[RUN_CPU] != LABEL_ABSENT;
	return facts;
}

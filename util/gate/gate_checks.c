#include "util/gate/gate_checks.h"

#include <inttypes.h>
#include <math.h>

#include "util/perfdata/event_names.h"

enum {
	LEAST_SAMPLES_OF_SIDE = 100,
	LEAST_SAMPLES_OF_RUN = 20,
	// A row that costs this many times more on one side is not something that they share.
	MOST_COMMON_RATIO = 20,
};

#define LEAST_COMMON_SHARE 0.2

static const char *run_name(const struct evidence *evidence, size_t run)
{
	return evidence->runs->all.items[run].name;
}

/** Bit 0 if the event counts user code, and bit 1 if it counts the kernel's. */
static unsigned counted_modes(const char *event)
{
	const char *modifiers = event_name_modifiers(event);

	if (!strpbrk(modifiers, "ukh"))
		return 3;
	return (strchr(modifiers, 'u') ? 1 : 0) | (strchr(modifiers, 'k') ? 2 : 0);
}

static struct error *check_events(const struct evidence *evidence)
{
	const struct profile_event *events =
		evidence->report->profile->events.items + evidence->table->first_event;

	for (size_t run = 0; run < evidence->table->event_count; run++) {
		if (counted_modes(events[run].name) != counted_modes(events[0].name))
			return error_new(
				"%s has %s and %s has %s, which count different code; record both with the same event",
				run_name(evidence, 0), events[0].name, run_name(evidence, run),
				events[run].name);
		if (evidence->report->options.children && !events[run].has_stacks)
			return error_new("--children needs stacks, and %s has none; record with -g",
					 run_name(evidence, run));
	}
	return NULL;
}

/** The run of an entry of the report's selection, unless the entry is not to be judged. */
static ptrdiff_t judged_run(const struct evidence *evidence, const struct entry *entry)
{
	ptrdiff_t run = evidence_run(evidence, entry);

	return run == NO_RUN || evidence->is_ignored[evidence_own_row(evidence, entry)] ? NO_RUN
											: run;
}

bool gate_event_is_rare(const struct evidence *evidence)
{
	uint64_t samples[2] = { 0 };

	vector_each(entry, &evidence->report->selection->entries)
		if (judged_run(evidence, entry) != NO_RUN)
			samples[evidence_side(evidence, evidence_run(evidence, entry))] +=
				entry->weight.samples;
	return max_u64(samples[BASE], samples[CANDIDATE]) < LEAST_SAMPLES_OF_SIDE;
}

static struct error *too_few(const char *where, uint64_t samples, int least, bool is_filtered)
{
	return error_new("%s has %" PRIu64 " samples%s, and it takes at least %d; %s", where,
			 samples, is_filtered ? " that pass the filters and are not ignored" : "",
			 least,
			 is_filtered ? "leave out less" : "record for longer, or with a higher -F");
}

static struct error *check_samples(const struct evidence *evidence)
{
	AUTO_FREE uint64_t *of_run = xcalloc(evidence->runs->all.count, sizeof(*of_run));
	uint64_t of_side[2] = { 0 }, recorded = 0;

	vector_each(entry, &evidence->report->profile->entries)
		recorded += evidence_run(evidence, entry) == NO_RUN ? 0 : entry->weight.samples;
	vector_each(entry, &evidence->report->selection->entries) {
		ptrdiff_t run = judged_run(evidence, entry);

		if (run == NO_RUN)
			continue;
		of_run[run] += entry->weight.samples;
		of_side[evidence_side(evidence, run)] += entry->weight.samples;
	}

	bool is_filtered = of_side[BASE] + of_side[CANDIDATE] < recorded;

	for (int side = BASE; side <= CANDIDATE; side++)
		if (of_side[side] < LEAST_SAMPLES_OF_SIDE)
			return too_few(side == BASE ? "the baseline" : "the candidate",
				       of_side[side], LEAST_SAMPLES_OF_SIDE, is_filtered);
	for (size_t run = 0; run < evidence->runs->all.count; run++)
		if (of_run[run] < LEAST_SAMPLES_OF_RUN)
			return too_few(run_name(evidence, run), of_run[run], LEAST_SAMPLES_OF_RUN,
				       is_filtered);
	return NULL;
}

enum need {
	NEEDS_NOTHING,
	NEEDS_NAMES,
	NEEDS_LINES
};

static enum need need_of_keys(const struct report *report)
{
	enum need need = NEEDS_NOTHING;

	vector_each(column, &report->columns) {
		// Without lines, the inline key is the symbol.
		if (column->key->needs_lines && strcmp(column->key->name, "inline") != 0)
			return NEEDS_LINES;
		if (column->key->needs_symbols || column->key->needs_lines)
			need = NEEDS_NAMES;
	}
	return need;
}

static const char *need_name(enum need need)
{
	return need == NEEDS_LINES ? "source lines" : "function names";
}

/** Samples, and how many of them have what the keys need. */
struct coverage {
	double all, resolved;
};

static void cover(struct coverage *coverage, const struct profile *profile,
		  const struct entry *entry, enum need need)
{
	bool is_resolved = need == NEEDS_LINES
				   ? site_line(profile, (struct site){ entry->leaf, 0 }) != NULL
				   : profile_frame(profile, entry->leaf)->function.n != 0;

	coverage->all += (double)entry->weight.samples;
	coverage->resolved += is_resolved ? (double)entry->weight.samples : 0;
}

static struct error *check_resolved(const struct evidence *evidence, enum need need)
{
	AUTO_FREE struct coverage *runs = xcalloc(evidence->runs->all.count, sizeof(*runs));

	vector_each(entry, &evidence->report->selection->entries)
		if (judged_run(evidence, entry) != NO_RUN)
			cover(&runs[evidence_run(evidence, entry)], evidence->report->profile,
			      entry, need);
	for (size_t run = 0; run < evidence->runs->all.count; run++)
		if (runs[run].resolved < runs[run].all / 2)
			return error_new(
				"%.0f%% of the samples of %s are unresolved, and the rows need %s; 'perfsift info' tells how to get them, and -s dso does without",
				100 - 100 * runs[run].resolved / runs[run].all,
				run_name(evidence, run), need_name(need));
	return NULL;
}

static bool is_dso_judged(const struct gate_options *options, const struct profile_dso *dso)
{
	const struct filter *filter = options->filter;

	vector_each(glob, &options->ignored)
		if (glob_matches(*glob, dso->name))
			return false;
	return filter_passes(filter, FILTER_DSO, dso->name) ||
	       filter_passes(filter, FILTER_DSO, dso->path);
}

/** A binary that has names in one run alone would seem to lose some rows and gain another. */
static struct error *check_resolved_alike(const struct evidence *evidence, enum need need)
{
	const struct profile *profile = evidence->report->profile;
	size_t runs = evidence->runs->all.count;
	AUTO(u64_map_fini) struct u64_map namesakes = { 0 };  // a DSO of each name
	AUTO_FREE struct coverage *table = xcalloc(profile->dsos.count * runs, sizeof(*table));
	AUTO_FREE uint64_t *totals = xcalloc(runs, sizeof(*totals));

	vector_each(entry, &evidence->whole->entries) {
		ptrdiff_t run = evidence_run(evidence, entry);

		if (run == NO_RUN)
			continue;

		dso_id dso = profile_frame(profile, entry->leaf)->dso;
		struct u64_pair named = { (uintptr_t)profile->dsos.items[dso.n].name, dso.n };

		totals[run] += entry->weight.samples;
		cover(&table[u64_map_upsert(&namesakes, &named)->value * runs + run], profile,
		      entry, need);
	}
	for (size_t dso = 0; dso < profile->dsos.count; dso++) {
		ptrdiff_t with = NO_RUN, without = NO_RUN;

		for (size_t run = 0; run < runs; run++) {
			struct coverage own = table[dso * runs + run];

			if (own.all < fmax(LEAST_SAMPLES_OF_RUN,
					   evidence->options->min_share * (double)totals[run]))
				continue;
			with = own.resolved > own.all * 0.75 ? (ptrdiff_t)run : with;
			without = own.resolved < own.all * 0.25 ? (ptrdiff_t)run : without;
		}
		if (with != NO_RUN && without != NO_RUN &&
		    is_dso_judged(evidence->options, &profile->dsos.items[dso]))
			return error_new(
				"%s has %s in %s but not in %s; 'perfsift info' tells how to get them, or --ignore that binary",
				profile->dsos.items[dso].name, need_name(need),
				run_name(evidence, with), run_name(evidence, without));
	}
	return NULL;
}

static struct error *check_names(const struct evidence *evidence)
{
	enum need need = need_of_keys(evidence->report);

	if (need == NEEDS_NOTHING)
		return NULL;
	return check_resolved(evidence, need) ?: check_resolved_alike(evidence, need);
}

/** What each side costs, and how much of that is in rows that the other side has too. */
struct overlap {
	double all[2], common[2];
};

static struct overlap overlap_of(const struct evidence *evidence, bool counts_kernel)
{
	struct overlap overlap = { 0 };

	for (uint32_t row = 0; row < evidence->table->rows.count; row++) {
		double costs[2] = { 0 };

		if (evidence->is_ignored[row])
			continue;
		for (size_t run = 0; run < evidence->table->event_count; run++) {
			const struct row_cost *cost = report_cost(evidence->table, row, run);
			int side = evidence_side(evidence, run);

			costs[side] += (double)(cost->self.period -
						(counts_kernel ? 0 : cost->kernel_period)) /
				       evidence_divisor(evidence, run);
		}
		for (int side = BASE; side <= CANDIDATE; side++) {
			overlap.all[side] += costs[side];
			if (costs[side] < costs[!side] * MOST_COMMON_RATIO)
				overlap.common[side] += costs[side];
		}
	}
	return overlap;
}

/** One side may be swamped by new code; if both are mostly their own, they are two programs. */
static struct error *check_kinship(const struct evidence *evidence)
{
	struct overlap whole = overlap_of(evidence, true), user = overlap_of(evidence, false);
	// Any two programs share the kernel, so it counts only for one that mostly runs there.
	bool is_user = user.all[BASE] > whole.all[BASE] / 2 &&
		       user.all[CANDIDATE] > whole.all[CANDIDATE] / 2;
	const struct overlap *overlap = is_user ? &user : &whole;
	double share = fmax(overlap->common[BASE] / overlap->all[BASE],
			    overlap->common[CANDIDATE] / overlap->all[CANDIDATE]);

	if (share >= LEAST_COMMON_SHARE)
		return NULL;
	return error_new(
		"the sides have next to nothing in common: the rows that both have are at most %.0f%% of either's %s; are they the same program and workload?",
		100 * fmax(share, 0), is_user ? "user code" : "run");
}

struct error *gate_check(const struct evidence *evidence)
{
	struct error *error = check_samples(evidence) ?: check_events(evidence);

	error = error ?: check_names(evidence);
	return error ?: check_kinship(evidence);
}

struct error *gate_check_pairs(struct gate *gate, const struct evidence *evidence)
{
	enum need need = need_of_keys(evidence->report);
	struct coverage all = { 0 };
	struct error *error = check_events(evidence);

	if (!error && gate_event_is_rare(evidence)) {
		vector_push(&gate->blind_spots, "functions, for lack of samples");
		return NULL;
	}
	vector_each(entry, &evidence->report->selection->entries)
		if (judged_run(evidence, entry) != NO_RUN)
			cover(&all, evidence->report->profile, entry, need);
	if (need != NEEDS_NOTHING && all.resolved < all.all / 2)
		vector_push(
			&gate->blind_spots,
			arena_printf(&gate->arena,
				     "the %.0f%% of the samples that lack %s, but for their sum",
				     100 - 100 * all.resolved / all.all, need_name(need)));
	if (need != NEEDS_NOTHING)
		error = error ?: check_resolved_alike(evidence, need);
	return error ?: check_kinship(evidence);
}

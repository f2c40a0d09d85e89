#include "util/gate/gate_renames.h"

#include <math.h>

#include "util/base/text.h"

// Rows whose costs differ by more than this factor are not taken for one.
#define MOST_COST_RATIO 1.5
// Of the run. Any cold function is seen on one side alone by chance.
#define LEAST_SHARE 0.005
// In a short run, so is a function with a good share but fewer samples than this.
#define LEAST_SAMPLES 6

struct lone_row {
	uint32_t row;
	double cost;
	const struct frame *frame;  // any that is in it
};

DEFINE_VECTOR(lone_rows, struct lone_row);

static int compare_costs(const void *left, const void *right, UNUSED void *context)
{
	const struct lone_row *a = left, *b = right;

	return COMPARE(b->cost, a->cost) ?: COMPARE(a->row, b->row);
}

/** The rows that only @side has, the costliest first. */
static struct lone_rows find_lone_rows(const struct evidence *evidence, const uint64_t *periods,
				       int side)
{
	size_t runs = evidence->runs->all.count;
	struct lone_rows found = { 0 };
	double total = 0, samples = 0;

	for (size_t run = 0; run < runs; run++) {
		struct weight weight = report_total(evidence->report, evidence->table, run);

		if (evidence_side(evidence, run) != side)
			continue;
		total += (double)weight.period / evidence_divisor(evidence, run);
		samples += (double)weight.samples;
	}

	double least = total * fmax(LEAST_SHARE, LEAST_SAMPLES / fmax(samples, 1));

	for (uint32_t row = 0; row < evidence->table->rows.count; row++) {
		double costs[2] = { 0 };

		for (size_t run = 0; run < runs; run++)
			costs[evidence_side(evidence, run)] +=
				(double)periods[row * runs + run] / evidence_divisor(evidence, run);
		if (!costs[!side] && costs[side] > least)
			vector_push(&found, (struct lone_row){ row, .cost = costs[side] });
	}
	vector_sort(&found, compare_costs, NULL);
	return found;
}

static bool differ_only_in_symbol(const struct evidence *evidence, uint32_t a, uint32_t b)
{
	const struct report *report = evidence->report;

	vector_each(column, &report->columns) {
		size_t at = column - report->columns.items;

		if (!sort_key_is_measure(column->key) && strcmp(column->key->name, "symbol") != 0 &&
		    report_cell(report, evidence->table, a, at) !=
			    report_cell(report, evidence->table, b, at))
			return false;
	}
	return true;
}

static void find_frames(const struct evidence *evidence, struct lone_rows *gone,
			struct lone_rows *appeared)
{
	AUTO_FREE frame_id *frames = xcalloc(evidence->table->rows.count, sizeof(*frames));
	AUTO(visitor_fini) struct visitor visitor = { 0 };

	vector_each(entry, &evidence->report->selection->entries) {
		if (evidence_run(evidence, entry) == NO_RUN)
			continue;

		const struct visits *visits = visitor_visit(&visitor, evidence, entry);

		vector_each(visit, visits)
			frames[visit->row] = visit->site.frame;
	}
	vector_each(lone, gone)
		lone->frame = profile_frame(evidence->report->profile, frames[lone->row]);
	vector_each(lone, appeared)
		lone->frame = profile_frame(evidence->report->profile, frames[lone->row]);
}

static const char *file_of(const struct profile *profile, const struct frame *frame)
{
	return frame->line_count ? frame_line(profile, frame, frame->line_count - 1)->file : NULL;
}

/**
 * Only a rebuild renames, and it leaves a function in its binary and its source file. A kernel is
 * seldom what was rebuilt, and often has no build id to say so.
 */
static bool may_be_one(const struct profile *profile, const struct frame *old,
		       const struct frame *new)
{
	const struct profile_dso *dso = frame_dso(profile, new);
	const char *old_file = file_of(profile, old), *new_file = file_of(profile, new);

	return old->function.n && new->function.n &&frame_dso(profile, old)->name == dso->name &&
	       !dso->is_one_build && dso->kind != DSO_KERNEL &&
	       (!old_file || !new_file || !strcmp(base_name(old_file), base_name(new_file)));
}

void renames_fold(const struct evidence *evidence, uint64_t *periods, struct string_vector *renames,
		  struct arena *arena)
{
	size_t runs = evidence->runs->all.count;
	AUTO_VECTOR struct lone_rows gone = find_lone_rows(evidence, periods, BASE),
				     appeared = find_lone_rows(evidence, periods, CANDIDATE);

	if (!gone.count || !appeared.count)
		return;
	find_frames(evidence, &gone, &appeared);
	vector_each(new, &appeared) {
		struct lone_row *best = NULL;
		double least = log(MOST_COST_RATIO);

		vector_each(old, &gone) {
			double distance = fabs(log(new->cost / old->cost));

			if (distance < least &&
			    may_be_one(evidence->report->profile, old->frame, new->frame) &&
			    differ_only_in_symbol(evidence, old->row, new->row)) {
				least = distance;
				best = old;
			}
		}
		if (!best)
			continue;
		for (size_t run = 0; run < runs; run++) {
			periods[new->row *runs + run] += periods[best->row * runs + run];
			periods[best->row * runs + run] = 0;
		}
		best->cost = INFINITY;	// taken
		vector_push(renames, arena_printf(arena, "%s → %s", evidence->names[best->row],
						  evidence->names[new->row]));
	}
}

/**
 * Follows source lines that merely moved. In a function whose code kept its size, an instruction
 * that both sides sampled says where its line went. Other lines move as those around them did,
 * unless the samples of their function fit another shift clearly better.
 */
#include <math.h>

#include "util/compare/matching_pairs.h"

enum {
	LEAST_SAMPLES = 20,  // that a function needs for its samples to propose a shift
	HOT_LINES = 3,	     // of each side, which propose them
	MAX_SHIFTS = 3 + HOT_LINES * HOT_LINES,
};

#define PRICE_OF_GUESS 0.15

/** A sampled line in a *scope*, which is a function, or one that was inlined into it, in a file. */
struct spot {
	uint64_t scope;
	const char *file;
	uint32_t side, line;
	uint64_t samples;
	bool is_newest;
};

struct move {
	const char *file;
	uint32_t side, line;
	int64_t shift;
};

static uint64_t spot_hash(const struct spot *spot)
{
	return hash_pair(spot->scope, (uint64_t)spot->side << 32 | spot->line);
}

static bool spot_equal(const struct spot *a, const struct spot *b)
{
	return a->scope == b->scope && a->side == b->side && a->line == b->line;
}

static uint64_t move_hash(const struct move *move)
{
	return hash_pair((uintptr_t)move->file, (uint64_t)move->side << 32 | move->line);
}

static bool move_equal(const struct move *a, const struct move *b)
{
	return a->file == b->file && a->side == b->side && a->line == b->line;
}

DEFINE_TABLE(spots, struct spot, spot_hash, spot_equal);
DEFINE_TABLE(moves, struct move, move_hash, move_equal);

struct follower {
	struct matching_plan *plan;
	const struct individuals *individuals;
	struct spots spots;
	struct moves moves;
	VECTOR(struct move) anchors;  // the moves that instructions show, in order
	struct u64_map guesses;	      // the shifts of the other lines, by scope and line
	uint32_t newest_side;
};

/** The spots of one scope on one side, by line. */
struct run_of_spots {
	const struct spot *items;
	size_t count;
};

static const struct individual *owner_of(const struct follower *follower, const struct frame *frame)
{
	uint32_t number = follower->individuals->of_function[frame->function.n];
	const struct matching_plan *plan = follower->plan;

	// In a build that all sides have, nothing has moved.
	if (!number || !frame->line_count || plan->build_sides[frame->dso.n] == plan->all_sides)
		return NULL;
	return &follower->individuals->all.items[number - 1];
}

static const char *file_of(const struct follower *follower, const struct source_line *line)
{
	return line->line ? aliases_resolve(&follower->plan->files, line->file) : NULL;
}

static uint64_t scope_of(const struct follower *follower, const struct frame *frame, size_t level)
{
	const struct individual *owner = owner_of(follower, frame);
	const struct source_line *line = frame_line(follower->plan->profile, frame, level);

	return hash_pair(
		hash_pair((uintptr_t)(owner->newer ?: owner), (uintptr_t)file_of(follower, line)),
		level + 1 < frame->line_count ? (uintptr_t)line->function : 0);
}

static uint64_t instruction_key(const struct profile *profile, const struct individual *owner,
				const struct frame *frame)
{
	const struct function *function = frame_function(profile, frame);

	return hash_pair(hash_pair((uintptr_t)(owner->newer ?: owner), function->size),
			 hash_pair(frame->offset - function->start, frame->line_count));
}

static void find_anchors(struct follower *follower)
{
	const struct profile *profile = follower->plan->profile;
	AUTO(u64_map_fini) struct u64_map newest = { 0 };

	vector_each(frame, &profile->frames) {
		const struct individual *owner = owner_of(follower, frame);

		if (owner && !owner->newer)
			*u64_map_at(&newest, instruction_key(profile, owner, frame)) =
				frame - profile->frames.items;
	}
	vector_each(frame, &profile->frames) {
		const struct individual *owner = owner_of(follower, frame);
		uint64_t same =
			owner && owner->newer && !owner->is_jitted && owner->function->size
				? u64_map_get(&newest, instruction_key(profile, owner, frame), 0)
				: 0;

		for (size_t level = 0; same && level < frame->line_count; level++) {
			const struct source_line *old = frame_line(profile, frame, level);
			const struct source_line *new =
				frame_line(profile, &profile->frames.items[same], level);
			struct move move = { file_of(follower, old), owner->side, old->line,
					     (int64_t) new->line - old->line };

			if (move.file && move.file == file_of(follower, new))
				moves_intern(&follower->moves, &move);
		}
	}
}

static void find_spots(struct follower *follower)
{
	const struct profile *profile = follower->plan->profile;

	vector_each(frame, &profile->frames) {
		const struct individual *owner = owner_of(follower, frame);

		for (size_t level = 0; owner && level < frame->line_count; level++) {
			const struct source_line *line = frame_line(profile, frame, level);
			struct spot spot = { .scope = scope_of(follower, frame, level),
					     .file = file_of(follower, line),
					     .side = owner->side,
					     .line = line->line,
					     .is_newest = !owner->newer };

			if (spot.file)
				spots_upsert(&follower->spots, &spot)->samples +=
					follower->plan->frames[frame - profile->frames.items]
						.samples;
		}
	}
}

static int compare_moves(const void *left, const void *right, UNUSED void *context)
{
	const struct move *a = left, *b = right;

	return COMPARE((uintptr_t)a->file, (uintptr_t)b->file)
		       ?: COMPARE(a->side, b->side) ?: COMPARE(a->line, b->line);
}

static int compare_spots(const void *left, const void *right, UNUSED void *context)
{
	const struct spot *a = left, *b = right;

	return COMPARE(a->scope, b->scope) ?: COMPARE(b->side, a->side) ?: COMPARE(a->line, b->line);
}

/** The anchors of the file that lie next to @spot: at or before it, and after it; or NULL. */
static void find_neighbours(const struct follower *follower, const struct spot *spot,
			    const struct move *neighbours[2])
{
	const struct move wanted = { spot->file, spot->side, .line = spot->line };
	size_t low = 0, high = follower->anchors.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_moves(&follower->anchors.items[middle], &wanted, NULL) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = 0; i < 2; i++) {
		const struct move *anchor = low + i - 1 < follower->anchors.count
						    ? &follower->anchors.items[low + i - 1]
						    : NULL;

		neighbours[i] = anchor && anchor->file == spot->file && anchor->side == spot->side
					? anchor
					: NULL;
	}
}

static double samples_of(struct run_of_spots run)
{
	double sum = 0;

	vector_each(spot, &run)
		sum += (double)spot->samples;
	return sum;
}

static size_t find_hottest(struct run_of_spots run, const struct spot *hottest[HOT_LINES + 1])
{
	size_t count = 0;

	vector_each(spot, &run) {
		size_t at = count;

		for (; at && hottest[at - 1]->samples < spot->samples; at--)
			hottest[at] = hottest[at - 1];
		hottest[at] = spot;
		count += count < HOT_LINES;
	}
	return count;
}

/** Sets @sums[i] to how well the first i lines of @old fit @new, all of them scoring up to 1. */
static void sum_fit(struct run_of_spots old, struct run_of_spots new, int64_t shift, double *sums)
{
	double old_total = samples_of(old) ?: 1, new_total = samples_of(new) ?: 1;

	sums[0] = 0;
	for (size_t i = 0, j = 0; i < old.count; i++) {
		int64_t line = old.items[i].line + shift;

		while (j < new.count &&new.items[j].line < line)
			j++;
		sums[i + 1] = sums[i];
		if (j < new.count &&new.items[j].line == line)
			sums[i + 1] += (1 / (double)old.count +
					fmin((double)old.items[i].samples / old_total,
					     (double)new.items[j].samples / new_total)) /
				       2;
	}
}

/** A guess may not take a line onto or past an anchor of its own scope, @old. */
static int64_t keep_order(const struct follower *follower, struct run_of_spots old,
			  const struct spot *spot, int64_t shift)
{
	const struct move *near[2];

	find_neighbours(follower, spot, near);
	if (near[0] && near[0]->line >= old.items->line &&
	    spot->line + shift <= near[0]->line + near[0]->shift)
		return near[0]->shift;
	if (near[1] && near[1]->line <= vector_last(&old).line &&
	    spot->line + shift >= near[1]->line + near[1]->shift)
		return near[1]->shift;
	return shift;
}

/** Lines may have been added inside the scope, so its head and its tail each get a shift. */
static void follow_scope(struct follower *follower, struct run_of_spots old,
			 struct run_of_spots new)
{
	const struct move *first[2], *last[2];
	const struct spot *hot_old[HOT_LINES + 1], *hot_new[HOT_LINES + 1];

	find_neighbours(follower, old.items, first);
	find_neighbours(follower, &vector_last(&old), last);

	// An anchor within the scope is surer than those around it.
	const struct move *before = first[1] && first[1]->line <= vector_last(&old).line &&
						    !(first[0] && first[0]->line == old.items->line)
					    ? first[1]
					    : first[0];
	int64_t shifts[MAX_SHIFTS] = { before ? before->shift : 0 };
	size_t count = 1;

	if (last[0])
		shifts[count++] = last[0]->shift;
	if (last[1])
		shifts[count++] = last[1]->shift;

	size_t sure = count, width = old.count + 1;

	if (fmin(samples_of(old), samples_of(new)) >= LEAST_SAMPLES)
		for (size_t i = find_hottest(old, hot_old); i--;)
			for (size_t j = find_hottest(new, hot_new); j--;)
				shifts[count++] = (int64_t)hot_new[j]->line - hot_old[i]->line;

	AUTO_FREE double *sums = xcalloc(count * width, sizeof(*sums));
	size_t head = 0, tail = 0, split = 0;
	double best = -1;

	for (size_t i = 0; i < count; i++)
		sum_fit(old, new, shifts[i], sums + i * width);
	for (size_t a = 0; a < count; a++) {
		for (size_t b = 0; b < count; b++) {
			double price = PRICE_OF_GUESS * ((a >= sure) + (b >= sure && b != a));

			for (size_t at = 0; at < (a == b ? 1 : old.count); at++) {
				double fit = sums[a * width + at] + sums[b * width + old.count] -
					     sums[b * width + at] - price;
				bool keeps_order = !at || old.items[at - 1].line + shifts[a] <
								  old.items[at].line + shifts[b];

				if (keeps_order && fit > best + 1e-9)
					best = fit, head = a, tail = b, split = at;
			}
		}
	}
	for (size_t i = 0; i < old.count; i++) {
		const struct spot *spot = &old.items[i];
		struct move move = { spot->file, spot->side, spot->line,
				     keep_order(follower, old, spot,
						shifts[i < split ? head : tail]) };

		move.shift = spot->line + move.shift > 0 ? move.shift : 0;
		*u64_map_at(&follower->guesses, hash_pair(spot->scope, move_hash(&move))) =
			move.shift;
	}
}

static void follow_scopes(struct follower *follower)
{
	const struct spot *spots = follower->spots.items;
	struct run_of_spots new = { 0 };

	vector_sort(&follower->spots, compare_spots, NULL);
	for (size_t first = 0, end; first < follower->spots.count; first = end) {
		for (end = first + 1; end < follower->spots.count &&
				      spots[end].scope == spots[first].scope &&
				      spots[end].side == spots[first].side;)
			end++;

		struct run_of_spots run = { spots + first, end - first };

		if (new.count &&new.items->scope != run.items->scope)
			new.count = 0;
		if (run.items->is_newest)
			new = run;
		if (run.items->side < follower->newest_side)
			follow_scope(follower, run,
				     run.items->is_newest ? (struct run_of_spots){ 0 } : new);
	}
}

static void move_lines(struct follower *follower)
{
	struct profile *profile = follower->plan->profile;

	vector_each(frame, &profile->frames) {
		const struct individual *owner = owner_of(follower, frame);

		for (size_t level = 0; owner && level < frame->line_count; level++) {
			struct source_line *line = &profile->lines.items[frame->first_line + level];
			struct move own = { file_of(follower, line), owner->side,
					    .line = line->line };
			const struct move *anchor = moves_find(&follower->moves, &own);
			uint64_t guess =
				hash_pair(scope_of(follower, frame, level), move_hash(&own));

			line->line += anchor ? (uint64_t)anchor->shift
					     : u64_map_get(&follower->guesses, guess, 0);
		}
	}
}

void match_lines(struct matching_plan *plan, const struct individuals *individuals)
{
	struct follower follower = { plan, .individuals = individuals };

	vector_each(one, &individuals->all)
		follower.newest_side = max_u64(follower.newest_side, one->side);
	find_anchors(&follower);
	vector_extend(&follower.anchors, follower.moves.items, follower.moves.count);
	vector_sort(&follower.anchors, compare_moves, NULL);
	find_spots(&follower);
	follow_scopes(&follower);
	move_lines(&follower);
	spots_fini(&follower.spots);
	moves_fini(&follower.moves);
	vector_fini(&follower.anchors);
	u64_map_fini(&follower.guesses);
}

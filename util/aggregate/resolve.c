#include "util/aggregate/resolve.h"

#include "util/base/radix_sort.h"
#include "util/system/parallel.h"

enum {
	CODE_PER_BATCH = 128 * 1024
};

/** A frame to resolve, and what was found. */
struct query {
	uint64_t offset;  // first, for radix_sort()
	frame_id frame;
	uint32_t symbol;  // position in the batch's symbols, plus 1
	uint32_t line_count;
};

/**
 * Frames that lie near each other in one DSO, so that few functions are in more than one batch.
 * Batches are looked up side by side, then written to the profile in order.
 */
struct batch {
	dso_id dso;
	VECTOR(struct query) queries;
	VECTOR(struct symbol) symbols;
	VECTOR(struct source_line) lines;
};

struct resolution {
	const struct replay *replay;
	struct profile *profile;
	bool with_symbols, with_lines;
	VECTOR(struct batch) batches;
};

static void make_batches(struct resolution *resolution)
{
	const struct profile *profile = resolution->profile;
	AUTO(u64_map_fini) struct u64_map by_place = { 0 };  // the position of a batch, plus 1

	// Each DSO's first batch comes before any second one, so that the files load side by side.
	for (uint32_t dso = 0; dso < profile->dsos.count; dso++)
		vector_push(&resolution->batches, (struct batch){ .dso = { dso } });
	assert(resolution->batches.items);  // as "[unknown]" is always a DSO
	for (uint32_t id = 1; id < profile->frames.count; id++) {
		const struct frame *frame = &profile->frames.items[id];
		// Lines are read in one sweep over a file, which shares out its units by itself.
		uint16_t stretch = resolution->with_lines ? 0 : frame->offset / CODE_PER_BATCH;

		if (frame->function.n && resolution->with_symbols)  // a marker, which is no code
			continue;

		uint64_t *batch = u64_map_at(&by_place, (uint64_t)frame->dso.n << 16 | stretch);

		if (!*batch && resolution->batches.items[frame->dso.n].queries.count) {
			vector_push(&resolution->batches, (struct batch){ .dso = frame->dso });
			*batch = resolution->batches.count;
		}
		*batch = *batch ?: frame->dso.n + 1;
		vector_push(&resolution->batches.items[*batch - 1].queries,
			    (struct query){ .offset = frame->offset, .frame = { id } });
	}
}

static void look_up_symbols(struct batch *batch, struct image *image)
{
	AUTO(u64_map_fini) struct u64_map by_start = { 0 };
	struct symbol symbol;

	vector_each(query, &batch->queries) {
		if (!image_symbol(image, query->offset, &symbol))
			continue;

		uint64_t *known = u64_map_at(&by_start, symbol.start);

		if (!*known || batch->symbols.items[*known - 1].name != symbol.name) {
			vector_push(&batch->symbols, symbol);
			*known = batch->symbols.count;
		}
		query->symbol = *known;
	}
}

static void look_up_lines(struct batch *batch, struct image *image)
{
	AUTO_VECTOR struct u64_vector offsets = { 0 };
	struct source_line lines[MAX_INLINE_DEPTH];

	vector_radix_sort(&batch->queries);
	vector_each(query, &batch->queries)
		vector_push(&offsets, query->offset);
	image_prepare_lines(image, &offsets);
	vector_each(query, &batch->queries) {
		query->line_count = image_lines(image, query->offset, lines);
		vector_extend(&batch->lines, lines, query->line_count);
	}
}

static void look_up(void *context, UNUSED unsigned worker, size_t task)
{
	const struct resolution *resolution = context;
	struct batch *batch = &resolution->batches.items[task];
	const struct dso *dso = resolution->profile->dsos.items[batch->dso.n].origin;

	if (dso && batch->queries.count) {
		struct image *image = replay_image(resolution->replay, dso);

		if (resolution->with_symbols)
			look_up_symbols(batch, image);
		if (resolution->with_lines)
			look_up_lines(batch, image);
	}
	diagnostics_advance(resolution->replay->diagnostics, batch->queries.count);
}

static void store(struct profile *profile, struct batch *batch)
{
	AUTO_VECTOR VECTOR(function_id) functions = { 0 };
	size_t line = 0;

	vector_push(&functions, (function_id){ 0 });
	vector_each(symbol, &batch->symbols) {
		struct function function = {
			symbol->name,	     batch->dso,
			symbol->is_object,   symbol->start,
			symbol->size,	     .linkage = symbol->linkage ?: symbol->name,
			.unit = symbol->unit
		};

		vector_push(&functions, profile_add_function(profile, function));
	}
	vector_each(query, &batch->queries) {
		if (query->symbol)
			profile->frames.items[query->frame.n].function =
				functions.items[query->symbol];
		if (query->line_count)
			profile_set_lines(profile, query->frame, &batch->lines.items[line],
					  query->line_count);
		line += query->line_count;
	}
	vector_fini(&batch->queries);
	vector_fini(&batch->symbols);
	vector_fini(&batch->lines);
}

struct namesake {
	uint64_t dso;  // first, for radix_sort()
	struct function *function;
};

DEFINE_VECTOR(namesakes, struct namesake);

static void list_namesakes(struct profile *profile, struct namesakes *namesakes)
{
	AUTO(u64_map_fini) struct u64_map counts = { 0 };

	for (int pass = 0; pass < 2; pass++) {
		vector_each(function, &profile->functions) {
			const struct dso *dso = profile->dsos.items[function->dso.n].origin;

			if (!function->unit || !dso || dso->kind != DSO_FILE)
				continue;

			uint64_t *count = u64_map_at(
				&counts, hash_pair((uintptr_t)function->linkage + function->dso.n,
						   (uintptr_t)function->unit));

			if (!pass)
				++*count;
			else if (*count > 1)
				vector_push(namesakes,
					    (struct namesake){ function->dso.n, function });
		}
	}
	vector_radix_sort(namesakes);
}

/** A symbol table names a unit without its folders, which two namesakes may need. */
static void find_whole_units(const struct replay *replay, struct profile *profile)
{
	AUTO_VECTOR struct namesakes namesakes = { 0 };
	struct source_line lines[MAX_INLINE_DEPTH];

	list_namesakes(profile, &namesakes);
	for (size_t at = 0, end = 0; at < namesakes.count;) {
		uint64_t dso = namesakes.items[at].dso;
		struct image *image = replay_image(replay, profile->dsos.items[dso].origin);
		AUTO_VECTOR struct u64_vector starts = { 0 };

		for (; end < namesakes.count && namesakes.items[end].dso == dso; end++)
			vector_push(&starts, namesakes.items[end].function->start);
		image_prepare_lines(image, &starts);
		for (; at < end; at++) {
			struct function *function = namesakes.items[at].function;
			size_t depth = image_lines(image, function->start, lines);
			const char *file = depth ? lines[depth - 1].file : NULL;

			if (file && !strcmp(base_name(file), base_name(function->unit)))
				function->unit = profile_string(profile, file);
		}
	}
}

static void resolve(struct resolution resolution)
{
	const struct replay *replay = resolution.replay;

	make_batches(&resolution);
	diagnostics_begin_stage(replay->diagnostics, "reading symbols",
				resolution.profile->frames.count);
	// One worker more, as the one with the kernel may only wait for the reader of kallsyms.
	parallel_for(replay->jobs + (replay->jobs > 1), resolution.batches.count, look_up,
		     &resolution);
	vector_each(batch, &resolution.batches)
		store(resolution.profile, batch);
	vector_fini(&resolution.batches);
}

void resolve_frames(const struct replay *replay, struct profile *profile, bool with_lines)
{
	resolve((struct resolution){ replay, profile, .with_symbols = true,
				     .with_lines = with_lines });
	find_whole_units(replay, profile);
}

void resolve_lines(const struct replay *replay, struct profile *profile)
{
	resolve((struct resolution){ replay, profile, .with_lines = true });
}

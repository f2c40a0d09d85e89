#include "util/annotate/annotation.h"

#include <inttypes.h>

#include "util/annotate/annotation_warnings.h"
#include "util/symbols/code_names.h"

enum {
	RAW_BYTES_PER_ROW = 8
};

struct builder {
	struct annotation *annotation;
	struct annotator *annotator;
	struct image *image;
	struct code code;
	uint64_t counted;      // of the whole function, for hit_is_new()
	bool *is_boundary;     // for each byte: a sample or a jump shows that an instruction starts
	struct u64_map lines;  // from (file, line) to a position in the annotation's lines, plus 1
};

static struct weight *new_weights(struct annotation *annotation)
{
	return arena_alloc(&annotation->arena,
			   2 * annotation->hot->events.count * sizeof(struct weight));
}

static const struct origin *origin_of(const struct annotator *annotator)
{
	const struct symbolizer *symbolizer = annotator->replay->symbolizer;

	return symbolizer ? symbolizer_options(symbolizer)->origin : NULL;
}

static struct annotated_line *find_line(struct builder *builder, const struct source_line *position)
{
	struct annotation *annotation = builder->annotation;
	struct annotator *annotator = builder->annotator;
	uint64_t file = interner_add_string(&annotator->strings, position->file);
	uint64_t *known = u64_map_at(&builder->lines, file << 32 | position->line);

	if (!*known) {
		struct annotated_line *line = arena_alloc(&annotation->arena, sizeof(*line));

		line->file = interner_get(&annotator->strings, file);
		line->line = position->line;
		line->source = source_files_get(&annotator->sources, line->file, &builder->code,
						origin_of(annotator));
		line->weights = new_weights(annotation);
		vector_push(&annotation->lines, line);
		*known = annotation->lines.count;
	}
	return annotation->lines.items[*known - 1];
}

static void add_places(struct builder *builder, struct instruction *instruction, size_t at)
{
	struct annotation *annotation = builder->annotation;
	struct source_line found[MAX_INLINE_DEPTH];
	size_t count = image_lines(builder->image, annotation->function->start + at, found);
	struct annotated_place *places = arena_alloc(&annotation->arena, count * sizeof(*places));

	while (count--)
		if (found[count].file)
			places[instruction->place_count++] = (struct annotated_place){
				interner_keep(&builder->annotator->strings, found[count].function),
				find_line(builder, &found[count]),
			};
	instruction->places = places;
	if (!builder->annotation->own_file && instruction->place_count)
		builder->annotation->own_file = places->line->file;
}

static void name_target(struct builder *builder, const struct decoded *decoded,
			struct instruction *instruction)
{
	const struct code *code = &builder->code;
	const char *own_name = builder->annotation->function->name;
	struct arena *arena = &builder->annotation->arena;
	uint64_t at = decoded->target - code->address;
	const char *name = code_name_blank(code, instruction->address, decoded->size, arena,
					   &instruction->target);

	if (name && decoded->branch)  // the address in the text is that of a blank
		instruction->text = arena_string(arena, decoded->text, decoded->target_at - 1);
	if (!name && decoded->target && at < code->size)
		name = at ? arena_printf(arena, "%s+0x%" PRIx64, own_name, at)
			  : arena_strdup(arena, own_name);
	if (!name && decoded->target)
		name = code_name_address(code, decoded->target, arena);
	instruction->target_name = name;
}

static void add_instruction(struct builder *builder, const struct decoded *decoded, size_t at)
{
	struct annotation *annotation = builder->annotation;
	size_t size = min_u64(decoded->size, builder->code.size - at);
	struct instruction instruction = {
		.address = builder->code.address + at,
		.text = arena_strdup(&annotation->arena, decoded->text),
		.bytes = memcpy(arena_alloc(&annotation->arena, size), builder->code.bytes + at,
				size),
		.size = size,
		.branch = decoded->branch,
		.target = decoded->target,
		.weights = new_weights(annotation),
	};

	name_target(builder, decoded, &instruction);
	if (instruction.branch && instruction.target - builder->code.address < builder->code.size)
		builder->is_boundary[instruction.target - builder->code.address] = true;
	builder->annotation->has_raw |= decoded->is_raw;
	add_places(builder, &instruction, at);
	vector_push(&annotation->instructions, instruction);
}

static size_t raw_row_size(const struct builder *builder, size_t at)
{
	size_t size = 1;

	while (size < RAW_BYTES_PER_ROW && at + size < builder->code.size &&
	       !builder->is_boundary[at + size])
		size++;
	return size;
}

/** Once out of step, decoding would invent instructions, so it waits for a sure boundary. */
static void disassemble(struct builder *builder, struct disassembler *disassembler)
{
	struct decoded decoded = { 0 };

	for (size_t at = 0; at < builder->code.size; at += decoded.size) {
		if (!decoded.loses_step || builder->is_boundary[at])
			decoded = disassembler_decode(disassembler, at);
		if (decoded.loses_step)
			decoded = disassembler_raw(disassembler, at, raw_row_size(builder, at));
		add_instruction(builder, &decoded, at);
	}
	builder->annotation->is_raw = !disassembler_knows_machine(disassembler);
}

/** The position of the instruction that covers the byte @at bytes into the code. */
static size_t instruction_at(const struct annotation *annotation, uint64_t at)
{
	const struct instruction *all = annotation->instructions.items;
	size_t low = 0, high = annotation->instructions.count;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (all[middle].address - all->address <= at)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static bool enters_kernel(const struct instruction *instruction)
{
	static const char *const names[] = { "syscall", "sysenter", "int ", "svc ", "ecall" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (starts_with(instruction->text, names[i]))
			return true;
	return false;
}

static void add_total(const struct annotation *annotation, const struct hit *hit,
		      struct weight *weights, uint64_t *counted)
{
	if (hit_is_new(hit, counted))
		weight_add(&weights[annotation->hot->events.count + hit->column], hit->weight);
}

static void add_hit(struct builder *builder, const struct hit *hit)
{
	struct annotation *annotation = builder->annotation;
	uint64_t at = hit->offset - annotation->function->start;
	struct weight own = hit->is_own ? hit->weight : (struct weight){ 0 };

	weight_add(&annotation->weights[hit->column], own);
	add_total(annotation, hit, annotation->weights, &builder->counted);
	annotation->has_calls |= !hit->is_own;
	if (at >= builder->code.size)
		return;

	size_t position = instruction_at(annotation, at);
	struct instruction *instruction = &annotation->instructions.items[position];

	// A stack that goes on in the kernel has the address after the system call.
	if (!hit->is_own && !hit->is_return && position && enters_kernel(instruction - 1))
		instruction--;

	const struct annotated_place *places = instruction->places;
	size_t depth = instruction->place_count;

	weight_add(&instruction->weights[hit->column], own);
	add_total(annotation, hit, instruction->weights, &instruction->counted);
	if (!depth)
		return;
	weight_add(&places[depth - 1].line->weights[hit->column], own);
	places->line->makes_calls |= !hit->is_own;
	while (depth--)
		add_total(annotation, hit, places[depth].line->weights,
			  &places[depth].line->counted);
}

static void mark_targets(struct annotation *annotation, uint64_t size)
{
	struct instruction *all = annotation->instructions.items;

	vector_each(instruction, &annotation->instructions)
		if (instruction->branch && instruction->target - all->address < size)
			all[instruction_at(annotation, instruction->target - all->address)]
				.is_target = true;
}

static void find_loops(struct annotation *annotation)
{
	const struct instruction *all = annotation->instructions.items;
	size_t count = annotation->instructions.count, free_from[MAX_LANES] = { 0 };
	AUTO_FREE size_t *tails = xcalloc(count, sizeof(*tails));

	for (size_t i = 0; i < count; i++)
		if (all[i].branch == BRANCH_JUMP && all[i].target >= all->address &&
		    all[i].target < all[i].address)
			tails[instruction_at(annotation, all[i].target - all->address)] = i;
	for (size_t head = 0; head < count; head++) {
		unsigned lane = 0;

		while (lane < MAX_LANES && free_from[lane] > head)
			lane++;
		if (!tails[head] || lane == MAX_LANES)
			continue;
		free_from[lane] = tails[head] + 1;
		vector_push(&annotation->loops, (struct loop){ head, tails[head], lane });
		if (lane == annotation->lane_count)
			annotation->lane_count++;
	}
}

static int compare_positions(const void *left, const void *right, void *own_file)
{
	const struct annotated_line *a = *(struct annotated_line *const *)left;
	const struct annotated_line *b = *(struct annotated_line *const *)right;

	return COMPARE(b->file == own_file, a->file == own_file)
		       ?: strcmp(a->file, b->file) ?: COMPARE(a->line, b->line);
}

static int compare_heat(const void *left, const void *right, void *own_file)
{
	const struct annotated_line *a = *(struct annotated_line *const *)left;
	const struct annotated_line *b = *(struct annotated_line *const *)right;

	return COMPARE(b->heat, a->heat) ?: compare_positions(left, right, own_file);
}

static int compare_total_heat(const void *left, const void *right, void *own_file)
{
	const struct annotated_line *a = *(struct annotated_line *const *)left;
	const struct annotated_line *b = *(struct annotated_line *const *)right;

	return COMPARE(b->total_heat, a->total_heat) ?: compare_positions(left, right, own_file);
}

static double heat_of(const struct weight *parts, const struct weight *wholes, size_t count)
{
	double heat = 0;

	for (size_t i = 0; i < count; i++)
		heat += (double)parts[i].period / (double)(wholes[i].period ?: 1);
	return heat;
}

static void order_lines(struct annotation *annotation)
{
	size_t count = annotation->hot->events.count;

	vector_each(line, &annotation->lines) {
		(*line)->heat = heat_of((*line)->weights, annotation->weights, count);
		(*line)->total_heat =
			heat_of((*line)->weights + count, annotation->weights + count, count);
		if ((*line)->heat > 0)
			vector_push(&annotation->hot_lines, *line);
		if ((*line)->makes_calls)
			vector_push(&annotation->calling_lines, *line);
	}
	vector_sort(&annotation->lines, compare_positions, annotation->own_file);
	vector_sort(&annotation->hot_lines, compare_heat, annotation->own_file);
	vector_sort(&annotation->calling_lines, compare_total_heat, annotation->own_file);
}

struct error *annotation_init(struct annotation *annotation, struct annotator *annotator,
			      const struct hot_function *function)
{
	struct builder builder = { .annotation = annotation, .annotator = annotator };
	uint64_t start = function->function->start;

	*annotation = (struct annotation){ .hot = annotator->hot, .function = function->function };

	const struct dso *dso = annotation_dso(annotation)->origin;

	if (dso)
		builder.image = replay_image(annotator->replay, dso);
	else if (annotator->images)
		builder.image = annotator->images[function->function -
						  annotator->hot->profile->functions.items];
	if (!builder.image)
		return error_new("no recording holds its code");

	struct disassembler *disassembler = NULL;
	struct error *error =
		image_code(builder.image, start, function->function->size, &builder.code)
			?: disassembler_new(&builder.code, annotator->is_intel, &disassembler);

	if (error)
		return error;
	if (annotator->sources.is_passed_on &&
	    !image_may_pass_on(builder.image, builder.code.path)) {
		disassembler_free(disassembler);
		interner_add_string(&annotator->left_out, builder.code.path);
		return error_new(
			"nothing vouches for %s, so its code is left out; 'perfsift annotate' shows it",
			builder.code.path);
	}
	builder.is_boundary = xcalloc(builder.code.size, sizeof(*builder.is_boundary));
	vector_each(hit, &function->hits)
		if (hit->offset + hit->is_return - start < builder.code.size)
			builder.is_boundary[hit->offset + hit->is_return - start] = true;
	disassemble(&builder, disassembler);
	disassembler_free(disassembler);
	annotation->weights = new_weights(annotation);
	vector_each(hit, &function->hits)
		add_hit(&builder, hit);
	mark_targets(annotation, builder.code.size);
	find_loops(annotation);
	order_lines(annotation);
	annotation->binary = builder.code.path;
	annotation->machine = builder.code.machine;
	annotation->share =
		(function->heat ?: function->total_heat) / (double)annotator->hot->events.count;
	if (!annotator->leaves_warnings)
		annotation_warnings_note(annotation, 1,
					 annotator->diagnostics ?: annotator->replay->diagnostics);
	free(builder.is_boundary);
	u64_map_fini(&builder.lines);
	return NULL;
}

void annotation_fini(struct annotation *annotation)
{
	vector_fini(&annotation->instructions);
	vector_fini(&annotation->loops);
	vector_fini(&annotation->lines);
	vector_fini(&annotation->hot_lines);
	vector_fini(&annotation->calling_lines);
	arena_fini(&annotation->arena);
}

void annotator_fini(struct annotator *annotator)
{
	source_files_fini(&annotator->sources);
	interner_fini(&annotator->strings);
	interner_fini(&annotator->left_out);
}

#include "util/fdo/source_profile.h"

enum {
	NOTEWORTHY_PERCENT = 10	 // of the counts, in code without lines
};

#define NO_LINE UINT32_MAX

struct builder {
	struct source_profile *profile;
	const struct code_flow *flow;
	const struct dialect *dialect;
	// Their keys are arrays of numbers, and their positions those of the profile.
	struct interner instances, lines;
	struct u64_map target_of_call;	// line << 32 | name; a position plus 1
	struct u64_map largest;		// copy << 32 | line, in the function at hand
	uint64_t placed, unplaced;
};

/** Without what a compiler adds for a part or a clone: .cold, .isra.0, .llvm.123 and the like. */
static size_t stem_length(const char *name)
{
	const char *unique = strstr(name, ".__uniq.");	// which is part of the name
	const char *rest = unique ? unique + strlen(".__uniq.") : name + (*name == '.');

	return rest - name + strcspn(rest, ".@");
}

static bool is_mangled(const char *name)
{
	return starts_with(name, "_Z");
}

/**
 * DWARF knows which of a symbol's aliases the compiler means, but gcc leaves out the mangled name
 * of a function that is private to its file.
 */
static uint32_t name_function(struct source_profile *profile, const struct symbol *symbol,
			      const char *declared)
{
	const char *linked = symbol->linkage ?: symbol->name;

	if (is_mangled(linked) && !is_mangled(declared))
		return interner_add(&profile->names, linked, stem_length(linked));
	return interner_add_string(&profile->names, declared);
}

static uint32_t add_instance(struct builder *builder, struct source_place call, uint32_t name)
{
	struct source_profile *profile = builder->profile;
	uint32_t key[] = { call.instance, call.line, call.block, name };
	uint32_t position = interner_add(&builder->instances, key, sizeof(key)) + 1;

	if (position == profile->instances.count)
		vector_push(&profile->instances,
			    (struct instance){ call, .name = interner_get(&profile->names, name) });
	return position;
}

static uint32_t add_line(struct builder *builder, struct source_place place)
{
	uint32_t key[] = { place.instance, place.line, place.block };
	uint32_t position = interner_add(&builder->lines, key, sizeof(key));

	if (position == builder->profile->lines.count)
		vector_push(&builder->profile->lines, (struct line_count){ .place = place });
	return position;
}

/** An instruction in the profile. */
struct position {
	bool is_known;	    // its function has debug information
	uint32_t function;  // an instance
	uint32_t name;	    // of that
	uint32_t line;	    // or NO_LINE
	struct discriminator discriminator;
};

static struct position locate(struct builder *builder, const struct flow_function *function,
			      uint64_t offset)
{
	struct source_profile *profile = builder->profile;
	struct source_line lines[MAX_INLINE_DEPTH];
	size_t depth = image_lines(builder->flow->image, offset, lines);
	struct position position = { .line = NO_LINE };
	struct source_place place = { 0 };
	uint32_t copy = 0;

	if (!depth || !lines[depth - 1].function || !lines[depth - 1].start_line)
		return position;
	position.is_known = true;
	position.name = name_function(profile, &function->symbol, lines[depth - 1].function);
	position.function = add_instance(builder, place, position.name);
	if (!lines[0].line)
		return position;
	for (size_t level = depth; level-- > 0;) {
		const struct source_line *line = &lines[level];

		if (!line->function)
			return position;
		place.instance = level == depth - 1
					 ? position.function
					 : add_instance(builder, place,
							interner_add_string(&profile->names,
									    line->function));
		position.discriminator = builder->dialect->unpack(line->discriminator);
		profile->has_discriminators |= line->discriminator != 0;
		copy = copy * 65599 + position.discriminator.copy;
		place.line = (uint16_t)(line->line - line->start_line);
		place.block = position.discriminator.block;
	}
	position.discriminator.copy = copy;
	position.line = add_line(builder, place);
	return position;
}

/** The instructions of a line run as often as it does, but each clone of it runs on its own. */
static void add_function(struct builder *builder, const struct flow_function *function)
{
	vector_each(instruction, &function->instructions) {
		struct position position = locate(builder, function, instruction->offset);

		*(position.is_known ? &builder->placed : &builder->unplaced) += instruction->count;
		if (position.line == NO_LINE)
			continue;

		uint64_t *largest =
			u64_map_at(&builder->largest,
				   (uint64_t)position.discriminator.copy << 32 | position.line);

		*largest = max_u64(*largest, instruction->count * position.discriminator.factor);
	}
	vector_each(pair, &builder->largest)
		builder->profile->lines.items[(uint32_t)pair->key].count += pair->value;
	u64_map_fini(&builder->largest);
}

/** A part that was split off a function is reached from within that. */
static bool is_part(const struct symbol *symbol)
{
	const char *name = symbol->linkage ?: symbol->name;

	return strstr(name, ".cold") || strstr(name, ".part.") || strstr(name, ".__part.");
}

static void add_call(struct builder *builder, const struct code_edge *branch)
{
	struct source_profile *profile = builder->profile;
	struct flow_place from = code_flow_find(builder->flow, branch->from);
	struct flow_place to = code_flow_find(builder->flow, branch->to);

	if (!code_flow_is_call(from, to) || is_part(&to.function->symbol))
		return;

	struct position callee = locate(builder, to.function, branch->to);

	if (!callee.is_known)
		return;
	profile->instances.items[callee.function].entries += branch->count;
	if (!from.instruction ||
	    (from.instruction->is_direct && !builder->dialect->lists_direct_calls))
		return;

	uint32_t position = locate(builder, from.function, branch->from).line;

	if (position == NO_LINE)
		return;

	struct line_count *line = &profile->lines.items[position];
	uint64_t *target =
		u64_map_at(&builder->target_of_call, (uint64_t)position << 32 | callee.name);

	if (!*target) {
		vector_push(&line->targets,
			    (struct call_target){ interner_get(&profile->names, callee.name), 0 });
		*target = line->targets.count;
	}
	line->targets.items[*target - 1].count += branch->count;
}

static int compare_places(struct source_place a, struct source_place b)
{
	return COMPARE(a.line, b.line) ?: COMPARE(a.block, b.block);
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct line_count *lines = context;

	return compare_places(lines[*(const uint32_t *)left].place,
			      lines[*(const uint32_t *)right].place);
}

static int compare_calls(const void *left, const void *right, void *context)
{
	const struct instance *a = (const struct instance *)context + *(const uint32_t *)left;
	const struct instance *b = (const struct instance *)context + *(const uint32_t *)right;

	return compare_places(a->call, b->call)
		       ?: COMPARE(b->total, a->total)
		       ?: strcmp(a->name, b->name);
}

static int compare_targets(const void *left, const void *right, UNUSED void *context)
{
	const struct call_target *a = left, *b = right;

	return COMPARE(b->count, a->count) ?: strcmp(a->name, b->name);
}

/** Samples do not tell how often a function was entered, but its first line comes close. */
static uint64_t first_count(const struct source_profile *profile, const struct instance *instance)
{
	const struct line_count *line =
		instance->lines.count ? &profile->lines.items[*instance->lines.items] : NULL;
	const struct instance *call =
		instance->calls.count ? &profile->instances.items[*instance->calls.items] : NULL;

	if (call && (!line || compare_places(call->call, line->place) < 0))
		return call->entries;
	return line ? line->count : 0;
}

static void link_tree(struct source_profile *profile, bool knows_entries)
{
	struct instance *instances = profile->instances.items;

	vector_each(line, &profile->lines) {
		vector_sort(&line->targets, compare_targets, NULL);
		vector_push(&instances[line->place.instance].lines, line - profile->lines.items);
		instances[line->place.instance].total += line->count;
	}
	// An instance comes after the one that it is inlined into.
	for (size_t i = profile->instances.count; i-- > 0;) {
		struct instance *instance = &instances[i],
				*caller = &instances[instance->call.instance];

		vector_sort(&instance->lines, compare_lines, profile->lines.items);
		vector_sort(&instance->calls, compare_calls, instances);
		if (!knows_entries)
			instance->entries = first_count(profile, instance);
		if (i && (instance->total || instance->call.instance)) {
			vector_push(&caller->calls, i);
			caller->total += instance->total;
		}
	}
}

static void prepare_lines(const struct code_flow *flow)
{
	AUTO_VECTOR struct u64_vector offsets = { 0 };

	vector_each(function, &flow->functions)
		vector_each(instruction, &function->instructions)
			vector_push(&offsets, instruction->offset);
	image_prepare_lines(flow->image, &offsets);
}

struct error *source_profile_init(struct source_profile *profile, const struct feedback *feedback,
				  const struct dialect *dialect)
{
	const struct code_flow *flow = &feedback->flow;
	struct builder builder = { profile, flow, .dialect = dialect };

	*profile = (struct source_profile){ 0 };
	vector_resize(&profile->instances, 1);
	prepare_lines(flow);
	vector_each(function, &flow->functions)
		if (!ends_with(function->symbol.name, "@plt"))
			add_function(&builder, function);
	vector_each(branch, &flow->branches)
		add_call(&builder, branch);
	link_tree(profile, flow->is_from_branches);
	interner_fini(&builder.instances);
	interner_fini(&builder.lines);
	u64_map_fini(&builder.target_of_call);

	double unplaced =
		(double)builder.unplaced / ((double)builder.placed + (double)builder.unplaced);

	if (!profile->instances.items->total)
		return error_new(
			"%s lacks the debug information that places its samples in functions and lines; build it with %s, and record it again",
			feedback->program.name, dialect->flags);
	if (unplaced * 100 > NOTEWORTHY_PERCENT)
		WARN(feedback->diagnostics, "unplaced-counts", unplaced,
		     .subjects = { feedback->program.name, dialect->flags });
	return NULL;
}

void source_profile_fini(struct source_profile *profile)
{
	vector_each(instance, &profile->instances) {
		vector_fini(&instance->lines);
		vector_fini(&instance->calls);
	}
	vector_each(line, &profile->lines)
		vector_fini(&line->targets);
	vector_fini(&profile->instances);
	vector_fini(&profile->lines);
	interner_fini(&profile->names);
}

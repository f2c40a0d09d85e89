#include "util/pprof/pprof_frames.h"

#include <ctype.h>

void pprof_frames_init(struct pprof_frames *frames, const struct pprof_file *file,
		       struct profile *profile)
{
	*frames = (struct pprof_frames){ .file = file, .profile = profile };
	vector_resize(&frames->strings, file->strings.count);
	vector_resize(&frames->dsos, file->mappings.count);
	vector_resize(&frames->frames, file->locations.count);
}

void pprof_frames_fini(struct pprof_frames *frames)
{
	vector_fini(&frames->strings);
	vector_fini(&frames->dsos);
	vector_fini(&frames->frames);
	vector_fini(&frames->last_stack);
}

uint32_t pprof_frames_string(struct pprof_frames *frames, uint64_t position)
{
	uint32_t *number = &frames->strings.items[position];

	if (!*number)
		*number = interner_add_string(&frames->profile->strings,
					      frames->file->strings.items[position]);
	return *number;
}

/** The profile's copy, or NULL for an empty one. */
static const char *string_at(struct pprof_frames *frames, uint64_t position)
{
	uint32_t number = pprof_frames_string(frames, position);

	return number ? interner_get(&frames->profile->strings, number) : NULL;
}

static struct build_id parse_build_id(const char *hex)
{
	struct build_id id = { 0 };

	for (; id.size < BUILD_ID_MAX_SIZE && *hex; hex += 2) {
		if (!isxdigit((unsigned char)hex[0]) || !isxdigit((unsigned char)hex[1]))
			return (struct build_id){ 0 };
		id.bytes[id.size++] = strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
	}
	return id;
}

static struct profile_dso describe_dso(const struct pprof_file *file, const Pprof__Mapping *mapping)
{
	const char *const *strings = file->strings.items;
	struct profile_dso dso = { .name = strings[mapping->name],
				   .path = strings[mapping->path],
				   .build_id = parse_build_id(strings[mapping->build_id]) };

	for (size_t kind = 0; kind < ARRAY_LEN(pprof_dso_kinds); kind++)
		if (!strcmp(strings[mapping->kind], pprof_dso_kinds[kind]))
			dso.kind = kind;
	if (file->head->details) {
		dso.code_address = mapping->start;
		dso.code_offset = mapping->file_offset;
		return dso;
	}
	dso.path = *dso.path ? dso.path : "[unknown]";
	dso.name = base_name(dso.path);
	dso.kind = starts_with(dso.path, "[kernel") ? DSO_KERNEL
		   : ends_with(dso.path, ".ko")	    ? DSO_MODULE
						    : DSO_FILE;
	return dso;
}

static struct frame place_of(struct pprof_frames *frames, const Pprof__Location *location)
{
	const struct pprof_file *file = frames->file;
	struct frame frame = { .offset = location->address,
			       .cpumode = location->cpumode,
			       .is_return = location->is_return,
			       .is_restored = location->is_restored };

	if (location->mapping) {
		uint64_t position = u64_map_get(&file->mappings, location->mapping, 0);
		const Pprof__Mapping *mapping = file->head->mappings[position];
		uint32_t *dso = &frames->dsos.items[position];

		*dso = *dso ?: profile_add_dso(frames->profile, describe_dso(file, mapping)).n;
		frame.dso.n = *dso;
		if (file->head->details || location->address >= mapping->start)
			frame.offset += mapping->file_offset - mapping->start;
	}
	if (!file->head->details) {
		enum dso_kind kind = frame_dso(frames->profile, &frame)->kind;

		frame.cpumode = kind == DSO_KERNEL || kind == DSO_MODULE ? PERF_RECORD_MISC_KERNEL
									 : PERF_RECORD_MISC_USER;
	}
	return frame;
}

static struct source_line read_line(struct pprof_frames *frames, const Pprof__Line *line)
{
	const struct pprof_file *file = frames->file;
	struct source_line result = { .line = line->number > UINT32_MAX ? 0 : line->number };

	if (line->function) {
		const Pprof__Function *function =
			file->head->functions[u64_map_get(&file->functions, line->function, 0)];

		result.function = string_at(frames, function->bare_name ?: function->name ?: function->system_name);
		result.linkage = string_at(frames, function->system_name);
		result.unit = string_at(frames, function->unit);
		result.file = string_at(frames, function->file);
		result.start_line = function->start_line > UINT32_MAX ? 0 : function->start_line;
	}
	return result;
}

/** Profilers of interpreted code give no addresses, and a frame is known by its offset. */
static uint64_t offset_for_lines(const struct source_line *lines, size_t count)
{
	uint64_t hash = 0;

	for (const struct source_line *line = lines; line < lines + count; line++)
		hash = hash_pair(hash_pair(hash, line->line),
				 hash_pair(hash_string(line->function ?: ""),
					   hash_string(line->file ?: "")));
	return hash >> 16;
}

static function_id add_function(struct pprof_frames *frames, const Pprof__Location *location,
				const struct source_line *line, dso_id dso)
{
	const Pprof__Symbol *symbol = location->symbol;
	const char *name = line->function;
	struct function function = { .name = name ?: profile_string(frames->profile, ""),
				     .dso = dso,
				     .linkage = line->linkage,
				     .unit = line->unit };

	if (frames->file->head->details ? !symbol : !name)
		return (function_id){ 0 };
	if (symbol) {
		function.is_object = symbol->is_object;
		function.start = symbol->start;
		function.size = symbol->size;
		if (symbol->has_linkage && !function.linkage)
			function.linkage = function.name;
	} else if (!location->address && line->file) {
		// In interpreted code, each file has names of its own.
		function.linkage = function.linkage ?: name;
		function.unit = profile_string(frames->profile, base_name(line->file));
	}
	return (function_id){ function_table_intern(&frames->profile->functions, &function) };
}

static frame_id add_location(struct pprof_frames *frames, const Pprof__Location *location)
{
	struct profile *profile = frames->profile;
	struct frame frame = place_of(frames, location);
	struct source_line lines[MAX_INLINE_DEPTH];
	size_t count = location->n_lines;

	for (size_t i = 0; i < count; i++)
		lines[i] = read_line(frames, location->lines[i]);
	if (!location->address && !frames->file->head->details)
		frame.offset = offset_for_lines(lines, count);
	if (frames->with_symbols && count)
		frame.function = add_function(frames, location, &lines[count - 1], frame.dso);

	frame_id id = profile_add_frame(profile, frame);
	// A lone line with no file is there only to name the function.
	bool has_lines = count > 1 || (count && lines[0].file);

	if (frames->with_lines && has_lines && !profile_frame(profile, id)->line_count)
		profile_set_lines(profile, id, lines, count);
	return id;
}

frame_id pprof_frames_add(struct pprof_frames *frames, uint64_t position)
{
	uint32_t *frame = &frames->frames.items[position];

	if (unlikely(!*frame))
		*frame = add_location(frames, frames->file->head->locations[position]).n;
	return (frame_id){ *frame };
}

frame_id pprof_frames_leaf(struct pprof_frames *frames, const Pprof__Sample *sample)
{
	return sample->n_locations ? pprof_frames_add(frames, sample->locations[0])
				   : profile_add_frame(frames->profile, (struct frame){ 0 });
}

stack_id pprof_frames_stack(struct pprof_frames *frames, const Pprof__Sample *sample)
{
	size_t shared = frames->last_stack.count, depth = 0;
	stack_id stack = { 0 };

	vector_reserve(&frames->last_stack, sample->n_locations);
	for (size_t i = sample->n_locations; i-- > (size_t) !!sample->leaf_is_apart; depth++) {
		struct pprof_call *call = &frames->last_stack.items[depth];
		uint64_t location = !i && sample->stack_top
					    ? pprof_file_location(frames->file, sample->stack_top)
					    : sample->locations[i];

		if (depth >= shared || call->location != location) {
			shared = 0;
			call->location = location;
			call->stack = profile_add_call(frames->profile, stack,
						       pprof_frames_add(frames, location));
		}
		stack = call->stack;
	}
	frames->last_stack.count = depth;
	return stack;
}

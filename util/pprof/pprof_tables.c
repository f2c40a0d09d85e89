#include "util/pprof/pprof_tables.h"

#include <inttypes.h>

#include "util/pprof/doubts.h"

/** Makes a message of @Type that is as long-lived as the tables. */
#define NEW(tables, Type, INIT) ((Type *)arena_copy(&(tables)->arena, &(Type)INIT, sizeof(Type)))

/** Gives the repeated field @name of @message room for @most items, which APPEND() adds. */
#define RESERVE(tables, message, name, most)                         \
	((message)->name = (__typeof__((message)->name))arena_alloc( \
		 &(tables)->arena, ((most) + 1) * sizeof(__typeof__(*(message)->name))))
#define APPEND(message, name, item) ((message)->name[(message)->n_##name++] = (item))

void pprof_tables_init(struct pprof_tables *tables, const struct pprof_content *content)
{
	const struct profile *profile = content->profile;

	*tables = (struct pprof_tables){ .content = content };
	tables->location_of_frame = xcalloc(profile->frames.count, sizeof(uint32_t));
	pprof_tables_string(tables, "");
	for (uint32_t event = 0; event < profile->events.count; event++)
		if (!content->omits_event[event])
			vector_push(&tables->events, event);
}

void pprof_tables_fini(struct pprof_tables *tables)
{
	interner_fini(&tables->strings);
	free(tables->location_of_frame);
	vector_fini(&tables->events);
	arena_fini(&tables->arena);
}

void pprof_pack(const ProtobufCMessage *message, struct text *bytes)
{
	vector_reserve(bytes, bytes->count + protobuf_c_message_get_packed_size(message) + 1);
	bytes->count += protobuf_c_message_pack(message, (uint8_t *)bytes->items + bytes->count);
}

static uint32_t add_sample_type(struct pprof_tables *tables, Pprof__Profile *head, const char *name,
				const char *unit)
{
	Pprof__SampleType *type = NEW(tables, Pprof__SampleType, PPROF__SAMPLE_TYPE__INIT);

	type->name = pprof_tables_string(tables, name);
	type->unit = pprof_tables_string(tables, unit);
	APPEND(head, sample_types, type);
	return type->name;
}

static void add_events(struct pprof_tables *tables, Pprof__Profile *head)
{
	const struct pprof_content *content = tables->content;
	AUTO_FREE struct weight *totals = xcalloc(content->profile->events.count, sizeof(*totals));
	uint32_t leader = 0;

	for (size_t i = 0; i < content->entry_count; i++)
		weight_add(&totals[content->entries[i].event], content->entries[i].weight);
	RESERVE(tables, head, sample_types, 2 * tables->events.count);
	RESERVE(tables, head->details, events, tables->events.count);
	for (uint32_t i = 0; i < tables->events.count; i++) {
		uint32_t number = tables->events.items[i];
		const struct profile_event *event = &content->profile->events.items[number];
		Pprof__Event *stored = NEW(tables, Pprof__Event, PPROF__EVENT__INIT);
		AUTO_FREE char *own_count = xasprintf(PPROF_COUNT_TYPE ":%s", event->name);

		add_sample_type(tables, head, i ? own_count : PPROF_COUNT_TYPE, "count");

		uint32_t name = add_sample_type(tables, head, event->name, event->unit);
		struct weight total = totals[number];

		if (total.samples && !head->default_sample_type) {
			head->default_sample_type = name;
			head->period_type = head->sample_types[head->n_sample_types - 1];
			// The mean, as the kernel varies it to keep a frequency.
			head->period = total.period / total.samples;
		}
		leader = event->leader == tables->events.items[leader] ? leader : i;
		stored->leader = leader;
		stored->group_name = pprof_tables_string(tables, event->group_name);
		stored->processor = pprof_tables_string(tables, event->processor);
		stored->lost_samples = event->lost_samples;
		stored->has_stacks = event->has_stacks && total.samples;
		stored->is_tracepoint = event->is_tracepoint;
		stored->counts_branches = event->counts_branches;
		APPEND(head->details, events, stored);
	}
}

static void add_marks(struct pprof_tables *tables, Pprof__Profile *head)
{
	const struct profile *profile = tables->content->profile;
	AUTO_FREE char *version = xasprintf(PPROF_VERSION_MARK "%d", PPROF_VERSION);
	AUTO_FREE char *lost = xasprintf("lost samples: %" PRIu64, profile_lost(profile));

	RESERVE(tables, head, comments, 3);
	APPEND(head, comments, pprof_tables_string(tables, version));
	if (profile_lost(profile))
		APPEND(head, comments, pprof_tables_string(tables, lost));
	if (profile->is_incomplete)
		APPEND(head, comments, pprof_tables_string(tables, "incomplete recording"));
	head->time_ns = profile->start_ns;
	head->duration_ns = profile->duration_ns;
	head->details->lost_records = profile->lost_records;
	head->details->is_incomplete = profile->is_incomplete;
	head->details->restores_callers = !profile->has_raw_stacks;
	head->details->counts_branches = profile->counts_branches;
	head->details->prefers_branches = profile->prefers_branches;
	if (tables->content->diagnostics)
		head->details->doubts = doubts_store(tables->content->diagnostics,
						     doubt_outlasts_recording, &tables->arena);
	RESERVE(tables, head->details, label_types, profile->labels.count);
	vector_each(label, &profile->labels) {
		Pprof__LabelType *type = NEW(tables, Pprof__LabelType, PPROF__LABEL_TYPE__INIT);

		type->key = pprof_tables_string(tables, label->name);
		type->type = label->type;
		APPEND(head->details, label_types, type);
	}
}

static uint64_t linking_bias(const struct profile_dso *dso)
{
	return dso->code_address - dso->code_offset;
}

static Pprof__Mapping *new_mapping(struct pprof_tables *tables, const struct profile_dso *dso)
{
	Pprof__Mapping *mapping = NEW(tables, Pprof__Mapping, PPROF__MAPPING__INIT);

	// As it was linked, so that addresses agree between processes and runs.
	if (linking_bias(dso)) {
		mapping->start = dso->code_address;
		mapping->file_offset = dso->code_offset;
	}
	mapping->limit = dso->kind == DSO_FILE ? UINT64_C(1) << 48 : UINT64_MAX;
	mapping->path = pprof_tables_string(tables, dso->path);
	mapping->build_id = pprof_tables_string(tables, build_id_format(&dso->build_id).hex);
	mapping->name = pprof_tables_string(tables, dso->name);
	mapping->kind = pprof_tables_string(tables, pprof_dso_kinds[dso->kind]);
	// Or else a reader would look for the file, and might name addresses from another build.
	mapping->has_functions = mapping->has_files = true;
	mapping->has_lines = mapping->has_inlines = true;
	return mapping;
}

/** Readers take the first mapping for the program. */
static void put_program_first(const struct pprof_tables *tables, Pprof__Profile *head)
{
	for (size_t i = 0; i < head->n_mappings; i++) {
		Pprof__Mapping *mapping = head->mappings[i];
		const char *kind = interner_get(&tables->strings, mapping->kind);

		if (!strcmp(kind, pprof_dso_kinds[DSO_FILE]) &&
		    !strstr(interner_get(&tables->strings, mapping->name), ".so")) {
			head->mappings[i] = head->mappings[0];
			head->mappings[0] = mapping;
			return;
		}
	}
}

/** Positions among the strings. */
struct stored_function {
	uint32_t name, file, system_name, bare_name, unit, start_line;
};

/** @functions gathers the distinct ones. */
static void add_line(struct pprof_tables *tables, struct interner *functions,
		     Pprof__Location *location, struct source_line source)
{
	Pprof__Line *line = NEW(tables, Pprof__Line, PPROF__LINE__INIT);
	const char *bare = profile_bare_name(tables->content->profile, source.function);
	struct stored_function function = { .name = pprof_tables_string(tables, source.function) };

	function.file = pprof_tables_string(tables, source.file);
	// Other readers take a name that equals the system's for one that they may shorten.
	if (source.linkage != bare)
		function.system_name = pprof_tables_string(tables, source.linkage);
	if (source.function != bare)
		function.bare_name = pprof_tables_string(tables, bare);
	function.unit = pprof_tables_string(tables, source.unit);
	function.start_line = source.start_line;
	line->function = interner_add(functions, &function, sizeof(function)) + 1;
	line->number = source.line;
	APPEND(location, lines, line);
}

static Pprof__Location *new_location(struct pprof_tables *tables, struct interner *functions,
				     const struct frame *frame)
{
	const struct profile *profile = tables->content->profile;
	const struct function *function = frame_function(profile, frame);
	Pprof__Location *location = NEW(tables, Pprof__Location, PPROF__LOCATION__INIT);
	struct source_line real = { 0 };

	location->address = frame->offset + linking_bias(frame_dso(profile, frame));
	location->cpumode = frame->cpumode;
	location->is_return = frame->is_return;
	location->is_restored = frame->is_restored;
	RESERVE(tables, location, lines, (size_t)frame->line_count);
	for (size_t level = 0; tables->content->inlines && level + 1 < frame->line_count; level++)
		add_line(tables, functions, location, *frame_line(profile, frame, level));
	if (frame->line_count)
		real = *frame_line(profile, frame, frame->line_count - 1);
	if (function) {
		real.function = function->name;
		real.linkage = function->linkage;
		real.unit = function->unit;
		location->symbol = NEW(tables, Pprof__Symbol, PPROF__SYMBOL__INIT);
		location->symbol->start = function->start;
		location->symbol->size = function->size;
		location->symbol->is_object = function->is_object;
		location->symbol->has_linkage = function->linkage != NULL;
	}
	if (function || frame->line_count)
		add_line(tables, functions, location, real);
	return location;
}

static void add_functions(struct pprof_tables *tables, Pprof__Profile *head,
			  const struct interner *functions)
{
	RESERVE(tables, head, functions, interner_count(functions));
	vector_each(item, &functions->table) {
		const struct stored_function *stored = item->bytes;
		Pprof__Function *function = NEW(tables, Pprof__Function, PPROF__FUNCTION__INIT);

		function->id = head->n_functions + 1;
		function->name = stored->name;
		function->file = stored->file;
		function->system_name = stored->system_name;
		function->bare_name = stored->bare_name;
		function->unit = stored->unit;
		function->start_line = stored->start_line;
		APPEND(head, functions, function);
	}
}

static void add_code(struct pprof_tables *tables, Pprof__Profile *head)
{
	const struct profile *profile = tables->content->profile;
	AUTO_FREE uint64_t *mapping_of_dso = xcalloc(profile->dsos.count, sizeof(uint64_t));
	AUTO(interner_fini) struct interner functions = { 0 };

	RESERVE(tables, head, mappings, profile->dsos.count);
	RESERVE(tables, head, locations, profile->frames.count);
	for (size_t id = 0; id < profile->frames.count; id++) {
		const struct frame *frame = &profile->frames.items[id];

		if (!tables->location_of_frame[id])
			continue;
		if (frame->dso.n && !mapping_of_dso[frame->dso.n]) {
			Pprof__Mapping *mapping = new_mapping(tables, frame_dso(profile, frame));

			mapping->id = mapping_of_dso[frame->dso.n] = head->n_mappings + 1;
			APPEND(head, mappings, mapping);
		}

		Pprof__Location *location = new_location(tables, &functions, frame);

		location->id = tables->location_of_frame[id] = head->n_locations + 1;
		location->mapping = mapping_of_dso[frame->dso.n];
		APPEND(head, locations, location);
	}
	put_program_first(tables, head);
	add_functions(tables, head, &functions);
}

/** Other readers demand UTF-8, and print what they find to a terminal. */
static void add_strings(struct pprof_tables *tables, Pprof__Profile *head)
{
	AUTO(text_fini) struct text visible = { 0 };

	RESERVE(tables, head, strings, interner_count(&tables->strings));
	RESERVE(tables, head->details, raw_strings, interner_count(&tables->strings));
	vector_each(string, &tables->strings.table) {
		ProtobufCBinaryData bytes = { string->size, (uint8_t *)string->bytes };

		visible.count = 0;
		text_add_visible(&visible, string->bytes);
		if (strcmp(text_string(&visible), string->bytes) != 0) {
			Pprof__RawString *raw =
				NEW(tables, Pprof__RawString, PPROF__RAW_STRING__INIT);

			raw->position = head->n_strings;
			raw->value = bytes;
			APPEND(head->details, raw_strings, raw);
			bytes.len = visible.count;
			bytes.data = arena_copy(&tables->arena, visible.items, visible.count);
		}
		APPEND(head, strings, bytes);
	}
}

void pprof_tables_pack(struct pprof_tables *tables, struct text *bytes)
{
	Pprof__Details details = PPROF__DETAILS__INIT;
	Pprof__Profile head = PPROF__PROFILE__INIT;

	head.details = &details;
	add_events(tables, &head);
	add_marks(tables, &head);
	add_code(tables, &head);
	add_strings(tables, &head);
	pprof_pack(&head.base, bytes);
}

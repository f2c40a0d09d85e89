#include "ui/export/firefox_tables.h"

enum {
	NS_PER_MS = 1000000,
	CELLS_PER_DRAIN = 4096
};

/** What the frames of one thread use. The keys are in order of first use. */
struct used {
	struct u64_map funcs;	   // DSO << 32 | routine
	struct u64_map symbols;	   // functions
	struct u64_map resources;  // DSOs
};

static uint32_t position_of(struct u64_map *map, uint64_t key)
{
	return u64_map_intern(map, &(struct u64_pair){ .key = key });
}

// Cells go round the JSON writer, as they are nearly all of the file.

static void cell_number(struct text *text, uint64_t number)
{
	text_add_decimal(text, number, 0, ' ');
}

/** @number, or else the word that stands for none. */
static void cell_or(struct text *text, int64_t number, const char *none)
{
	if (number < 0)
		text_add(text, none);
	else
		cell_number(text, number);
}

static void cell_optional(struct text *text, int64_t number)
{
	cell_or(text, number, "null");
}

static void cell_signed(struct text *text, int64_t number)
{
	cell_or(text, number, "-1");
}

static void cell_milliseconds(struct text *text, uint64_t time_ns)
{
	cell_number(text, time_ns / NS_PER_MS);
	text_add_char(text, '.');
	text_add_decimal(text, time_ns % NS_PER_MS, 6, '0');
}

static inline struct text *next_cell(struct firefox_tables *tables, size_t row)
{
	if (row % CELLS_PER_DRAIN == 0) {
		if (tables->gzip)
			gzip_stream_take(tables->gzip, tables->json.text, &tables->output->text);
		output_drain(tables->output);
	}
	if (row)
		text_add_char(tables->json.text, ',');
	return tables->json.text;
}

/** A column of cell_KIND(@value), in which `row` counts up to @rows. */
#define COLUMN(tables, name, rows, kind, value)                     \
	do {                                                        \
		json_open_list(&(tables)->json, name);              \
		for (size_t row = 0; row < (rows); row++)           \
			cell_##kind(next_cell(tables, row), value); \
		json_close_array(&(tables)->json);                  \
	} while (0)

static void constant_column(struct firefox_tables *tables, const char *name, size_t rows,
			    const char *word)
{
	json_open_list(&tables->json, name);
	for (size_t row = 0; row < rows; row++)
		text_add(next_cell(tables, row), word);
	json_close_array(&tables->json);
}

static void open_table(struct firefox_tables *tables, const char *name, size_t rows)
{
	json_open_record(&tables->json, name);
	JSON_MEMBER(&tables->json, "length", unsigned, rows);
}

/** The same with a row for each `sample` of @track, which follows one at `last_ns`. */
#define SAMPLE_COLUMN(tables, name, track, kind, value)                                      \
	do {                                                                                 \
		struct track_reader reader = track_reader_of((tables)->tracks, track);       \
		struct track_sample sample;                                                  \
		UNUSED uint64_t last_ns = 0;                                                 \
		json_open_list(&(tables)->json, name);                                       \
		for (size_t row = 0; track_next(&reader, &sample); last_ns = sample.time_ns) \
			cell_##kind(next_cell(tables, row++), value);                        \
		json_close_array(&(tables)->json);                                           \
		track_reader_fini(&reader);                                                  \
	} while (0)

static void write_samples(struct firefox_tables *tables, const struct track *track,
			  const struct firefox_stacks *stacks, bool is_load)
{
	open_table(tables, "samples", track->sample_count);
	JSON_MEMBER(&tables->json, "weightType", string, "samples");
	SAMPLE_COLUMN(tables, "stack", track, optional,
		      (int64_t)u64_map_get(&stacks->node_of_entry, sample.entry, 0) - 1);
	SAMPLE_COLUMN(tables, "timeDeltas", track, milliseconds, sample.time_ns - last_ns);
	SAMPLE_COLUMN(tables, "weight", track, number, sample.period);
	if (is_load)
		SAMPLE_COLUMN(tables, "threadCPUDelta", track, number, sample.period);
	json_close_object(&tables->json);
}

static void write_markers(struct firefox_tables *tables)
{
	const char *columns[] = { "data", "name", "startTime", "endTime", "phase", "category" };

	open_table(tables, "markers", 0);
	for (size_t i = 0; i < ARRAY_LEN(columns); i++)
		constant_column(tables, columns[i], 0, "");
	json_close_object(&tables->json);
}

static void write_stacks(struct firefox_tables *tables, const struct firefox_stacks *stacks)
{
	const struct firefox_node *nodes = stacks->nodes.items;
	size_t rows = stacks->nodes.count;

	open_table(tables, "stackTable", rows);
	COLUMN(tables, "frame", rows, number, nodes[row].frame);
	COLUMN(tables, "prefix", rows, optional, (int64_t)nodes[row].caller - 1);
	json_close_object(&tables->json);
}

struct frame_row {
	int64_t address, symbol, line;	// or -1
	uint32_t inline_depth, category, func;
};

static struct frame_row describe_site(const struct subject *subject, uint32_t number,
				      struct used *used)
{
	const struct profile *profile = &subject->profile;
	struct site site = subject->routines.sites.all.items[number];
	const struct frame *frame = profile_frame(profile, site.frame);
	enum dso_kind kind = frame_dso(profile, frame)->kind;
	uint32_t position = subject->routines.of_site.items[number];
	const struct routine *routine = &subject->routines.all.items[position];
	int32_t outermost = frame->line_count - 1;
	int32_t level = site.level == WHOLE_FRAME ? outermost : site.level;
	const struct source_line *line = site_line(profile, (struct site){ site.frame, level });
	// The viewer's addresses count from the start of a library, and have 32 bits.
	bool has_address = frame->dso.n && frame->offset <= INT32_MAX && kind != DSO_JIT &&
			   kind != DSO_KERNEL && kind != DSO_DATA;

	return (struct frame_row){
		.address = has_address ? (int64_t)frame->offset : -1,
		.symbol = has_address && frame->function.n
				  ? (int64_t)position_of(&used->symbols, frame->function.n)
				  : -1,
		// A frame has no file of its own, so a line of another would mislead.
		.line = line && line->line && line->file == routine->file ? (int64_t)line->line
									  : -1,
		.inline_depth = outermost - level,
		.category = routine->kind,
		.func = position_of(&used->funcs, (uint64_t)frame->dso.n << 32 | position),
	};
}

static void write_frames(struct firefox_tables *tables, const struct u64_map *sites,
			 struct used *used)
{
	size_t rows = sites->count;
	AUTO_FREE struct frame_row *frames = xcalloc(rows, sizeof(*frames));

	for (size_t row = 0; row < rows; row++)
		frames[row] = describe_site(tables->subject, sites->items[row].key, used);
	open_table(tables, "frameTable", rows);
	COLUMN(tables, "address", rows, signed, frames[row].address);
	COLUMN(tables, "inlineDepth", rows, number, frames[row].inline_depth);
	COLUMN(tables, "category", rows, number, frames[row].category);
	COLUMN(tables, "func", rows, number, frames[row].func);
	COLUMN(tables, "nativeSymbol", rows, optional, frames[row].symbol);
	COLUMN(tables, "line", rows, optional, frames[row].line);
	constant_column(tables, "subcategory", rows, "0");
	constant_column(tables, "innerWindowID", rows, "0");
	constant_column(tables, "column", rows, "null");
	json_close_object(&tables->json);
}

static uint32_t string_of(struct firefox_tables *tables, const char *text)
{
	return interner_add_string(&tables->strings, text);
}

static int64_t source_of(struct firefox_tables *tables, const char *file)
{
	return file ? (int64_t)position_of(&tables->sources, string_of(tables, file)) : -1;
}

static int64_t resource_of(struct used *used, uint32_t dso)
{
	return dso ? (int64_t)position_of(&used->resources, dso) : -1;
}

static void write_funcs(struct firefox_tables *tables, struct used *used)
{
	const struct routine *routines = tables->subject->routines.all.items;
	const struct u64_pair *funcs = used->funcs.items;
	size_t rows = used->funcs.count;

	open_table(tables, "funcTable", rows);
	COLUMN(tables, "name", rows, number,
	       string_of(tables, routines[(uint32_t)funcs[row].key].name));
	COLUMN(tables, "source", rows, optional,
	       source_of(tables, routines[(uint32_t)funcs[row].key].file));
	COLUMN(tables, "resource", rows, signed, resource_of(used, funcs[row].key >> 32));
	constant_column(tables, "isJS", rows, "false");
	constant_column(tables, "relevantForJS", rows, "false");
	constant_column(tables, "lineNumber", rows, "null");
	constant_column(tables, "columnNumber", rows, "null");
	json_close_object(&tables->json);
}

static void write_symbols(struct firefox_tables *tables, const struct u64_map *symbols)
{
	const struct function *functions = tables->subject->profile.functions.items;
	const struct u64_pair *ids = symbols->items;
	size_t rows = symbols->count;

	open_table(tables, "nativeSymbols", rows);
	COLUMN(tables, "libIndex", rows, number,
	       position_of(&tables->libs, functions[ids[row].key].dso.n));
	COLUMN(tables, "address", rows, number, functions[ids[row].key].start);
	COLUMN(tables, "name", rows, number, string_of(tables, functions[ids[row].key].name));
	COLUMN(tables, "functionSize", rows, optional, (int64_t)functions[ids[row].key].size ?: -1);
	json_close_object(&tables->json);
}

static void write_resources(struct firefox_tables *tables, const struct u64_map *resources)
{
	const struct profile_dso *dsos = tables->subject->profile.dsos.items;
	const struct u64_pair *ids = resources->items;
	size_t rows = resources->count;

	open_table(tables, "resourceTable", rows);
	COLUMN(tables, "lib", rows, number, position_of(&tables->libs, ids[row].key));
	COLUMN(tables, "name", rows, number, string_of(tables, dsos[ids[row].key].name));
	constant_column(tables, "host", rows, "null");
	constant_column(tables, "type", rows, "1");  // a library
	json_close_object(&tables->json);
}

void firefox_tables_write_thread(struct firefox_tables *tables, const struct track *track,
				 const struct firefox_stacks *stacks, bool is_load)
{
	struct used used = { 0 };

	write_samples(tables, track, stacks, is_load);
	write_markers(tables);
	write_stacks(tables, stacks);
	write_frames(tables, &stacks->sites, &used);
	write_funcs(tables, &used);
	write_symbols(tables, &used.symbols);
	write_resources(tables, &used.resources);
	u64_map_fini(&used.funcs);
	u64_map_fini(&used.symbols);
	u64_map_fini(&used.resources);
}

/** Symbol servers know a file by the start of its build-id, read as a GUID, and an age of 0. */
static void write_breakpad_id(struct json *json, const struct build_id *id)
{
	static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
	AUTO(text_fini) struct text text = { 0 };

	for (size_t i = 0; i < ARRAY_LEN(order); i++)
		text_printf(&text, "%02X", id->bytes[order[i]]);
	text_add_char(&text, '0');
	JSON_MEMBER(json, "breakpadId", string, text_string(&text));
}

static void write_lib(struct json *json, const struct profile_dso *dso)
{
	struct build_id_text code_id = build_id_format(&dso->build_id);

	json_open_object(json);
	JSON_MEMBER(json, "arch", string, "");
	JSON_MEMBER(json, "name", string, dso->name);
	JSON_MEMBER(json, "debugName", string, dso->name);
	JSON_MEMBER(json, "path", string, dso->path);
	JSON_MEMBER(json, "debugPath", string, dso->path);
	JSON_MEMBER(json, "codeId", string, dso->build_id.size ? code_id.hex : NULL);
	write_breakpad_id(json, &dso->build_id);
	json_close_object(json);
}

void firefox_tables_write_shared(struct firefox_tables *tables)
{
	struct json *json = &tables->json;
	size_t rows = tables->sources.count;

	json_open_list(json, "libs");
	vector_each(lib, &tables->libs)
		write_lib(json, &tables->subject->profile.dsos.items[lib->key]);
	json_close_array(json);
	json_open_record(json, "shared");
	open_table(tables, "sources", rows);
	COLUMN(tables, "filename", rows, number, tables->sources.items[row].key);
	constant_column(tables, "uuid", rows, "null");
	json_close_object(json);
	json_open_list(json, "stringArray");
	for (size_t i = 0; i < interner_count(&tables->strings); i++)
		json_string(json, interner_get(&tables->strings, i));
	json_close_array(json);
	json_close_object(json);
}

void firefox_tables_fini(struct firefox_tables *tables)
{
	json_fini(&tables->json);
	interner_fini(&tables->strings);
	u64_map_fini(&tables->sources);
	u64_map_fini(&tables->libs);
}

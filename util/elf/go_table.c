#include "util/elf/go_table.h"

#include "util/elf/elf_memory.h"

/** Each layout is named after the release that brought it. */
enum go_version {
	GO_1_2,
	GO_1_16,
	GO_1_18,
	GO_1_20,
};

/** The 32-bit fields of a function's record, which follow its entry address. */
enum function_field {
	FIELD_NAME = 0,
	FIELD_FRAME_SIZES = 3,
	FIELD_FILES,
	FIELD_LINES,
	FIELD_PCDATA_COUNT,
	FIELD_UNIT,
	FIELD_START_LINE,  // since Go 1.20
};

enum {
	PCDATA_INLINE_INDEX = 2,
	FUNCDATA_INLINE_TREE = 3,
	// In pointers from the start of the runtime's moduledata.
	MODULE_TEXT = 22,
	MODULE_FUNCDATA_1_18 = 38,
	MODULE_FUNCDATA_1_20 = 40,
	MODULE_FUNCDATA_1_27 = 43,
	TREES_TO_CHECK = 32,
	// For the lines of one address. A function takes two or three for each line that precedes
	// it.
	MAX_STEPS = 1 << 19,
};

struct go_table {
	struct elf_memory memory;
	enum go_version version;
	unsigned instruction_size, entry_size;
	uint64_t function_count;
	// The addresses of the table's parts, and of what it counts from.
	uint64_t header, names, units, files, programs, index, records;
	uint64_t text, funcdata;
	bool drops_inlines;
};

struct function {
	uint64_t start, end;
	uint64_t fields;  // their address
	uint32_t steps;	  // of its programs, so far
};

static uint64_t pointer_at(const struct go_table *table, uint64_t base, uint64_t position)
{
	return elf_memory_pointer(&table->memory, base + position * table->memory.pointer_size);
}

static uint32_t u32_at(const struct go_table *table, uint64_t base, uint64_t position)
{
	return elf_memory_u32(&table->memory, base + position * sizeof(uint32_t));
}

static const char *string_at(const struct go_table *table, uint64_t address)
{
	struct cursor bytes = elf_memory_at(&table->memory, address);
	const char *text = cursor_string(&bytes);

	return *text ? text : NULL;
}

/** The index has each function's start and the offset of its record, then the last one's end. */
static uint64_t index_at(const struct go_table *table, uint64_t position)
{
	return table->version >= GO_1_18 ? u32_at(table, table->index, position)
					 : pointer_at(table, table->index, position);
}

static void locate_parts(struct go_table *table)
{
	uint64_t header = table->header, words = header + 8;
	uint64_t *parts[] = { &table->names, &table->units, &table->files, &table->programs,
			      &table->records };

	table->function_count = pointer_at(table, words, 0);
	table->entry_size = table->version >= GO_1_18 ? 4 : table->memory.pointer_size;
	if (table->version == GO_1_2) {
		table->names = table->files = table->programs = table->records = header;
		table->index = words + table->entry_size;

		uint64_t end = table->index + (2 * table->function_count + 1) * table->entry_size;

		table->units = header + u32_at(table, end, 0);
		return;
	}
	for (size_t i = 0; i < ARRAY_LEN(parts); i++)
		*parts[i] = header + pointer_at(table, words, i + 2 + (table->version >= GO_1_18));
	table->index = table->records;
}

static bool read_header(struct go_table *table, uint64_t address)
{
	static const uint32_t magics[] = { 0xfffffffb, 0xfffffffa, 0xfffffff0, 0xfffffff1 };
	struct cursor bytes = elf_memory_at(&table->memory, address);
	uint32_t magic = cursor_u32(&bytes);
	size_t version = 0;

	while (version < ARRAY_LEN(magics) && magics[version] != magic)
		version++;
	if (version == ARRAY_LEN(magics) || cursor_u16(&bytes))
		return false;
	table->header = address;
	table->version = version;
	table->instruction_size = cursor_u8(&bytes);
	if (!table->instruction_size || cursor_u8(&bytes) != table->memory.pointer_size)
		return false;
	locate_parts(table);
	bytes = elf_memory_at(&table->memory, table->index);
	return cursor_fit(&bytes, table->function_count, 2 * sizeof(uint32_t));
}

/** The address of the first word that @matches in the section called @name, or 0. */
static uint64_t scan(struct go_table *table, const char *name,
		     bool (*matches)(struct go_table *table, uint64_t address))
{
	const struct elf_section *section = elf_file_section(table->memory.file, name);

	if (!section)
		return 0;

	uint64_t start = section->header.sh_addr;
	struct cursor bytes = elf_memory_at(&table->memory, start);
	uint64_t size = min_u64(section->header.sh_size, cursor_left(&bytes));

	for (uint64_t at = 0; at < size; at += table->memory.pointer_size)
		if (matches(table, start + at))
			return start + at;
	return 0;
}

bool go_table_is_expected(const struct elf_file *file)
{
	return elf_file_section(file, ".go.buildinfo") ||
	       elf_file_section(file, ".note.go.buildid");
}

static bool find_header(struct go_table *table)
{
	// When a C linker makes a PIE, the table loses its own section.
	return scan(table, ".gopclntab", read_header) ||
	       scan(table, ".data.rel.ro.gopclntab", read_header) ||
	       (go_table_is_expected(table->memory.file) &&
		scan(table, ".data.rel.ro", read_header));
}

static bool is_module(struct go_table *table, uint64_t address)
{
	return pointer_at(table, address, 0) == table->header &&
	       (table->version == GO_1_2 || pointer_at(table, address, 1) == table->names);
}

static uint64_t find_module(struct go_table *table)
{
	return scan(table, ".go.module", is_module) ?: scan(table, ".noptrdata", is_module);
}

static struct function function_at(const struct go_table *table, uint64_t position)
{
	return (struct function){
		.start = table->text + index_at(table, 2 * position),
		.end = table->text + index_at(table, 2 * position + 2),
		.fields = table->records + index_at(table, 2 * position + 1) + table->entry_size,
	};
}

static bool find_function(const struct go_table *table, uint64_t address, struct function *function)
{
	uint64_t at = 0;

	if (!table)
		return false;
	for (uint64_t left = table->function_count; left > 1; left -= left / 2)
		if (table->text + index_at(table, 2 * (at + left / 2)) <= address)
			at += left / 2;
	*function = function_at(table, at);
	return function->start <= address && address < function->end;
}

static const char *function_name(const struct go_table *table, const struct function *function)
{
	return string_at(table, table->names + u32_at(table, function->fields, FIELD_NAME));
}

bool go_table_symbol(const struct go_table *table, uint64_t address, struct symbol *symbol)
{
	struct function function;

	if (!find_function(table, address, &function))
		return false;
	*symbol = (struct symbol){ .name = function_name(table, &function),
				   .start = function.start,
				   .size = function.end - function.start };
	return symbol->name;
}

static uint32_t read_varint(struct cursor *bytes)
{
	uint32_t value = 0;

	for (unsigned shift = 0; shift < 32; shift += 7) {
		uint32_t byte = cursor_u8(bytes);

		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return value;
}

/** Runs the (change of value, length) pairs that @field points at up to @address. -1 is none. */
static int32_t value_at(const struct go_table *table, struct function *function, unsigned field,
			uint64_t address)
{
	uint32_t offset = u32_at(table, function->fields, field), value = UINT32_MAX;
	struct cursor program = elf_memory_at(&table->memory, table->programs + offset);

	for (uint64_t pc = function->start; offset && function->steps < MAX_STEPS;
	     function->steps++) {
		uint32_t zigzag = read_varint(&program);
		uint64_t length = (uint64_t)read_varint(&program) * table->instruction_size;

		if (!length || program.overrun || (!zigzag && pc != function->start))
			break;
		value += (zigzag >> 1) ^ -(zigzag & 1);
		pc += length;
		if (address < pc)
			return (int32_t)value;
	}
	return -1;
}

int32_t go_table_frame_size(const struct go_table *table, uint64_t address)
{
	struct function function;

	if (!find_function(table, address, &function))
		return -1;
	return value_at(table, &function, FIELD_FRAME_SIZES, address);
}

static struct source_line position_at(const struct go_table *table, struct function *function,
				      uint64_t address)
{
	int32_t file = value_at(table, function, FIELD_FILES, address);
	int32_t line = value_at(table, function, FIELD_LINES, address);
	uint64_t unit = table->version == GO_1_2 ? 0 : u32_at(table, function->fields, FIELD_UNIT);

	if (file < 0 || line < 0)
		return (struct source_line){ 0 };
	return (struct source_line){
		.file = string_at(table, table->files + u32_at(table, table->units, unit + file)),
		.line = line,
	};
}

/** The field at which the record's two arrays, pcdata and then funcdata, begin. */
static unsigned first_pcdata(const struct go_table *table)
{
	return FIELD_UNIT + 2 + (table->version >= GO_1_20);
}

/** The address of a function's array of inlined calls, or 0. */
static uint64_t inline_tree(const struct go_table *table, const struct function *function)
{
	uint64_t pcdata = function->fields + first_pcdata(table) * sizeof(uint32_t);
	uint32_t pcdata_count = u32_at(table, function->fields, FIELD_PCDATA_COUNT);
	uint64_t funcdata = pcdata + pcdata_count * sizeof(uint32_t);
	struct cursor funcdata_count = elf_memory_at(&table->memory, pcdata - 1);

	// The first layout's inline records changed from release to release under one magic number.
	if (table->version == GO_1_2 || pcdata_count <= PCDATA_INLINE_INDEX ||
	    cursor_u8(&funcdata_count) <= FUNCDATA_INLINE_TREE)
		return 0;
	if (table->version == GO_1_16)
		return pointer_at(table, funcdata + funcdata % table->memory.pointer_size,
				  FUNCDATA_INLINE_TREE);

	uint32_t offset = u32_at(table, funcdata, FUNCDATA_INLINE_TREE);

	return table->funcdata && offset != UINT32_MAX ? table->funcdata + offset : 0;
}

/** An inlined call has a name, and the offset of an instruction that has the call's position. */
static uint32_t call_field(const struct go_table *table, uint64_t tree, uint64_t call, bool is_name)
{
	return u32_at(table, tree,
		      (table->version >= GO_1_20 ? 4 * call + 1 : 5 * call + 3) + !is_name);
}

size_t go_table_lines(const struct go_table *table, uint64_t address,
		      struct source_line lines[MAX_INLINE_DEPTH])
{
	struct function function;
	size_t count = 0;

	if (!find_function(table, address, &function))
		return 0;

	uint64_t tree = inline_tree(table, &function);

	for (int32_t call = INT32_MAX; tree && count < MAX_INLINE_DEPTH - 1; count++) {
		int32_t callee = call;

		call = value_at(table, &function, first_pcdata(table) + PCDATA_INLINE_INDEX,
				address);
		if (call < 0 || call >= callee)	 // callers come first, which rules out a cycle
			break;
		lines[count] = position_at(table, &function, address);
		lines[count].function =
			string_at(table, table->names + call_field(table, tree, call, true));
		if (table->version >= GO_1_20)
			lines[count].start_line = u32_at(table, tree, 4 * (uint64_t)call + 3);
		address = function.start + call_field(table, tree, call, false);
	}
	lines[count] = position_at(table, &function, address);
	lines[count].function = function_name(table, &function);
	if (table->version >= GO_1_20)
		lines[count].start_line = u32_at(table, function.fields, FIELD_START_LINE);
	return lines[0].file ? count + 1 : 0;
}

/** Whether the first trees each begin with the start of a name, and a place in their function. */
static bool has_sound_trees(const struct go_table *table)
{
	unsigned checked = 0;
	bool is_blank = true;

	for (uint64_t i = 0; i < table->function_count && checked < TREES_TO_CHECK; i++) {
		struct function function = function_at(table, i);
		uint64_t tree = inline_tree(table, &function);

		if (!tree)
			continue;

		uint32_t name = call_field(table, tree, 0, true);
		struct cursor before = elf_memory_at(&table->memory, table->names + name - 1);

		if (name >= table->units - table->names || (name && cursor_u8(&before)) ||
		    call_field(table, tree, 0, false) >= function.end - function.start)
			return false;
		is_blank &= !name;
		checked++;
	}
	return !checked || !is_blank;
}

/** Go adds fields to its moduledata under the same magic number, so each known place is tried. */
static void find_funcdata(struct go_table *table, uint64_t module)
{
	static const unsigned places[] = { MODULE_FUNCDATA_1_18, MODULE_FUNCDATA_1_20,
					   MODULE_FUNCDATA_1_27 };

	for (size_t i = table->version > GO_1_18; module && i < ARRAY_LEN(places); i++) {
		table->funcdata = pointer_at(table, module, places[i]);
		if (table->funcdata && has_sound_trees(table))
			return;
	}
	table->funcdata = 0;
	table->drops_inlines = true;
}

static void read_module(struct go_table *table)
{
	uint64_t module = find_module(table);

	if (!module) {
		elf_memory_relocate(&table->memory);
		module = find_module(table);
	}
	if (table->version < GO_1_18)
		return;
	// With cgo, Go's code does not start where .text does.
	table->text = module ? pointer_at(table, module, MODULE_TEXT)
			     : pointer_at(table, table->header + 8, 2);
	find_funcdata(table, module);
}

struct go_table *go_table_new(const struct elf_file *file)
{
	struct go_table *table = xcalloc(1, sizeof(*table));

	elf_memory_init(&table->memory, file);
	if (!find_header(table)) {
		go_table_free(table);
		return NULL;
	}
	read_module(table);
	return table;
}

void go_table_free(struct go_table *table)
{
	if (table)
		elf_memory_fini(&table->memory);
	free(table);
}

bool go_table_drops_inlines(const struct go_table *table)
{
	return table && table->drops_inlines;
}

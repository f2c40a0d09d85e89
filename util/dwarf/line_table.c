#include "util/dwarf/line_table.h"

#include <dwarf.h>

#include "util/base/leb128.h"
#include "util/base/text.h"

// V8 and LLVM add this to their addresses, for the ELF header that perf inject once wrote.
enum {
	JIT_HEADER_SIZE = 64
};

/** The state machine of DWARF 5, section 6.2, without the registers that we have no use for. */
struct line_program {
	struct cursor code;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	const uint8_t *operand_counts;
	struct line_header header;

	uint64_t address;
	struct position position;
	uint64_t row_start;  // of the row that is open
	struct position row;

	const struct debug_file *debug;
	struct line_table *table;
	struct address_filter filter;
	bool is_injected;  // by perf inject --jit, which alone lists no file before it defines one
	struct range_vector ranges;  // one for each row
	enum {
		SEQUENCE_NEW,
		SEQUENCE_KEPT,
		SEQUENCE_REMOVED
	} sequence;
};

static bool read_header(struct line_program *program, struct cursor section)
{
	uint64_t size = cursor_u32(&section);
	bool is_64_bit = size == DWARF3_LENGTH_64_BIT;
	struct cursor unit = cursor_slice(&section, is_64_bit ? cursor_u64(&section) : size);
	uint16_t version = cursor_u16(&unit);

	if (version >= 5)
		cursor_take(&unit, 2);	// the sizes of addresses and segments

	struct cursor header =
		cursor_slice(&unit, is_64_bit ? cursor_u64(&unit) : cursor_u32(&unit));

	program->instruction_size = cursor_u8(&header);
	cursor_take(&header, version >= 4 ? 2 : 1);  // operations per instruction; default_is_stmt
	program->line_base = (int8_t)cursor_u8(&header);
	program->line_range = cursor_u8(&header);
	program->opcode_base = cursor_u8(&header);
	program->operand_counts = cursor_take(&header, program->opcode_base - UINT64_C(1));
	program->header =
		(struct line_header){ .lists = header, .version = version, .is_64_bit = is_64_bit };
	program->code = unit;
	return !header.overrun && version >= 2 && version <= 5 && program->line_range;
}

static void begin_sequence(struct line_program *program)
{
	program->address = 0;
	program->position = (struct position){ .file = 1, .line = 1 };
	program->sequence = SEQUENCE_NEW;
}

static inline void end_row(struct line_program *program)
{
	if (program->sequence != SEQUENCE_KEPT)
		return;
	if (program->row_start < program->address &&
	    (program->is_injected ||
	     address_filter_meets(&program->filter, program->row_start, program->address))) {
		vector_push(&program->ranges,
			    (struct range){ program->row_start, program->address,
					    (uint32_t)program->table->rows.count });
		vector_push(&program->table->rows, program->row);
	}
}

static inline void add_row(struct line_program *program)
{
	end_row(program);
	if (program->sequence == SEQUENCE_NEW)
		program->sequence = program->is_injected || debug_file_has_code_at(program->debug,
										   program->address)
					    ? SEQUENCE_KEPT
					    : SEQUENCE_REMOVED;
	program->row_start = program->address;
	program->row = program->position;
	program->position.discriminator = 0;
}

static void advance(struct line_program *program, uint64_t instructions)
{
	program->address += instructions * program->instruction_size;
}

static void run_extended(struct line_program *program)
{
	struct cursor operation = cursor_slice(&program->code, leb128_read(&program->code, false));
	uint8_t opcode = cursor_u8(&operation);

	if (opcode == DW_LNE_define_file && program->header.version < 5) {
		program->is_injected |= program->table->files.count == 1;
		vector_push(&program->table->files,
			    (struct line_file){ .name = cursor_string(&operation) });
	} else if (opcode == DW_LNE_end_sequence) {
		program->address += program->is_injected;  // or its last row would be empty
		end_row(program);
		begin_sequence(program);
	} else if (opcode == DW_LNE_set_discriminator) {
		program->position.discriminator = (uint32_t)leb128_read(&operation, false);
	} else if (opcode == DW_LNE_set_address) {
		program->address = cursor_left(&operation) == 4 ? cursor_u32(&operation)
								: cursor_u64(&operation);
	}
}

static void run_standard(struct line_program *program, uint8_t opcode)
{
	struct cursor *code = &program->code;

	switch (opcode) {
	case DW_LNS_copy:
		add_row(program);
		break;
	case DW_LNS_advance_pc:
		advance(program, leb128_read(code, false));
		break;
	case DW_LNS_advance_line:
		program->position.line += (uint32_t)leb128_read(code, true);
		break;
	case DW_LNS_set_file:
		program->position.file = (uint32_t)leb128_read(code, false);
		break;
	case DW_LNS_const_add_pc:
		advance(program, (UINT8_MAX - program->opcode_base) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		program->address += cursor_u16(code);
		break;
	default:
		for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
			leb128_read(code, false);
	}
}

static void run(struct line_program *program)
{
	begin_sequence(program);
	while (cursor_left(&program->code)) {
		uint8_t opcode = cursor_u8(&program->code);
		int special = opcode - program->opcode_base;

		if (special >= 0) {
			advance(program, special / program->line_range);
			program->position.line +=
				program->line_base + special % program->line_range;
			add_row(program);
		} else if (opcode) {
			run_standard(program, opcode);
		} else {
			run_extended(program);
		}
	}
}

/** How far the rows of an injected function, which is all the code of its file, are off. */
static uint64_t injected_bias(const struct line_program *program)
{
	uint64_t first = program->ranges.items[0].start, start = program->debug->code_start;

	if (first < start)  // an old perf, and a runtime that did not make up for it
		return -(uint64_t)JIT_HEADER_SIZE;
	if (first - start < JIT_HEADER_SIZE)
		return 0;

	// The JVM's rows are where they belong, and its first may be anywhere.
	bool begins_there = first - start == JIT_HEADER_SIZE &&
			    !ends_with(program->table->files.items[1].name, ".java");

	return begins_there || vector_last(&program->ranges).start > program->debug->code_end
		       ? JIT_HEADER_SIZE
		       : 0;
}

/** Moves the rows to their place, and stretches the outer ones to the ends of the function. */
static void mend_injected(struct line_program *program)
{
	struct range_vector *ranges = &program->ranges;
	uint64_t bias = injected_bias(program), kept = 0;
	uint64_t start = program->debug->code_start, end = program->debug->code_end;

	for (size_t i = 0; i < ranges->count; i++) {
		struct range range = ranges->items[i];

		if (range.start - bias - start > end - start) {	 // garbled, as by Node 20
			kept = 0;
			break;
		}
		range.start = i ? range.start - bias : start;
		range.end = i + 1 < ranges->count ? range.end - bias : end;
		if (range.start < range.end)
			ranges->items[kept++] = range;
	}
	ranges->count = kept;
}

void line_table_read(struct line_table *table, const struct debug_file *debug, struct cursor bytes,
		     const char *unit_folder, struct address_filter filter)
{
	struct line_program program = { .debug = debug, .table = table, .filter = filter };

	if (!read_header(&program, bytes))
		return;
	program.header.unit_folder = unit_folder;
	line_files_read(&table->files, program.header, &debug->sections);
	run(&program);
	if (program.is_injected && program.ranges.count)
		mend_injected(&program);
	range_map_build(&table->map, &program.ranges);
}

void line_table_fini(struct line_table *table)
{
	vector_fini(&table->rows);
	range_map_fini(&table->map);
	vector_fini(&table->files);
}

const struct position *line_table_find(const struct line_table *table, uint64_t address)
{
	uint32_t row = range_map_find(&table->map, address);

	return row == RANGE_MAP_NONE ? NULL : &table->rows.items[row];
}

#include "util/dwarf/line_reader.h"

#include <dwarf.h>

#include "util/base/meters.h"
#include "util/base/radix_sort.h"
#include "util/dwarf/unit_index.h"
#include "util/system/parallel.h"

enum {
	WORTH_A_THREAD_UNITS = 4,
	TABLES_PER_LINE_BYTE = 8,  // for a guess at the memory that they take
};

struct open_unit {
	struct unit_lines lines;
	struct text info, program;  // the bytes of a streamed section
};

struct line_reader {
	const struct elf_file *file;
	struct debug_file debug, shared;
	struct split_dwarf *split;
	unsigned jobs;
	struct unit_index index;

	bool keeps_units;
	struct u64_map kept_positions;	// by offset, counting from 1
	VECTOR(struct open_unit *) kept;
	uint64_t kept_bytes, units_read, units_reused;
};

struct hit {
	uint64_t unit;	// first, for radix_sort()
	uint64_t address;
};

DEFINE_VECTOR(hits, struct hit);

struct sweep {
	struct line_reader *reader;
	struct line_answers *answers;
	struct hits *hits;
	size_t next_hit;
	// A worker takes the turn at the lines before it gives up the one at the units, so that
	// both sections are read in order, and side by side.
	pthread_mutex_t unit_turn, line_turn, answer_lock;
};

struct line_reader *line_reader_new(const struct elf_file *debug, const struct elf_file *shared,
				    struct split_dwarf *split, unsigned jobs)
{
	struct line_reader *reader = xcalloc(1, sizeof(*reader));

	reader->file = debug;
	reader->split = split;
	reader->jobs = jobs;
	debug_file_init(&reader->debug, debug, jobs);
	if (shared) {
		debug_file_init(&reader->shared, shared, jobs);
		reader->debug.shared = &reader->shared;
	}
	unit_index_init(&reader->index, &reader->debug);
	return reader;
}

static void unit_lines_fini(struct unit_lines *lines)
{
	debug_unit_fini(&lines->unit);
	debug_unit_fini(&lines->half);
	line_table_fini(&lines->table);
	inlines_fini(&lines->inlines);
	vector_fini(&lines->paths);
	*lines = (struct unit_lines){ 0 };
}

static void open_unit_fini(struct open_unit *open)
{
	unit_lines_fini(&open->lines);
	text_fini(&open->info);
	text_fini(&open->program);
}

void line_reader_free(struct line_reader *reader)
{
	if (!reader)
		return;
	meters_count("DWARF units", reader->units_reused, reader->units_read);
	vector_each(open, &reader->kept) {
		open_unit_fini(*open);
		free(*open);
	}
	vector_fini(&reader->kept);
	u64_map_fini(&reader->kept_positions);
	unit_index_fini(&reader->index);
	debug_file_fini(&reader->debug);
	debug_file_fini(&reader->shared);
	free(reader);
}

/** Is called with the turn at the units, and gives it up. */
static void read_unit(struct sweep *sweep, struct open_unit *open, uint64_t offset,
		      struct address_filter filter)
{
	struct line_reader *reader = sweep->reader;
	struct debug_file *debug = &reader->debug;
	struct unit_lines *lines = &open->lines;

	reader->units_read++;
	if (debug->sections.streams[DEBUG_INFO])
		unit_index_advance(&reader->index, offset);
	if (!debug_unit_open(&lines->unit, debug, offset, &open->info)) {
		pthread_mutex_unlock(&sweep->unit_turn);
		return;
	}

	bool is_split =
		reader->split && split_dwarf_open(reader->split, &lines->unit, &lines->half);

	pthread_mutex_lock(&sweep->line_turn);
	pthread_mutex_unlock(&sweep->unit_turn);

	struct cursor program = dwarf_sections_unit(
		&debug->sections, DEBUG_LINE,
		die_number(&lines->unit.root, DW_AT_stmt_list, UINT64_MAX), &open->program);

	lines->folder = die_string(&lines->unit.root, DW_AT_comp_dir);
	if (reader->keeps_units)
		reader->kept_bytes +=
			open->info.count + TABLES_PER_LINE_BYTE * cursor_left(&program);
	pthread_mutex_unlock(&sweep->line_turn);
	line_table_read(&lines->table, debug, program, lines->folder, filter);
	inlines_init(&lines->inlines, is_split ? &lines->half : &lines->unit, filter);
}

/** The same, but it returns a unit that is kept, and reads it only the first time. */
static struct open_unit *keep_unit(struct sweep *sweep, uint64_t offset)
{
	struct line_reader *reader = sweep->reader;
	uint64_t *position = u64_map_at(&reader->kept_positions, offset);
	struct open_unit *open = *position ? reader->kept.items[*position - 1] : NULL;

	if (open) {
		reader->units_reused++;
		pthread_mutex_unlock(&sweep->unit_turn);
		return open;
	}
	open = xcalloc(1, sizeof(*open));
	vector_push(&reader->kept, open);
	*position = reader->kept.count;
	read_unit(sweep, open, offset, (struct address_filter){ 0 });
	return open;
}

static void answer(struct sweep *sweep, struct unit_lines *lines,
		   const struct u64_vector *addresses)
{
	if (!lines->unit.debug)
		lines = NULL;
	// The walks over the DIEs happen here, and need no lock.
	for (size_t i = 0; lines && i < addresses->count; i++)
		inlines_find(&lines->inlines, addresses->items[i]);
	pthread_mutex_lock(&sweep->answer_lock);
	vector_each(address, addresses)
		line_answers_add(sweep->answers, lines, *address);
	pthread_mutex_unlock(&sweep->answer_lock);
}

static void work(void *context, UNUSED unsigned worker, UNUSED size_t task)
{
	struct sweep *sweep = context;
	const struct hits *hits = sweep->hits;
	AUTO_VECTOR struct u64_vector addresses = { 0 };
	AUTO(open_unit_fini) struct open_unit passing = { 0 };	// its buffers are used again

	while (!pthread_mutex_lock(&sweep->unit_turn) && sweep->next_hit < hits->count) {
		uint64_t offset = hits->items[sweep->next_hit].unit;

		addresses.count = 0;
		while (sweep->next_hit < hits->count && hits->items[sweep->next_hit].unit == offset)
			vector_push(&addresses, hits->items[sweep->next_hit++].address);
		if (sweep->reader->keeps_units) {
			answer(sweep, &keep_unit(sweep, offset)->lines, &addresses);
			continue;
		}
		read_unit(sweep, &passing, offset,
			  (struct address_filter){ .addresses = addresses.items,
						   .count = addresses.count });
		answer(sweep, &passing.lines, &addresses);
		unit_lines_fini(&passing.lines);
	}
	pthread_mutex_unlock(&sweep->unit_turn);
}

static void read_hits(struct line_reader *reader, struct hits *hits, struct line_answers *answers)
{
	struct sweep sweep = {
		.reader = reader,
		.answers = answers,
		.hits = hits,
		.unit_turn = PTHREAD_MUTEX_INITIALIZER,
		.line_turn = PTHREAD_MUTEX_INITIALIZER,
		.answer_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	size_t units = 0;

	vector_radix_sort(hits);
	for (size_t i = 0; i < hits->count; i++)
		units += !i || hits->items[i].unit != hits->items[i - 1].unit;

	unsigned workers =
		min_u64(reader->jobs, (units + WORTH_A_THREAD_UNITS - 1) / WORTH_A_THREAD_UNITS);

	parallel_for(workers, workers, work, &sweep);
	hits->count = 0;
}

/** No unit has a stub, and it would take all of .debug_info to make sure. */
static bool is_stub(const struct elf_file *file, uint64_t address)
{
	vector_each(section, &file->sections)
		if (address - section->header.sh_addr < section->header.sh_size &&
		    (section->header.sh_flags & SHF_EXECINSTR))
			return starts_with(section->name, ".plt");
	return false;
}

void line_reader_read(struct line_reader *reader, const uint64_t *addresses, size_t count,
		      bool is_batch, struct line_answers *answers)
{
	AUTO_VECTOR struct hits hits = { 0 };
	AUTO_VECTOR struct u64_vector unlisted = { 0 };

	reader->keeps_units |= !is_batch;
	for (size_t i = 0; i < count; i++) {
		uint64_t unit = unit_index_find_listed(&reader->index, addresses[i]);

		if (unit == NO_UNIT)
			vector_push(&unlisted, addresses[i]);
		else
			vector_push(&hits, (struct hit){ unit, addresses[i] });
	}
	read_hits(reader, &hits, answers);
	vector_each(address, &unlisted) {
		bool may_be_code =
			reader->file->header.e_type == ET_REL ||
			(*address >= reader->debug.code_start && !is_stub(reader->file, *address));
		uint64_t unit =
			may_be_code ? unit_index_find_unlisted(&reader->index, *address) : NO_UNIT;

		if (unit == NO_UNIT)
			line_answers_add(answers, NULL, *address);
		else
			vector_push(&hits, (struct hit){ unit, *address });
	}
	read_hits(reader, &hits, answers);
	function_names_complete(answers->names, reader->keeps_units, reader->jobs);
	reader->keeps_units = true;
}

uint64_t line_reader_memory(const struct line_reader *reader)
{
	return reader->kept_bytes + dwarf_sections_memory(&reader->debug.sections) +
	       dwarf_sections_memory(&reader->shared.sections);
}

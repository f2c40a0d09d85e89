#include "util/machine/jitdump.h"

#include <elf.h>
#include <errno.h>
#include <sys/stat.h>

#include "util/machine/jitdump_lines.h"
#include "util/system/file.h"

enum {
	MAGIC = 0x4a695444,
	HEADER_SIZE = 40,
	RECORD_HEAD_SIZE = 16,
	FLAG_COUNTER_TIMES = 1,
	// Each container may have a jit-1.dump, and all lead to the one beside the recording.
	MAX_READS_OF_A_FILE = 64,
};

enum record_kind {
	KIND_LOAD,
	KIND_MOVE,
	KIND_LINES,
	KIND_CLOSE,
	KIND_UNWIND,
};

#define V8_MARK 0xdeadbeef  // in the unused word of the header

// A runtime maps its dump as it creates it, so records much older than that are of another run.
#define MAX_AGE_NS (10 * NS_PER_SECOND)
// V8 puts wall-clock microseconds in the header, which shows as an absurd wait for the first load.
#define MAX_FIRST_WAIT_NS (3600 * NS_PER_SECOND)

struct parser {
	struct jitdump *dump;
	struct cursor eh_frame;	 // for the next load
	struct u64_map function_of_index;
	struct u64_map lines_of_address;  // a position in `lines` plus 1, until a load takes them
	VECTOR(struct cursor) lines;
};

bool jitdump_is_announced_by(const struct sideband *record)
{
	const char *name = base_name(record->name);

	return record_is_mmap(&record->head) && starts_with(name, "jit-") &&
	       ends_with(name, ".dump");
}

static void parse_load(struct parser *parser, uint64_t time, struct cursor body)
{
	struct jitdump *dump = parser->dump;
	struct jit_function function = { .eh_frame = parser->eh_frame };

	parser->eh_frame = (struct cursor){ 0 };
	cursor_take(&body, 16);	 // the pid may be that of a namespace, so the mapping's is used
	function.address = cursor_u64(&body);
	function.size = cursor_u64(&body);

	uint64_t index = cursor_u64(&body);
	uint64_t *lines = u64_map_at(&parser->lines_of_address, function.address);

	function.name = cursor_string(&body);
	if (!function.size || function.size > cursor_left(&body))
		return;
	function.offset = (const char *)body.end - dump->bytes.items - function.size;
	if (*lines && *lines <= parser->lines.count)
		jitdump_lines_parse(dump, parser->lines.items[*lines - 1], &function);
	*lines = 0;
	*u64_map_at(&parser->function_of_index, index) = dump->functions.count;
	vector_push(&dump->placements,
		    (struct jit_placement){ time, function.address, dump->functions.count });
	vector_push(&dump->functions, function);
}

static void parse_move(struct parser *parser, uint64_t time, struct cursor body)
{
	cursor_take(&body, 24);

	uint64_t address = cursor_u64(&body);

	cursor_u64(&body);  // the size, which a move does not change

	uint64_t function = u64_map_get(&parser->function_of_index, cursor_u64(&body), UINT64_MAX);

	if (!body.overrun && function != UINT64_MAX)
		vector_push(&parser->dump->placements,
			    (struct jit_placement){ time, address, function });
}

/** The table comes first and then its index, which one function has no need of. */
static struct cursor parse_unwind(struct cursor body)
{
	uint64_t size = cursor_u64(&body), index_size = cursor_u64(&body);

	cursor_u64(&body);  // how much of it is mapped
	return cursor_slice(&body, size - index_size);
}

static void parse_records(struct jitdump *dump, struct cursor records)
{
	struct parser parser = { .dump = dump };

	while (cursor_left(&records)) {
		uint32_t kind = cursor_u32(&records);
		uint64_t size = cursor_u32(&records), time = cursor_u64(&records);
		struct cursor body = cursor_slice(&records, size - RECORD_HEAD_SIZE);

		if (records.overrun)
			break;
		if (kind == KIND_LOAD) {
			parse_load(&parser, time, body);
		} else if (kind == KIND_MOVE) {
			parse_move(&parser, time, body);
		} else if (kind == KIND_UNWIND) {
			parser.eh_frame = parse_unwind(body);
		} else if (kind == KIND_LINES) {
			uint64_t address = cursor_u64(&body);

			vector_push(&parser.lines, body);
			*u64_map_at(&parser.lines_of_address, address) = parser.lines.count;
		}
	}
	dump->is_cut = records.overrun;
	u64_map_fini(&parser.function_of_index);
	u64_map_fini(&parser.lines_of_address);
	vector_fini(&parser.lines);
}

static bool has_monotonic_clock(const struct recording *recording)
{
	vector_each(event, &recording->events)
		if (attr_has(&event->attr, ATTR_USE_CLOCKID))
			return event->attr.clockid == CLOCK_MONOTONIC;
	return false;
}

/** Puts the placements on the recording's clock. Returns why that cannot be done, or NULL. */
static const char *convert_times(struct jitdump *dump, const struct recording *recording,
				 uint64_t mapped_ns, uint64_t created, bool is_counter)
{
	const struct time_conversion *conversion = &recording->features.time_conversion;

	if (!dump->placements.count)
		return NULL;
	if (is_counter && !conversion->multiplier)
		return "its times are CPU cycles, which the recording has no means to convert";
	if (is_counter)
		vector_each(placement, &dump->placements)
			placement->time_ns = time_conversion_apply(conversion, placement->time_ns);

	uint64_t first_ns = dump->placements.items[0].time_ns;

	if (is_counter || has_monotonic_clock(recording))
		return mapped_ns > first_ns && mapped_ns - first_ns > MAX_AGE_NS
			       ? "it was written by an earlier run"
			       : NULL;

	// The one instant known by both clocks is the dump's creation. If the process was already
	// running, all there is to go by is that both count from boot.
	uint64_t start_ns = first_ns - created < MAX_FIRST_WAIT_NS ? created : first_ns;

	dump->has_estimated_times = true;
	if (mapped_ns)
		vector_each(placement, &dump->placements)
			placement->time_ns += mapped_ns - start_ns;
	return NULL;
}

/** Returns why the file will not do, or NULL. */
/** For a dump that names none, as Python's do. */
static uint16_t recorded_machine(const struct recording *recording)
{
	static const struct {
		const char *glob;
		uint16_t machine;
	} names[] = {
		{ "x86*", EM_X86_64 },	 { "i?86", EM_386 },	 { "aarch64*", EM_AARCH64 },
		{ "arm64", EM_AARCH64 }, { "arm*", EM_ARM },	 { "s390*", EM_S390 },
		{ "ppc64*", EM_PPC64 },	 { "riscv*", EM_RISCV },
	};

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (glob_matches(names[i].glob, recording->features.arch ?: ""))
			return names[i].machine;
	return EM_NONE;
}

static const char *read_file(struct jitdump *dump, int fd, const struct recording *recording,
			     const struct sideband *mmap)
{
	uint8_t header[HEADER_SIZE];

	if (file_read_at(fd, header, sizeof(header), 0) != sizeof(header) ||
	    (load_u32(header, false) != MAGIC && load_u32(header, true) != MAGIC))
		return "not a jitdump file";
	if (!file_read_rest(fd, &dump->bytes))
		return arena_strdup(&dump->arena, strerror(errno));

	bool swap = load_u32(header, false) != MAGIC;
	struct cursor records = cursor_over(dump->bytes.items, dump->bytes.count, swap);

	cursor_take(&records, max_u64(load_u32(header + 8, swap), HEADER_SIZE));
	dump->line_bias = load_u32(header + 16, swap) == V8_MARK ? JIT_LINE_BIAS : 0;
	parse_records(dump, records);
	if (jitdump_lines_look_biased(dump))
		dump->line_bias = JIT_LINE_BIAS;
	dump->machine = load_u32(header + 12, swap) ?: recorded_machine(recording);
	return convert_times(dump, recording, mmap->head.time_ns, load_u64(header + 24, swap),
			     load_u64(header + 32, swap) & FLAG_COUNTER_TIMES);
}

static bool count_read(int fd, struct u64_map *reads)
{
	struct stat status;

	return fstat(fd, &status) ||
	       ++*u64_map_at(reads, hash_pair(status.st_dev, status.st_ino)) <= MAX_READS_OF_A_FILE;
}

static void drop_contents(struct jitdump *dump)
{
	vector_fini(&dump->functions);
	vector_fini(&dump->placements);
	vector_fini(&dump->rows);
	text_fini(&dump->bytes);
}

struct dump_search {
	struct jitdump *dump;
	const struct recording *recording;
	const struct sideband *mmap;
	const struct dso *dso;
	struct jit_roots roots;
	struct u64_map *reads;
};

static void try_path(const struct dump_search *search, const char *root, const char *rest)
{
	struct jitdump *dump = search->dump;
	const struct jit_roots *roots = &search->roots;

	if (dump->path || !root)
		return;

	AUTO_FREE char *path = file_path_in_root(root, rest);
	struct jit_attempt attempt = { .path = arena_strdup(&dump->arena, path) };
	AUTO_CLOSE int fd = file_open_regular(path);

	if (fd < 0) {
		attempt.is_missing = errno == ENOENT;
		attempt.refusal = errno == EINVAL ? "not a regular file"
						  : arena_strdup(&dump->arena, strerror(errno));
	} else if (roots->contradiction &&
		   (attempt.refusal = roots->contradiction(roots->context, search->dso, path))) {
		attempt.is_contradicted = true;
	} else if (!count_read(fd, search->reads)) {
		attempt.refusal = "too many mappings lead to this one file";
	} else {
		attempt.refusal = read_file(dump, fd, search->recording, search->mmap);
	}
	vector_push(&dump->attempts, attempt);
	if (attempt.refusal)
		drop_contents(dump);
	else
		dump->path = attempt.path;
}

struct jitdump *jitdump_new(const struct recording *recording, const struct sideband *mmap,
			    const struct dso *dso, struct jit_roots roots, struct u64_map *reads)
{
	struct jitdump *dump = xcalloc(1, sizeof(*dump));
	const struct dump_search search = { dump, recording, mmap, dso, roots, reads };
	AUTO_FREE char *beside =
		xasprintf("%.*s%s", (int)(base_name(recording->path) - recording->path),
			  recording->path, base_name(mmap->name));

	dump->recorded_path = mmap->name;
	try_path(&search, roots.stored, mmap->name);
	try_path(&search, dso ? dso->container_root : NULL, mmap->name);
	try_path(&search, roots.symfs ?: "", mmap->name);
	try_path(&search, "", beside);
	return dump;
}

void jitdump_free(struct jitdump *dump)
{
	vector_fini(&dump->attempts);
	drop_contents(dump);
	arena_fini(&dump->arena);
	free(dump);
}

static int compare_offset(const void *key, const void *item)
{
	const struct jit_function *function = item;
	uint64_t offset = *(const uint64_t *)key;

	return offset < function->offset ? -1 : offset - function->offset >= function->size;
}

const struct jit_function *jitdump_function(const struct jitdump *dump, uint64_t offset)
{
	if (!dump->functions.count)
		return NULL;
	return bsearch(&offset, dump->functions.items, dump->functions.count,
		       sizeof(struct jit_function), compare_offset);
}

bool jitdump_line(const struct jitdump *dump, uint64_t offset, const char **file, uint32_t *line)
{
	const struct jit_function *function = jitdump_function(dump, offset);

	if (!function || !function->row_count)
		return false;

	const struct jit_row *row = &dump->rows.items[function->first_row];
	uint64_t address = function->address + (offset - function->offset) + dump->line_bias;

	// The prologue, which comes before the first row, is given that row.
	for (size_t left = function->row_count; left > 1; left -= left / 2)
		if (row[left / 2].address <= address)
			row += left / 2;
	*file = row->file;
	*line = row->line;
	return row->file;
}

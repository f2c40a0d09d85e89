#include "util/dwarf/lines.h"

#include "util/base/meters.h"
#include "util/base/radix_sort.h"
#include "util/dwarf/line_reader.h"
#include "util/dwarf/line_store.h"
#include "util/locate/locate.h"

enum {
	WORTH_A_SWEEP_BYTES = 16 << 20,	 // of units, once inflated
	BYTES_PER_ANSWER = 256		 // with its calls and their names; a guess
};

struct lines {
	const struct symbol_options *options;
	const struct elf_file *debug, *shared;
	bool is_large;
	struct split_dwarf *split;
	struct line_reader *reader;  // NULL until the cache lacks something
	struct line_answers answers;

	struct text key;
	struct cache_entry entry;
	struct line_store store;
	uint64_t stored_finds;

	struct u64_map md5_positions;  // from the hash of a path
	VECTOR(const uint8_t *) md5s;
};

static bool is_large(const struct elf_file *debug)
{
	const struct elf_section *units = elf_file_section(debug, ".debug_info");
	GElf_Chdr header;

	return units && gelf_getchdr(units->handle, &header) &&
	       header.ch_size >= WORTH_A_SWEEP_BYTES;
}

struct lines *lines_new(const struct symbol_options *options, const struct dso *dso,
			struct dso_files *files, bool demangles)
{
	struct lines *lines = xcalloc(1, sizeof(*lines));

	if (dso->kind == DSO_FILE || dso->kind == DSO_KERNEL || dso->kind == DSO_MODULE)
		locate_debug(options, dso, files);
	if (!files->debug)
		return lines;
	lines->options = options;
	lines->debug = files->debug;
	lines->is_large = is_large(files->debug);
	lines->shared = locate_shared(options, files);
	lines->split = split_dwarf_new(options, dso->path, files);
	lines->answers.names = function_names_new(demangles);

	// The files are found and judged anew in every run. The cache only saves reading them.
	text_printf(&lines->key, "lines 2 %d", demangles);
	if (options->disk_cache && elf_file_add_key(lines->debug, &lines->key) &&
	    elf_file_add_key(lines->shared, &lines->key))
		lines->entry = disk_cache_get(options->disk_cache, &lines->key);
	else
		lines->key.count = 0;
	lines->store = line_store_over(lines->entry.bytes, lines->entry.size);
	return lines;
}

/** Split units lie in files that the key knows nothing of, and a run must report those. */
static void save(struct lines *lines)
{
	if (!lines->reader || !lines->key.count || split_dwarf_was_sought(lines->split) ||
	    !elf_file_is_unchanged(lines->debug) || !elf_file_is_unchanged(lines->shared))
		return;

	AUTO(text_fini) struct text bytes = line_store_pack(&lines->store, &lines->answers);

	disk_cache_put(lines->options->disk_cache, &lines->key, bytes.items, bytes.count);
}

void lines_free(struct lines *lines)
{
	if (!lines)
		return;
	if (lines->key.count)
		meters_count("lines on disk", lines->stored_finds, lines->answers.positions.count);
	save(lines);
	line_answers_fini(&lines->answers);
	line_reader_free(lines->reader);
	split_dwarf_free(lines->split);
	text_fini(&lines->key);
	cache_entry_fini(&lines->entry);
	u64_map_fini(&lines->md5_positions);
	vector_fini(&lines->md5s);
	free(lines);
}

static bool is_known(const struct lines *lines, uint64_t address)
{
	return !lines->debug || line_store_has(&lines->store, address) ||
	       line_answers_has(&lines->answers, address);
}

bool lines_need_sweep(const struct lines *lines, uint64_t address)
{
	return lines->is_large && !lines->reader && !is_known(lines, address);
}

static void read_addresses(struct lines *lines, const uint64_t *addresses, size_t count,
			   bool is_batch)
{
	if (!lines->reader)
		lines->reader = line_reader_new(lines->debug, lines->shared, lines->split,
						lines->options->jobs);
	line_reader_read(lines->reader, addresses, count, is_batch, &lines->answers);
}

void lines_prepare(struct lines *lines, struct u64_vector *addresses)
{
	size_t kept = 0;

	vector_radix_sort(addresses);
	vector_each(address, addresses)
		if ((!kept || *address != addresses->items[kept - 1]) && !is_known(lines, *address))
			addresses->items[kept++] = *address;
	if (kept)
		read_addresses(lines, addresses->items, kept, true);
}

static void note_md5(struct lines *lines, const char *file)
{
	const uint8_t *md5 = (const uint8_t *)file - PATH_MD5_SIZE;

	if (!load_u64(md5, false) && !load_u64(md5 + 8, false))
		return;

	uint64_t *position = u64_map_at(&lines->md5_positions, hash_string(file));

	if (!*position) {
		vector_push(&lines->md5s, md5);
		*position = lines->md5s.count;
	}
	lines->md5s.items[*position - 1] = md5;
}

size_t lines_find(struct lines *lines, uint64_t address, struct source_line found[MAX_INLINE_DEPTH])
{
	if (!is_known(lines, address))
		read_addresses(lines, &address, 1, false);

	bool is_stored = !line_answers_has(&lines->answers, address);
	size_t count = is_stored ? line_store_get(&lines->store, address, found)
				 : line_answers_get(&lines->answers, address, found);

	lines->stored_finds += is_stored;
	for (size_t i = 0; i < count; i++)
		if (found[i].file)
			note_md5(lines, found[i].file);
	return count;
}

const uint8_t *lines_md5(const struct lines *lines, const char *file)
{
	uint64_t position = u64_map_get(&lines->md5_positions, hash_string(file), 0);

	return position ? lines->md5s.items[position - 1] : NULL;
}

uint64_t lines_memory(const struct lines *lines)
{
	return lines && lines->reader ? line_reader_memory(lines->reader) +
						lines->answers.positions.count * BYTES_PER_ANSWER
				      : 0;
}

/** An ELF file with DWARF, whose lines are read in one sweep and one by one, and then stored. */
#include <assert.h>

#include "tests/fuzz/frame/binary.h"
#include "tests/fuzz/frame/fuzz.h"
#include "util/dwarf/line_reader.h"
#include "util/dwarf/line_store.h"

static void assert_same(const struct source_line *a, const struct source_line *b, size_t count)
{
	for (; count--; a++, b++)
		assert(a->line == b->line && !strcmp(a->file ?: "", b->file ?: "") &&
		       !strcmp(a->function ?: "", b->function ?: ""));
}

static void read_lines(const struct elf_file *file, const uint64_t *addresses, size_t step)
{
	struct line_answers answers = { .names = function_names_new(true) };
	// Being its own shared file, it reaches the forms of dwz.
	struct line_reader *reader = line_reader_new(file, file, NULL, 1);
	struct source_line found[MAX_INLINE_DEPTH], stored[MAX_INLINE_DEPTH];

	for (size_t i = 0; i < PROBE_COUNT; i += step)
		line_reader_read(reader, addresses + i, step, step > 1, &answers);

	AUTO(text_fini) struct text bytes = line_store_pack(&(struct line_store){ 0 }, &answers);
	struct line_store store = line_store_over(bytes.items, bytes.count);

	for (size_t i = 0; i < PROBE_COUNT; i++) {
		size_t count = line_answers_get(&answers, addresses[i], found);

		assert(line_store_has(&store, addresses[i]));
		assert(line_store_get(&store, addresses[i], stored) == count);
		assert_same(found, stored, count);
	}
	line_answers_fini(&answers);
	line_reader_free(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct elf_file *file = binary_open(data, size);
	uint64_t addresses[PROBE_COUNT];

	if (file && file->header.e_entry < UINT64_MAX / 2) {
		for (unsigned i = 0; i < PROBE_COUNT; i++)
			addresses[i] = binary_probe(file, i);
		read_lines(file, addresses, PROBE_COUNT);
		read_lines(file, addresses, 1);
	}
	elf_file_free(file);
	return 0;
}

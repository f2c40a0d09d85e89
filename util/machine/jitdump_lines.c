#include "util/machine/jitdump_lines.h"

enum {
	ROW_HEAD_SIZE = 16,  // an address, a line and a discriminator
	RECORD_ALIGNMENT = 8,
	STRAY_BYTES = 16,  // what malloc writes over a block that is freed
};

static bool is_within(const struct jit_function *function, uint64_t address)
{
	return address - function->address <= function->size + JIT_LINE_BIAS;
}

static void add_row(struct jitdump *dump, const struct jit_function *function, struct jit_row row)
{
	if (dump->rows.count > function->first_row)
		row.address = max_u64(row.address, vector_last(&dump->rows).address);
	vector_push(&dump->rows, row);
}

/** Returns whether the rows fill the record, as they should. */
static bool parse_sound(struct jitdump *dump, struct cursor rows,
			const struct jit_function *function)
{
	const char *file = NULL;

	for (uint64_t left = cursor_u64(&rows); left && !rows.overrun; left--) {
		uint64_t address = cursor_u64(&rows);
		uint32_t line = cursor_u32(&rows);

		cursor_u32(&rows);

		const char *name = cursor_string(&rows);

		if (strcmp(name, "\xff") != 0)	// which means "as before"
			file = name;
		if (file)
			add_row(dump, function, (struct jit_row){ address, file, line });
	}
	return !rows.overrun && cursor_left(&rows) < RECORD_ALIGNMENT;
}

/** The SCRIPT in V8's name of a function, "JS:*NAME SCRIPT:LINE:COLUMN"; or NULL. */
static const char *script_of(struct jitdump *dump, const char *name)
{
	const char *end = strrchr(name, ':'), *start = strstr(name, " /") ?: strchr(name, ' ');

	end = end ? memrchr(name, ':', end - name) : NULL;
	if (!start || !end || end <= start)
		return NULL;
	start += starts_with(start, " file://") ? strlen(" file://") : 1;
	return start < end ? arena_string(&dump->arena, start, end - start) : NULL;
}

/** How long the name at @rows is: up to the next row, which is known by its address. */
static size_t measure_name(struct cursor rows, const struct jit_function *function, bool is_last)
{
	size_t left = cursor_left(&rows), size = 0;

	if (is_last) {
		for (size = left; size && !rows.at[size - 1];)
			size--;
		return size;
	}
	while (size + 1 + ROW_HEAD_SIZE <= left &&
	       (rows.at[size] || !is_within(function, load_u64(rows.at + size + 1, rows.swap))))
		size++;
	return size;
}

static bool is_spoilt_copy(const char *script, size_t length, const uint8_t *name, size_t size)
{
	size_t stray = min_u64(size, STRAY_BYTES);

	return size == length && !memcmp(script + stray, name + stray, size - stray);
}

/**
 * Node 20 frees the name of a script before it writes it, so that stray bytes and NULs replace its
 * start. The length and the rest tell whether it was the function's own script. Code that was
 * inlined from another is left without a line.
 */
static bool parse_spoilt(struct jitdump *dump, struct cursor rows,
			 const struct jit_function *function)
{
	const char *script = script_of(dump, function->name);
	size_t length = script ? strlen(script) : 0;

	for (uint64_t left = cursor_u64(&rows); script && left && !rows.overrun; left--) {
		struct jit_row row = { .address = cursor_u64(&rows) };

		row.line = cursor_u32(&rows);
		cursor_u32(&rows);

		size_t size = measure_name(rows, function, left == 1), rest = cursor_left(&rows);

		// Stray NULs at the end of the last name look like padding.
		if (left == 1 && size < length && length < rest &&
		    rest - length <= RECORD_ALIGNMENT)
			size = length;

		const uint8_t *name = cursor_take(&rows, size + 1);

		if (!name || !is_within(function, row.address))
			return false;
		row.file = is_spoilt_copy(script, length, name, size) ? script : NULL;
		add_row(dump, function, row);
	}
	return script && !rows.overrun;
}

static bool is_text(const char *name)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, name);
	return *name && visible.count == strlen(name);
}

void jitdump_lines_parse(struct jitdump *dump, struct cursor rows, struct jit_function *function)
{
	function->first_row = dump->rows.count;

	bool is_sound = parse_sound(dump, rows, function);

	// Only V8 is known to be biased by now. A short record with stray bytes can seem to fit.
	if (is_sound && dump->line_bias && dump->rows.count > function->first_row)
		is_sound = is_text(dump->rows.items[function->first_row].file);
	if (!is_sound) {
		dump->rows.count = function->first_row;
		if (!parse_spoilt(dump, rows, function))
			dump->rows.count = function->first_row;
	}
	function->row_count = dump->rows.count - function->first_row;
}

bool jitdump_lines_look_biased(const struct jitdump *dump)
{
	size_t with_rows = 0, telling = 0;

	vector_each(function, &dump->functions) {
		if (!function->row_count)
			continue;

		const struct jit_row *rows = &dump->rows.items[function->first_row];
		uint64_t first = rows[0].address - function->address;
		uint64_t last = rows[function->row_count - 1].address - function->address;

		if (first < JIT_LINE_BIAS)
			return false;
		with_rows++;
		telling += first == JIT_LINE_BIAS || last > function->size;
	}
	return 2 * telling > with_rows;
}

#include "util/perfdata/folded_text.h"

#include <ctype.h>
#include <iconv.h>

#include "util/system/file.h"

#define PADDING " \t,;\032"  // empty cells, and the mark that ends a file in DOS

static bool is_utf16(const void *bytes, size_t size)
{
	return size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
}

bool folded_text_may_begin(const void *bytes, size_t size)
{
	for (const uint8_t *c = bytes; c < (const uint8_t *)bytes + size; c++)
		if (*c < ' ' && !isspace(*c) && *c != '\032')
			return is_utf16(bytes, size);
	return true;
}

static bool add_utf16(const void *bytes, size_t size, struct text *text)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = 2 * size;

	if ((intptr_t)converter == -1)
		return false;
	vector_reserve(text, text->count + room);

	char *from = (char *)bytes, *to = text->items + text->count;

	iconv(converter, &from, &size, &to, &room);
	iconv_close(converter);
	text->count = to - text->items;
	return !size;
}

bool folded_text_decode(const void *bytes, size_t size, struct text *text)
{
	bool is_whole = true;

	if (is_utf16(bytes, size))
		is_whole = add_utf16(bytes, size, text);
	else
		text_add_bytes(text, bytes, size);
	for (char *at = (char *)text_string(text); (at = strchr(at, '\r'));)
		*at = at[1] == '\n' ? ' ' : '\n';
	return is_whole && strlen(text_string(text)) == text->count;
}

/** Also takes off a spreadsheet's quotes, if they are around all of it. */
static char *trim_cell(char *cell)
{
	size_t length = strlen(cell += strspn(cell, " \t"));

	while (length && strchr(PADDING, cell[length - 1]))
		cell[--length] = 0;
	if (length < 2 || *cell != '"' || cell[length - 1] != '"')
		return cell;
	for (size_t i = 1; i < length - 1; i++)
		if (cell[i] == '"' && (cell[++i] != '"' || i == length - 1))
			return cell;

	char *to = cell;

	for (size_t i = 1; i < length - 1; i += cell[i] == '"' ? 2 : 1)
		*to++ = cell[i];
	*to = 0;
	return string_trim(cell);
}

char *folded_text_next_line(char **rest)
{
	char *line = strsep(rest, "\n");

	return line ? trim_cell(line + file_mark_size(line)) : NULL;
}

static bool is_like_count(const char *start, const char *end)
{
	start += strspn(start, " \t\"");
	return start + strspn(start, "0123456789.,'_eE+-% \t\"") >= end &&
	       isdigit((unsigned char)start[strspn(start, "+-.")]);
}

bool folded_text_split(char *line, enum folded_form form, char **stack, char **count)
{
	static const char *const separators[] = { " \t", ";", ",", " \t" };
	char *end = line + strlen(line), *start = end, *tab = strrchr(line, '\t');

	if (form == FOLDED_FIRST) {
		end = line + strcspn(line, separators[form]);
		if (!*end || !is_like_count(line, end))
			return false;
		*end = 0;
		*count = trim_cell(line);
		*stack = trim_cell(end + 1);
		return true;
	}
	if (form == FOLDED_BLANK && tab && is_like_count(tab, end))
		start = tab + 1;  // spaces within a cell group its digits
	else if (start > line && start[-1] == '"')
		start = memrchr(line, '"', start - 1 - line) ?: line;
	while (start > line && !strchr(separators[form], start[-1]))
		start--;
	if (!is_like_count(start, end))
		return false;
	if (start > line)
		start[-1] = 0;
	*count = trim_cell(start);
	*stack = start > line ? trim_cell(line) : *count + strlen(*count);
	return true;
}

/** How many more lines have this form than lack it. Titles and comments count for neither. */
static ptrdiff_t score(const char *head, bool is_cut, enum folded_form form)
{
	AUTO_FREE char *copy = xstrdup(head);
	bool has_calls = false, has_stacks = false;
	ptrdiff_t lead = 0;

	for (char *rest = copy, *line, *stack, *count; (line = folded_text_next_line(&rest));) {
		bool is_call = strchr(line, ';');

		if (!*line || (*line == '#' && (!is_call || line[1] == ' ')))
			continue;
		if (is_cut && !rest) {	// one stack can fill the head
			lead += is_call && !has_stacks && strlen(line) > FOLDED_TELLING_SIZE / 4;
			has_calls |= is_call;
		} else if (folded_text_split(line, form, &stack, &count) && *stack) {
			has_stacks = true;
			has_calls |= is_call;
			lead += 2;
		} else {
			lead -= has_stacks || is_call;
		}
	}
	return has_calls || form == FOLDED_BLANK ? lead : 0;
}

enum folded_form folded_text_form(const void *bytes, size_t size)
{
	AUTO(text_fini) struct text head = { 0 };
	enum folded_form best = FOLDED_NONE;
	ptrdiff_t most = 0;

	if (!folded_text_may_begin(bytes, min_u64(size, FOLDED_TELLING_SIZE)))
		return FOLDED_NONE;
	folded_text_decode(bytes, min_u64(size, FOLDED_TELLING_SIZE), &head);
	for (enum folded_form form = 0; form < FOLDED_NONE; form++) {
		ptrdiff_t own = score(text_string(&head), size >= FOLDED_TELLING_SIZE, form);

		best = own > most ? form : best;
		most = own > most ? own : most;
	}
	return best;
}

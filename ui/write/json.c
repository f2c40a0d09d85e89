#include "ui/write/json.h"

#include <math.h>
#include <stdio.h>
#include <unistr.h>
#include <yajl/yajl_gen.h>

static void print(void *text, const char *bytes, size_t size)
{
	text_add_bytes(text, bytes, size);
}

void json_init(struct json *json, struct text *text, enum json_layout layout)
{
	*json = (struct json){ yajl_gen_alloc(NULL), text };
	if (!json->generator)
		alloc_fail();
	yajl_gen_config(json->generator, yajl_gen_print_callback, print, text);
	yajl_gen_config(json->generator, yajl_gen_indent_string, "  ");
	yajl_gen_config(json->generator, yajl_gen_beautify, layout == JSON_INDENTED);
}

void json_fini(struct json *json)
{
	if (json->generator)
		yajl_gen_free(json->generator);
	json->generator = NULL;
}

void json_next_line(struct json *json)
{
	yajl_gen_reset(json->generator, "\n");
}

void json_open_object(struct json *json)
{
	yajl_gen_map_open(json->generator);
}

void json_close_object(struct json *json)
{
	yajl_gen_map_close(json->generator);
}

void json_open_array(struct json *json)
{
	yajl_gen_array_open(json->generator);
}

void json_close_array(struct json *json)
{
	yajl_gen_array_close(json->generator);
}

void json_open_list(struct json *json, const char *key)
{
	json_string(json, key);
	json_open_array(json);
}

void json_open_record(struct json *json, const char *key)
{
	json_string(json, key);
	json_open_object(json);
}

/** What is not UTF-8 is replaced by U+FFFD. */
static void add_mended(struct text *text, const char *string)
{
	const uint8_t *at = (const uint8_t *)string, *end = at + strlen(string);

	for (const uint8_t *bad; (bad = u8_check(at, end - at)); at = bad + 1) {
		text_add_bytes(text, at, bad - at);
		text_add(text, "\xef\xbf\xbd");
	}
	text_add_bytes(text, at, end - at);
}

/** Spells out the characters from @start on that would mislead whoever reads the document. */
static void escape_reordering(struct text *text, size_t start)
{
	AUTO_FREE char *copy = xstrndup(text->items + start, text->count - start);
	ucs4_t character;
	int size;

	text->count = start;
	for (char *at = copy; (size = u8_strmbtouc(&character, (uint8_t *)at)) > 0; at += size)
		if (character_reorders(character))
			text_printf(text, "\\u%04x", character);
		else
			text_add_bytes(text, at, size);
}

void json_string(struct json *json, const char *string)
{
	if (!string) {
		yajl_gen_null(json->generator);
		return;
	}

	AUTO(text_fini) struct text mended = { 0 };
	size_t size = strlen(string);

	if (u8_check((const uint8_t *)string, size)) {
		add_mended(&mended, string);
		string = mended.items;
		size = mended.count;
	}

	size_t start = json->text->count;

	yajl_gen_string(json->generator, (const unsigned char *)string, size);
	// NOLINTNEXTLINE(bugprone-not-null-terminated-result): the end is not looked for
	if (memchr(string, 0xe2, size) || memchr(string, 0xd8, size))  // as each of those begins
		escape_reordering(json->text, start);
}

// yajl's own integers are signed and go through sprintf, which exports of millions would feel.
static void add_integer(struct json *json, uint64_t magnitude, bool is_negative)
{
	char digits[21], *end = digits + sizeof(digits), *first = end;

	do
		*--first = (char)('0' + magnitude % 10);
	while (magnitude /= 10);
	if (is_negative)
		*--first = '-';
	yajl_gen_number(json->generator, first, end - first);
}

void json_unsigned(struct json *json, uint64_t number)
{
	add_integer(json, number, false);
}

void json_signed(struct json *json, int64_t number)
{
	add_integer(json, number < 0 ? -(uint64_t)number : (uint64_t)number, number < 0);
}

void json_real(struct json *json, double number)
{
	char digits[32];

	if (isfinite(number))
		yajl_gen_number(json->generator, digits,
				snprintf(digits, sizeof(digits), "%.10g", number));
	else
		yajl_gen_null(json->generator);
}

void json_verbatim(struct json *json, const char *bytes, size_t size)
{
	yajl_gen_number(json->generator, bytes, size);	// which yajl copies unseen
}

void json_bool(struct json *json, bool truth)
{
	yajl_gen_bool(json->generator, truth);
}

void json_warning(struct json *json, const struct warning *warning)
{
	AUTO_FREE char *code = xasprintf("%.*s", (int)strcspn(warning->kind, "/"), warning->kind);
	AUTO(text_fini) struct text sentence = { 0 };

	warning_add_sentence(warning, &sentence);
	JSON_MEMBER(json, "code", string, code);
	JSON_MEMBER(json, "share", real, warning->share);
	JSON_MEMBER(json, "input", string, warning->input);
	JSON_MEMBER(json, "input_count", unsigned, warning->folded ?: !!warning->input);
	json_open_list(json, "subjects");
	for (size_t i = 0; i < WARNING_SUBJECTS && warning->subjects[i]; i++)
		json_string(json, warning->subjects[i]);
	json_close_array(json);
	JSON_MEMBER(json, "cure", string, warning->cure);
	JSON_MEMBER(json, "message", string, text_string(&sentence));
}

void json_warnings(struct json *json, const char *key, const struct diagnostics *diagnostics)
{
	json_open_list(json, key);
	vector_each(warning, &diagnostics->warnings) {
		json_open_object(json);
		json_warning(json, warning);
		json_close_object(json);
	}
	json_close_array(json);
}

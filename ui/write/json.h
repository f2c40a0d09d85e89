/**
 * Writes JSON into a text, through yajl. Names are any bytes, so what is not UTF-8 becomes U+FFFD.
 * The solidus is not escaped: a page that embeds the result must deal with "</".
 */
#pragma once

#include "util/base/diagnostics.h"

struct json {
	struct yajl_gen_t *generator;
	struct text *text;
};

enum json_layout {
	JSON_COMPACT,
	JSON_INDENTED
};

/** @text may be drained between calls. */
void json_init(struct json *json, struct text *text, enum json_layout layout);
void json_fini(struct json *json);

/** After a whole value, ends the line and makes ready for another. */
void json_next_line(struct json *json);

void json_open_object(struct json *json);
void json_close_object(struct json *json);
void json_open_array(struct json *json);
void json_close_array(struct json *json);

/** Within an object: @key, and the start of the array or the object that is its value. */
void json_open_list(struct json *json, const char *key);
void json_open_record(struct json *json, const char *key);

/** A string, or an object's key. NULL gives null. */
void json_string(struct json *json, const char *string);
void json_unsigned(struct json *json, uint64_t number);
void json_signed(struct json *json, int64_t number);
/** To ten significant digits. What is not finite gives null. */
void json_real(struct json *json, double number);
void json_bool(struct json *json, bool truth);
/** Values that are JSON already. Within an array there may be several, parted by commas. */
void json_verbatim(struct json *json, const char *bytes, size_t size);

/** Within an object: the members of @warning, as Documentation/reference/warnings.md has them. */
void json_warning(struct json *json, const struct warning *warning);

/** Within an object: @key, and the list of the warnings so far. No other thread may be warning. */
void json_warnings(struct json *json, const char *key, const struct diagnostics *diagnostics);

/** A key and its value: JSON_MEMBER(json, "samples", unsigned, 3). */
#define JSON_MEMBER(json, key, kind, value) (json_string(json, key), json_##kind(json, value))

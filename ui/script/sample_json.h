/** What the formats with a JSON object for each sample share: the workers, and the stacks. */
#pragma once

#include "ui/script/script_choice.h"
#include "ui/write/json.h"
#include "util/base/cache_line.h"
#include "util/query/stream.h"
#include "util/system/output.h"

/** A real frame, or a call that is inlined in it. */
struct json_frame {
	const struct named_frame *named;
	uint64_t address;
	const char *symbol;		 // or NULL
	const struct source_line *line;	 // or NULL
	bool is_inlined;
};

struct sample_json {
	struct sample_view *view;
	struct json json;
	struct text scratch;

	const struct sample_json_format *format;
	struct text text;
	struct interner frame_keys;
	VECTOR(struct interned) frame_texts;  // for each key
	struct arena arena;
	GAP_BETWEEN_WORKERS;
};

struct sample_json_format {
	uint64_t shown_records;	 // beside the samples
	bool is_list;		 // with commas between the lines
	const void *context;
	/** These add an object's members. The first runs once the view has taken the record. */
	void (*add_record)(struct sample_json *writer, const union record *record);
	void (*add_frame)(struct json *json, const struct json_frame *frame, uint32_t fields);
	const struct script_choice *choice;  // or NULL
};

/** Writes a line for each record that the filter shows, in time order. */
MUST_CHECK struct error *sample_json_write(const struct answer *answer, struct sample_needs needs,
					   const struct sample_json_format *format,
					   struct output *output);

/** The real frame at @call, good until another is looked up. */
struct json_frame sample_json_frame(struct sample_json *writer, struct call call);

/** Adds the view's stack as an array, innermost first. @fields is handed to add_frame(). */
void sample_json_add_stack(struct sample_json *writer, uint32_t fields);

/** As a string in hex, since many readers of JSON round numbers to 53 bits. */
void json_address(struct json *json, uint64_t address);

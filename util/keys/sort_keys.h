/** Everything that -s and -F can name: keys, which divide rows, and measures, which weigh them. */
#pragma once

#include "util/keys/cell.h"
#include "util/profile/request.h"

struct naming {
	bool full_source_path;	// source files keep their directories
	bool full_paths;	// so do DSOs
	bool addresses;		// in text, a symbol has one of its addresses before it
	bool nanoseconds;	// times have all nine places
	bool merges_unnamed;	// as match_builds() does, which leaves such code no address
};

struct key_input {
	const struct profile *profile;
	const struct sort_key *key;
	struct naming naming;
	struct site site;  // for a key of a frame, of the parent, or of a label that is a frame
	labels_id labels;
	uint64_t value;	      // of the key's label
	struct arena *arena;  // for text that has to be put together
};

enum key_kind {
	KEY_OF_LABEL,
	KEY_OF_PARENT,	// of the innermost frame that matches --parent
	KEY_OF_FRAME,	// the only kind that differs along a stack, and so makes rows for callers
	KEY_OF_ROW,	// sums up the samples of a row
	MEASURE_CHILDREN,
	MEASURE_SELF,
	MEASURE_KERNEL,
	MEASURE_USER,
	MEASURE_LATENCY,
	MEASURE_CHILDREN_LATENCY,
	MEASURE_SAMPLES,
	MEASURE_PERIOD,
};

struct sort_key {
	const char *name;
	const char *title;
	enum key_kind kind;
	struct cell (*cell)(const struct key_input *input);
	const char *label, *second_label;
	void (*describe)(uint64_t value, struct text *text);  // for a label that is a code
	const struct summary *summary;			      // of a KEY_OF_ROW
	unsigned least_width;
	bool needs_symbols, needs_lines, needs_branches;
	bool is_of_function;	 // the same for all sites of one site_plain_function()
	bool is_of_some_events;	 // as a tracepoint's field is; the tables of others leave it out
	bool is_rare;	 // has no abbreviations, and gives way to a label or field of its name
	bool is_summed;	 // splits rows by each sample's value, but shows their total

	// In a hierarchy:
	unsigned level;
	bool shares_level;  // with the key before it
};

static inline bool sort_key_is_measure(const struct sort_key *key)
{
	return key->kind >= MEASURE_CHILDREN;
}

static inline bool measure_is_latency(enum key_kind kind)
{
	return kind == MEASURE_LATENCY || kind == MEASURE_CHILDREN_LATENCY;
}

static inline bool sort_key_divides_rows(const struct sort_key *key)
{
	return key->kind <= KEY_OF_FRAME;
}

/** All keys, ended by one without a name. */
extern const struct sort_key sort_keys[];

/** As in perf, any prefix will do, and the first key that it fits is meant. NULL if none does. */
const struct sort_key *sort_key_find(const char *name);

/** Why perf's key of this name is not there; NULL if perf has none either. */
const char *sort_key_why_left_out(const char *name);

void sort_key_request(const struct sort_key *key, struct request *request);

/** Evaluates @input's key, after filling in what follows from its labels. */
struct cell sort_key_cell(struct key_input input);

/** The cells of the `symbol` and `srcline` keys, which call graphs use too. */
struct cell symbol_cell(const struct key_input *input);
struct cell srcline_cell(const struct key_input *input);

/** The cells of a label of any type, and of one of trace_labels.h. */
struct cell label_cell(const struct key_input *input);
struct cell trace_cell(const struct key_input *input);

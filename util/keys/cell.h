/**
 * The value of one sort key in one row. A cell holds the parts of its text rather than the text, so
 * that making one is cheap and only those that are shown get formatted.
 */
#pragma once

#include "util/base/text.h"
#include "util/select/sites.h"

enum cell_form {
	CELL_TEXT,
	CELL_ABSENT,  // of a label that the sample lacks; its text says so
	CELL_NUMBER,
	CELL_NEGATIVE,	     // the number is an int64_t
	CELL_CPU,	     // 003
	CELL_TIME,	     // 12.300000, from nanoseconds
	CELL_EXACT_TIME,     // 12.300000000
	CELL_TENTHS,	     // 12.3, from 123
	CELL_PERCENT,	     // 1.23%, from 123
	CELL_THREAD,	     // number:text
	CELL_SYMBOL,	     // [.] text
	CELL_SYMBOL_OFFSET,  // [.] text+0xnumber
	CELL_INLINED,	     // [.] text (inlined)
	CELL_ADDRESS,	     // [.] 0xnumber
	CELL_LINE,	     // text:number
	CELL_PAST_SYMBOL,    // text+number
	CELL_IN_DSO,	     // text[number in hex]
};

struct cell {
	enum cell_form form;
	char marker;  // the letter in the brackets before it, or 0; like the example, not its value
	const char *text;  // or NULL
	uint64_t number;

	// Not shown, but cells that differ here are different: functions of one name in two DSOs.
	const char *scope;  // or NULL
	uint64_t identity;

	struct site example;  // the first site to yield this cell, if any; not part of its value
};

static inline bool cell_is_number(const struct cell *cell)
{
	return cell->form >= CELL_NUMBER && cell->form <= CELL_PERCENT;
}

uint64_t cell_hash(const struct cell *cell);
int cell_compare(const struct cell *a, const struct cell *b);

static inline bool cell_equal(const struct cell *a, const struct cell *b)
{
	return !cell_compare(a, b);
}

DEFINE_TABLE(cell_table, struct cell, cell_hash, cell_equal);

/** Notes the site that @cell was made from, and the marker that follows from it. */
void cell_set_example(struct cell *cell, const struct profile *profile, struct site site);

/** Adds the cell's text, without its marker. @add_name adds the parts that came from the input. */
void cell_format(const struct cell *cell, void (*add_name)(struct text *, const char *),
		 struct text *text);

/**
 * The one table writer, behind --format json and csv.
 *
 * A command describes a record with named values, and a value may be a list of further records:
 *
 *	table_open_list(table, "rows", TABLE_SPREADS);
 *	table_open_record(table);
 *	table_string(table, "symbol", name);
 *	table_count(table, "samples", samples);
 *	table_close_record(table);
 *	table_close_list(table);
 *
 * JSON is that structure, in an object that begins with "schema": 1 and ends with the output's
 * warnings. CSV is flat: there is a line for each innermost record of the lists that spread, led by
 * the values of the records around it.
 * A column is known by its name, so a record may leave one out.
 */
#pragma once

#include "ui/write/json.h"
#include "util/base/error.h"
#include "util/base/interner.h"
#include "util/system/output.h"

enum table_format {
	TABLE_TEXT,
	TABLE_JSON,
	TABLE_CSV
};

/** With no @name the ending of @path decides, if there is one; failing that, it is text. */
enum table_format table_format_choose(const char *name, const char *path);

enum table_list {
	TABLE_SPREADS,	  // its records become lines
	TABLE_FOLDS,	  // it becomes one cell: records parted by "; ", their values by spaces
	TABLE_JSON_ONLY,  // CSV leaves it out
};

struct table;

/** @format is not text, which each command writes in its own way. */
struct table *table_new(enum table_format format, struct output *output);

/** Writes what remains, and frees the table. */
void table_finish(struct table *table);

/** Fixes the first columns of CSV, so that they are there even with no lines. */
void table_declare(struct table *table, const char *name);

/** Promises that no column follows those of the first line, so that CSV need not keep the lines. */
void table_fix_columns(struct table *table);

/** For a value that only JSON is to have, or that it names otherwise. */
bool table_is_flat(const struct table *table);

void table_open_list(struct table *table, const char *name, enum table_list kind);
void table_close_list(struct table *table);
void table_open_record(struct table *table);
void table_close_record(struct table *table);

// Directly within a list, @name is NULL. A string that is NULL is null, or an empty cell.
void table_string(struct table *table, const char *name, const char *string);
void table_count(struct table *table, const char *name, uint64_t number);
void table_signed(struct table *table, const char *name, int64_t number);
/** As a string in hex, since many readers of JSON round numbers to 53 bits. */
void table_address(struct table *table, const char *name, uint64_t address);
/** Rounded to @decimals. What is not finite is null, or an empty cell. */
void table_real(struct table *table, const char *name, double number, int decimals);
void table_bool(struct table *table, const char *name, bool truth);

/** @part as a percentage of @whole, or 0 of nothing. */
void table_percent(struct table *table, const char *name, uint64_t part, uint64_t whole);

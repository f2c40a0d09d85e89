/**
 * The lines of folded stacks, such as "main;parse 12". Editors, shells and spreadsheets save them
 * in several forms, and a file keeps to one.
 */
#pragma once

#include "util/base/error.h"
#include "util/base/text.h"

enum {
	FOLDED_TELLING_SIZE = 16 * 1024	 // how much of a file its form is told by
};

enum folded_form {
	FOLDED_BLANK,	   // main;parse 12
	FOLDED_SEMICOLON,  // "main;parse";12, which wins a tie, as its counts may hold commas
	FOLDED_COMMA,	   // main;parse,12
	FOLDED_FIRST,	   // 12 main;parse, from uniq -c
	FOLDED_NONE,
};

/** Whether a file of them can begin with these @size bytes. */
bool folded_text_may_begin(const void *bytes, size_t size);

/** The form of most of the first lines of @bytes, or FOLDED_NONE if they are something else. */
enum folded_form folded_text_form(const void *bytes, size_t size);

/** Adds @bytes to @text as UTF-8 whose lines end in LF. False if that cut them short. */
bool folded_text_decode(const void *bytes, size_t size, struct text *text);

/** Cuts the next line off the string at *@rest, in place, and trims it. NULL at the end. */
char *folded_text_next_line(char **rest);

/** Cuts @line in two, in place. If it has nothing like a count, it stays whole and this is false.
 */
bool folded_text_split(char *line, enum folded_form form, char **stack, char **count);

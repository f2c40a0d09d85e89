/** What every screen's search means by a match: case matters only if the text has a capital. */
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool search_heeds_case(const char *wanted)
{
	return strpbrk(wanted, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
}

static inline bool search_matches(const char *text, const char *wanted)
{
	return search_heeds_case(wanted) ? strstr(text, wanted) : strcasestr(text, wanted);
}

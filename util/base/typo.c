#include "util/base/typo.h"

#include <ctype.h>

#include "util/base/text.h"

enum {
	LONGEST_NAME = 40,
	LEAST_PREFIX = 3
};

/** The letters to add, drop, change or swap with a neighbour. Case does not count. */
static size_t count_edits(const char *typed, const char *name)
{
	size_t rows = strlen(typed), columns = strlen(name);
	size_t edits[LONGEST_NAME + 1][LONGEST_NAME + 1];

	if (rows > LONGEST_NAME || columns > LONGEST_NAME)
		return SIZE_MAX;
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				edits[i][j] = i + j;
				continue;
			}

			bool differs = tolower((unsigned char)typed[i - 1]) != name[j - 1];

			edits[i][j] = min_u64(edits[i - 1][j - 1] + differs,
					      min_u64(edits[i - 1][j], edits[i][j - 1]) + 1);
			if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] &&
			    typed[i - 2] == name[j - 1])
				edits[i][j] = min_u64(edits[i][j], edits[i - 2][j - 2] + 1);
		}
	}
	return edits[rows][columns];
}

void typo_consider(struct typo *typo, const char *name)
{
	size_t length = strlen(typo->typed), edits = count_edits(typo->typed, name);
	size_t tolerated = length < 3 ? 0 : length < 7 ? 1 : 2;

	if (length >= LEAST_PREFIX && starts_with(name, typo->typed))
		edits = min_u64(edits, tolerated);
	if (edits <= tolerated && (!typo->meant || edits < typo->edits)) {
		typo->meant = name;
		typo->edits = edits;
	}
}

struct error *typo_refuse(const char *noun, const char *typed, const char *known)
{
	AUTO_FREE char *names = xstrdup(known);
	struct typo typo = { .typed = typed };

	for (char *rest = names, *name; (name = strsep(&rest, " "));)
		if (*name)
			typo_consider(&typo, name);
	if (typo.meant)
		return error_new("unknown %s '%s'; did you mean '%s'?", noun, typed, typo.meant);
	return error_new("unknown %s '%s'; choose from:%s", noun, typed, known);
}

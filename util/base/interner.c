#include "util/base/interner.h"

#include "util/base/text.h"

uint32_t interner_add(struct interner *interner, const void *bytes, size_t size)
{
	size_t known = interner->table.count;
	uint32_t number =
		interned_table_intern(&interner->table, &(struct interned){ bytes, size });

	if (number == known)
		interner->table.items[number].bytes = arena_string(&interner->arena, bytes, size);
	return number;
}

uint32_t interner_add_string(struct interner *interner, const char *text)
{
	return interner_add(interner, text, strlen(text));
}

bool interner_has_string(const struct interner *interner, const char *text)
{
	return interned_table_find(&interner->table, &(struct interned){ text, strlen(text) });
}

const char *interner_keep(struct interner *interner, const char *text)
{
	return text ? interner_get(interner, interner_add_string(interner, text)) : NULL;
}

void interner_fini(struct interner *interner)
{
	interned_table_fini(&interner->table);
	arena_fini(&interner->arena);
}

bool interner_has_trimmed(const struct interner *interner, const char *string)
{
	if (interner_has_string(interner, string))
		return true;
	if (!*string || !(strchr(BLANKS, *string) || strchr(BLANKS, string[strlen(string) - 1])))
		return false;

	AUTO_FREE char *copy = xstrdup(string);

	return interner_has_string(interner, string_trim(copy));
}

#include "util/elf/symbol_aliases.h"

#include "util/base/text.h"
#include "util/elf/demangle.h"

/** A version that only old programs can bind to, as in cfree@GLIBC_2.2.5. */
static bool is_outdated(const struct raw_symbol *symbol)
{
	const char *version = strchr(symbol->name, '@');

	return symbol->is_outdated || (version && version[1] != '@');
}

static bool is_weak(const struct raw_symbol *symbol)
{
	return !(symbol->merit & MERIT_NOT_WEAK);
}

static bool is_exported(const struct raw_symbol *symbol)
{
	return (symbol->merit & MERIT_GLOBAL) || is_weak(symbol);
}

/** Underscores count before weakness does, since libc's write is a weak alias of __write. */
static bool is_better(const struct raw_symbol *symbol, const char *name,
		      const struct raw_symbol *rival, const char *rival_name)
{
	int order = COMPARE(symbol->merit & MERIT_TYPED, rival->merit & MERIT_TYPED)
		?: COMPARE(is_exported(symbol), is_exported(rival))
		?: COMPARE(is_outdated(rival), is_outdated(symbol))
		?: COMPARE(strspn(rival_name, "_"), strspn(name, "_"))
		?: COMPARE(is_weak(rival), is_weak(symbol))
		?: COMPARE(strlen(name), strlen(rival_name));

	return order ? order > 0
		     : starts_with(rival_name, "SyS") || starts_with(rival_name, "compat_SyS");
}

const struct raw_symbol *symbol_aliases_choose(const struct raw_symbol *aliases, size_t count,
					       bool demangles)
{
	const struct raw_symbol *best = aliases;
	AUTO_FREE char *best_name = NULL;

	for (size_t i = 0; count > 1 && i < count; i++) {
		char *name =
			(demangles ? demangle(aliases[i].name) : NULL) ?: xstrdup(aliases[i].name);

		if (i && !is_better(&aliases[i], name, best, best_name)) {
			free(name);
			continue;
		}
		free(best_name);
		best_name = name;
		best = &aliases[i];
	}
	return best;
}

/** Whether @name holds @other, less its version or a suffix such as .localalias. */
static bool holds_name(const char *name, const char *other)
{
	return memmem(name, strlen(name), other, strcspn(other, "@."));
}

/** In C an alias that was made on purpose is weak, reserved, or named after the original. */
static bool may_be_own_function(const struct raw_symbol *symbol, const struct raw_symbol *other)
{
	return !is_weak(symbol) && *symbol->name != '_' && !holds_name(symbol->name, other->name);
}

static char *demangle_unversioned(const char *name)
{
	AUTO_FREE char *plain = xstrndup(name, strcspn(name, "@"));

	return demangle(plain);
}

bool symbol_aliases_are_folded(const struct raw_symbol *aliases, size_t count,
			       const struct raw_symbol *chosen, bool linker_folds)
{
	if (count == 1 || chosen->is_object || chosen->is_unsized || chosen->is_indirect)
		return false;

	AUTO_FREE char *name = demangle_unversioned(chosen->name);

	for (const struct raw_symbol *alias = aliases; alias < aliases + count; alias++) {
		if (alias == chosen || !(alias->merit & MERIT_TYPED) || is_outdated(alias) ||
		    alias->is_indirect)
			continue;

		AUTO_FREE char *other = demangle_unversioned(alias->name);

		// Compilers fold too, where nothing outside can compare the addresses.
		if (name && other ? strcmp(name, other) != 0
				  : (linker_folds || (chosen->is_private && alias->is_private)) &&
					    (name || may_be_own_function(chosen, alias)) &&
					    (other || may_be_own_function(alias, chosen)))
			return true;
	}
	return false;
}

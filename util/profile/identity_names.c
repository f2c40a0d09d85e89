/** The names of one function, whatever else its profile holds. */
#include "util/elf/demangle.h"
#include "util/profile/identity.h"

#define CLONE_MARK " [clone "
#define FOLDED_MARK " [folded]"
#define HEX_DIGITS "0123456789abcdef"

enum {
	RUST_HASH_DIGITS = 16
};

/** Of the name before any @plt or version. */
static char *signature_of(const char *linkage)
{
	AUTO_FREE char *mangled = xstrndup(linkage, strcspn(linkage, "@"));

	return demangle_signature(mangled);
}

char *name_with_parameters(const char *name, const char *linkage)
{
	AUTO_FREE char *signature = signature_of(linkage);
	char *clone = signature ? strstr(signature, CLONE_MARK) : NULL;

	if (clone)
		*clone = '\0';
	return signature ? xasprintf("%s%s%s", signature, strchrnul(linkage, '@'),
				     ends_with(name, FOLDED_MARK) ? FOLDED_MARK : "")
			 : NULL;
}

char *name_with_clone(const char *name, const char *linkage)
{
	AUTO_FREE char *signature = strchr(linkage, '.') ? signature_of(linkage) : NULL;
	const char *clone = signature ? strstr(signature, CLONE_MARK) : NULL;

	return clone ? xasprintf("%s%s", name, clone) : NULL;
}

char *name_with_variant(const char *name, const char *linkage)
{
	const char *variant = demangle_variant(linkage);

	return variant ? xasprintf("%s [%s]", name, variant) : NULL;
}

/** In Rust's older mangling, nothing else tells the instances of a generic function apart. */
char *name_with_hash(const char *name, const char *linkage)
{
	for (const char *at = linkage; starts_with(linkage, "_ZN") && (at = strstr(at, "17h"));) {
		at += strlen("17h");
		if (strspn(at, HEX_DIGITS) == RUST_HASH_DIGITS && at[RUST_HASH_DIGITS] == 'E')
			return xasprintf("%s::h%.*s", name, RUST_HASH_DIGITS, at);
	}
	return NULL;
}

char *name_with_unit(const char *name, const char *unit, unsigned depth)
{
	if (!unit)
		return NULL;

	const char *tail = unit + strlen(unit);

	while (tail > unit && (tail[-1] != '/' || --depth))
		tail--;
	return xasprintf("%s (%s)", name, tail);
}

struct function_names identity_names(const struct profile *profile, const struct function *function)
{
	return (struct function_names){ function->name, profile_bare_name(profile, function->name),
					function->linkage, function->unit };
}

struct function_names identity_inlined_names(const struct profile *profile,
					     const struct source_line *line)
{
	return (struct function_names){ line->function, profile_bare_name(profile, line->function),
					line->linkage, line->unit };
}

bool identity_is_called(struct function_names names,
			bool (*accepts)(const void *context, const char *name), const void *context)
{
	if (!names.name)
		return false;

	const char *linkage = names.linkage ?: names.name;

	if (accepts(context, names.name) || accepts(context, linkage))
		return true;

	const char *bare = names.bare ?: names.name;
	AUTO_FREE char *unfolded = xstrndup(
		bare, strlen(bare) - (ends_with(bare, FOLDED_MARK) ? strlen(FOLDED_MARK) : 0));
	AUTO_FREE char *signature = name_with_parameters(unfolded, linkage);
	const char *heads[] = { bare, unfolded, signature };

	for (size_t i = 0; i < ARRAY_LEN(heads) && heads[i]; i++) {
		AUTO_FREE char *clone = name_with_clone(heads[i], linkage);
		AUTO_FREE char *local = name_with_unit(clone ?: heads[i], names.unit, 1);
		AUTO_FREE char *instance =
			name_with_variant(heads[i], linkage) ?: name_with_hash(heads[i], linkage);
		const char *forms[] = { heads[i], clone, local, instance };

		for (size_t form = 0; form < ARRAY_LEN(forms); form++)
			if (forms[form] && accepts(context, forms[form]))
				return true;
	}
	return false;
}

static bool is_equal(const void *wanted, const char *name)
{
	return !strcmp(wanted, name);
}

bool identity_has_name(struct function_names names, const char *name)
{
	return identity_is_called(names, is_equal, name);
}

bool dso_is_jitted(const struct profile_dso *dso)
{
	return dso->kind == DSO_JIT || dso->kind == DSO_JITDUMP ||
	       starts_with(dso->name, "jitted-");
}

uint64_t identity_place(const struct profile *profile, const struct function *function)
{
	const struct profile_dso *dso = &profile->dsos.items[function->dso.n];

	if (function->twin)
		return function->twin;
	if (!function->start || dso_is_jitted(dso) || ends_with(function->name, "@plt"))
		return 0;
	// A kernel's starts move with each boot.
	return dso->kind == DSO_KERNEL ? function->size : function->start;
}

void add_method_name(struct text *text, const char *name)
{
	static const char *const v8_kinds[] = { "JS:", "LazyCompile:", "Function:", "Script:",
						"Eval:" };
	static const char *const dotnet_tiers[] = {
		"[PreJIT]",	      "[QuickJitted]",
		"[MinOptJitted]",     "[Optimized]",
		"[OptimizedTier1]",   "[OptimizedTier1OSR]",
		"[InstrumentedTier]", "[InstrumentedTierOptimized]"
	};
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_LEN(v8_kinds); i++) {
		if (!starts_with(name, v8_kinds[i]))
			continue;
		name += strlen(v8_kinds[i]);
		text_printf(text, "%s%s", v8_kinds[i], name + strspn(name, "~^+*'"));
		return;
	}
	for (size_t i = 0; length && name[length - 1] == ']' && i < ARRAY_LEN(dotnet_tiers); i++)
		if (ends_with(name, dotnet_tiers[i]))
			length -= strlen(dotnet_tiers[i]);
	text_add_bytes(text, name, length);
}

bool is_address_name(const char *name)
{
	const char *digits = starts_with(name, "fun_") ? name + strlen("fun_") : "";

	return strlen(digits) > 2 && !digits[strspn(digits, HEX_DIGITS)];
}

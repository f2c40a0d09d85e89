#include "util/compare/matching_names.h"

#include <ctype.h>

#include "util/elf/demangle.h"
#include "util/profile/identity.h"

enum {
	RUST_HASH_DIGITS = 16,
	MIN_HASH_DIGITS = 8,  // as in the libraries that Python wheels bundle
};

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"

// Each of the drop_ functions shortens the name in a text, and tells whether it did.

static size_t count_trailing(const struct text *name, const char *set)
{
	size_t count = 0;

	while (count < name->count && strchr(set, name->items[name->count - 1 - count]))
		count++;
	return count;
}

/** Never drops the whole name. */
static bool drop_suffix(struct text *name, const char *suffix)
{
	size_t length = strlen(suffix);

	if (name->count <= length ||
	    memcmp(name->items + name->count - length, suffix, length) != 0)
		return false;
	name->count -= length;
	return true;
}

/** Drops @lead and the @count characters after it, unless @count is 0. */
static bool drop_field(struct text *name, const char *lead, size_t count)
{
	struct text rest = { .items = name->items, .count = name->count - count };

	if (!count || !drop_suffix(&rest, lead))
		return false;
	name->count = rest.count;
	return true;
}

static bool drop_numbered_clone(struct text *name)
{
	static const char *const kinds[] = { ".isra.",	     ".constprop.",   ".part.",
					     ".cold.",	     ".llvm.",	      ".lto_priv.",
					     ".localalias.", ".specialized.", ".__uniq.",
					     ".__part.",     ".clone." };
	size_t digits = count_trailing(name, DIGITS);

	for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
		if (drop_field(name, kinds[i], digits))
			return true;
	return false;
}

static void drop_clones(struct text *name)
{
	size_t before_word = 0;

	for (;;) {
		size_t count = name->count;

		if (drop_numbered_clone(name))
			continue;
		if (!drop_suffix(name, ".cold") && !drop_suffix(name, ".localalias"))
			break;
		before_word = before_word ?: count;
	}
	// Where dots set off scopes, as in Go's main.(*cache).cold, a bare word is no suffix.
	if (before_word && name->items[0] != '_' && memchr(name->items, '.', name->count))
		name->count = before_word;
}

/** Demanglers write a clone as "f(int) [clone .cold]" or "f(int) (.cold)". */
static size_t length_before_clone_note(const char *name)
{
	const char *note = strstr(name, " [clone .") ?: strstr(name, " (.");

	return note && note != name && isalpha((uint8_t)strchr(note, '.')[1])
		       ? (size_t)(note - name)
		       : strlen(name);
}

/** Of f@@V_1 and f@V_1, but not f@plt. */
static void drop_symbol_version(struct text *name)
{
	size_t length = count_trailing(name, DIGITS "_.ABCDEFGHIJKLMNOPQRSTUVWXYZ"
						    "abcdefghijklmnopqrstuvwxyz");
	struct text rest = *name;

	if (drop_field(name, "@@", length) || !drop_field(&rest, "@", length))
		return;
	if (isupper((uint8_t)name->items[rest.count + 1]))
		name->count = rest.count;
}

static bool drop_rust_hash(struct text *name, const char *lead)
{
	return count_trailing(name, HEX_DIGITS) == RUST_HASH_DIGITS &&
	       drop_field(name, lead, RUST_HASH_DIGITS);
}

/** Adds @name without the hashes of its crates, as in std[1f2e3d4c5b6a7988]::rt. */
static void add_without_crate_hashes(struct text *plain, const char *name)
{
	for (const char *at = name; *at; at++) {
		size_t digits = *at == '[' && at != name ? strspn(at + 1, HEX_DIGITS) : 0;

		if (digits >= MIN_HASH_DIGITS && starts_with(at + 1 + digits, "]::"))
			at += digits + 1;
		else
			text_add_char(plain, *at);
	}
}

void add_plain_function_name(struct text *plain, const char *name)
{
	AUTO(text_fini) struct text stem = { 0 };

	add_method_name(&stem, name);
	stem.count = length_before_clone_note(text_string(&stem));

	bool is_stub = drop_suffix(&stem, "@plt");

	drop_symbol_version(&stem);
	drop_clones(&stem);
	if (!drop_rust_hash(&stem, "::h") && starts_with(name, "_ZN") && drop_suffix(&stem, "E")) {
		drop_rust_hash(&stem, "17h");
		text_add_char(&stem, 'E');
	}

	// Rust's newer mangling refers back by position, so its hashes cannot just be cut out.
	AUTO_FREE char *demangled = starts_with(name, "_R") ? demangle(text_string(&stem)) : NULL;

	add_without_crate_hashes(plain, demangled ?: text_string(&stem));
	text_add(plain, is_stub ? "@plt" : "");
}

/** Whether a number that follows @stem was counted out by a compiler. */
static bool precedes_count(struct text *stem, const char *name)
{
	static const char *const leads[] = {
		"#",
		"$_",
		"'lambda",
		"'unnamed",  // C++ and Rust
		".func",
		".gowrap",
		".deferwrap",
		"-range",  // Go
		"_omp_fn.",
		"omp_outlined.",
		"omp_outlined..",
		"_block_invoke_",
		"_block_invoke.",
		"$$Lambda$",
		"$anonfun$",
		"$lambda$",
		"$lambda-",
		"__lambda",
		"b__",
		"OUTLINED_FUNCTION_",
	};
	const char *text = text_string(stem);
	char last = stem->count ? vector_last(stem) : '\0';

	for (size_t i = 0; i < ARRAY_LEN(leads); i++)
		if (ends_with(text, leads[i]))
			return true;
	// Java's lambda$main$0 and App$1; V8's f.js:12:3; Go's func1.2 and C's nested f.0; OCaml's
	// f_12.
	return last == '$' || (last == ':' && strchr(name, ' ') && !ends_with(text, "::")) ||
	       (last == '.' && !strchr(name, '<')) ||
	       (last == '_' && isupper((uint8_t)*name) && strchr(name, '.') && !strchr(name, '('));
}

bool add_function_stem(struct text *stem, const char *name, uint64_t *position)
{
	bool is_numbered = is_address_name(name);

	if (is_numbered) {
		text_add(stem, "fun_");
		*position += strtoull(name + stem->count, NULL, 16);
		return true;
	}
	for (const char *at = name; *at;) {
		// The JVM names a hidden class by its address.
		bool is_address = starts_with(at, "0x") && at != name && strchr("/.", at[-1]);
		char *end;

		if (is_address || (isdigit((uint8_t)*at) && precedes_count(stem, name))) {
			uint64_t number = strtoull(at, &end, is_address ? 16 : 10);

			*position += is_address ? 0 : number;
			is_numbered = true;
			at = end;
			continue;
		}

		size_t length = strspn(at, DIGITS) ?: 1;

		text_add_bytes(stem, at, length);
		at += length;
	}
	// The first of these has no number.
	return is_numbered || strstr(name, "'lambda'") || strstr(name, "{{closure}}");
}

bool is_function_fragment(const char *name)
{
	return strstr(name, ".part.") || strstr(name, ".cold") || strstr(name, ".__part.");
}

bool is_external_linkage(const char *linkage)
{
	if (!starts_with(linkage, "_Z") || strstr(linkage, "_GLOBAL__N"))
		return false;

	const char *at = linkage + strlen("_Z");

	// An L stands before the name of a static function, after those of its namespaces.
	at += *at == 'N';
	while (isdigit((uint8_t)*at)) {
		char *name;
		size_t length = strtoul(at, &name, 10);

		at = name + strnlen(name, length);
	}
	return *at != 'L';
}

const char *library_suffix(const char *name)
{
	for (const char *at = name; (at = strstr(at, ".so")); at++)
		if (!at[3] || at[3] == '.')
			return at;
	return NULL;
}

/** A number counts if it has a dot or follows a dash: libsha1 and libsha2 are two libraries. */
static bool drop_version(struct text *name)
{
	size_t length = count_trailing(name, DIGITS ".");

	if (drop_field(name, "-", length))
		return true;
	if (!length || length == name->count ||
	    !memchr(name->items + name->count - length, '.', length))
		return false;
	name->count -= length;
	return true;
}

static bool drop_file_hash(struct text *name)
{
	size_t digits = count_trailing(name, HEX_DIGITS);

	return digits >= MIN_HASH_DIGITS && drop_field(name, "-", digits);
}

void add_plain_dso_name(struct text *plain, const char *name)
{
	AUTO(text_fini) struct text stem = { 0 };
	const char *suffix = library_suffix(name);
	const char *end = suffix ? strstr(name, ".cpython-") ?: suffix : name + strlen(name);

	text_add_bytes(&stem, name, end - name);
	drop_file_hash(&stem);
	drop_version(&stem);
	text_add_bytes(plain, stem.items, stem.count);
	text_add(plain, suffix ? ".so" : "");
}

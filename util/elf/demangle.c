#include "util/elf/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "util/base/text.h"
#include "util/system/cpu_limit.h"

enum {
	MAX_NAME_SIZE = 1 << 16,
	MAX_DEMANGLING_MS = 20,	 // real names take microseconds
	MAX_CXX_NAME_SIZE = 1 << 14,
	MAX_SAVED_TEMPLATES = 1 << 15,
	MAX_D_NAME_SIZE = 1 << 13,  // its demangler can recurse once for each byte
	MAX_D_EXPANSION = 1 << 22,
};

typedef int demangler(const char *mangled, int options, demangle_callbackref add, void *attempt);

struct attempt {
	demangler *run;
	const char *mangled;
	int options;
	bool succeeded;
	char *name;  // with room for MAX_NAME_SIZE
	size_t size;
	jmp_buf overflow;
};

// Back references let a short name stand for an exponentially long one. libiberty cannot be told
// to stop, but these demanglers keep their state on the stack, so it is safe to jump out of them.
static void attempt_add(const char *piece, size_t size, void *context)
{
	struct attempt *attempt = context;

	if (attempt->size + size > MAX_NAME_SIZE)
		longjmp(attempt->overflow, 1);
	if (size)
		memcpy(attempt->name + attempt->size, piece, size);
	attempt->size += size;
}

static void attempt_run(void *context)
{
	struct attempt *attempt = context;

	if (!setjmp(attempt->overflow))
		attempt->succeeded =
			attempt->run(attempt->mangled, attempt->options, attempt_add, attempt);
}

/** C++'s parameter packs and Rust's binders can keep a demangler busy while it prints nothing. */
static bool may_stall(const char *mangled)
{
	if (mangled[1] == 'R')
		return strstr(mangled, "FG") || strstr(mangled, "DG");
	return strstr(mangled, "Dp") || strstr(mangled, "sp") || strstr(mangled, "sZ");
}

static char *demangle_with(demangler *run, const char *mangled, int options, bool is_timed)
{
	char name[MAX_NAME_SIZE];
	struct attempt attempt = {
		.run = run, .mangled = mangled, .options = options, .name = name
	};

	if (is_timed)
		cpu_limit_run(MAX_DEMANGLING_MS, attempt_run, &attempt);
	else
		attempt_run(&attempt);
	return attempt.succeeded && attempt.size ? xstrndup(name, attempt.size) : NULL;
}

/**
 * libiberty keeps all on the stack: some hundred bytes for each of the name's, and a copy of the
 * templates for each reference to a template's parameter. Its own limit, of 1,024 bytes, is too
 * low.
 */
static bool fits_the_stack(const char *mangled)
{
	size_t size = 0, templates = 0, references = 0;

	for (const char *at = mangled; *at && size <= MAX_CXX_NAME_SIZE; at++, size++) {
		templates += *at == 'I';
		references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
	}
	return size <= MAX_CXX_NAME_SIZE && templates * references <= MAX_SAVED_TEMPLATES;
}

static char *demangle_cxx(const char *mangled, int options)
{
	bool is_long = strlen(mangled) > DEMANGLE_RECURSION_LIMIT / 2;

	if (is_long && !fits_the_stack(mangled))
		return NULL;
	return demangle_with(cplus_demangle_v3_callback, mangled,
			     options | (is_long ? DMGL_NO_RECURSE_LIMIT : 0),
			     is_long || may_stall(mangled));
}

/** How far back the reference at @at points, as in Qe or QBa; 0 if it is none. */
static size_t d_reference_distance(const char *at)
{
	size_t distance = 0;

	if (*at != 'Q')
		return 0;
	for (at++; isupper((uint8_t)*at) && distance < MAX_D_NAME_SIZE; at++)
		distance = 26 * distance + (*at - 'A');
	return islower((uint8_t)*at) ? 26 * distance + (*at - 'a') : 0;
}

/**
 * D's demangler allocates, so it cannot be abandoned, and its work is bounded beforehand: a
 * reference to a type stands for no more than all that lies between the two.
 */
static bool is_modest_d_name(const char *mangled)
{
	size_t size = strlen(mangled);

	if (size > MAX_D_NAME_SIZE)
		return false;

	AUTO_FREE size_t *expanded = xcalloc(size + 1, sizeof(*expanded));  // up to each byte

	for (size_t i = 0; i < size; i++) {
		size_t start = i - min_u64(d_reference_distance(mangled + i), i);
		bool is_identifier = isdigit((uint8_t)mangled[start]);

		expanded[i + 1] =
			expanded[i] + 1 + (is_identifier ? 0 : expanded[i] - expanded[start]);
		if (expanded[i + 1] > MAX_D_EXPANSION)
			return false;
	}
	return true;
}

static char *demangle_d(const char *mangled)
{
	char *name = is_modest_d_name(mangled) ? dlang_demangle(mangled, DMGL_NO_OPTS) : NULL;
	char *at = name ? strrchr(name, ')') : NULL;

	// libiberty always adds the parameters. A bracket that a dot follows is part of the scope.
	if (!at || strchr(at, '.'))
		return name;
	for (int depth = 1; depth && at != name;) {
		at--;
		depth += (*at == ')') - (*at == '(');
	}
	if (at != name)
		*at = '\0';
	return name;
}

static char *demangle_ocaml(const char *mangled)
{
	struct text name = { 0 };

	for (const char *at = mangled + strlen("caml"); *at;) {
		if (starts_with(at, "__")) {
			text_add_char(&name, '.');
			at += 2;
		} else if (*at == '$' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
			text_add_char(&name, (char)strtol((char[]){ at[1], at[2], 0 }, NULL, 16));
			at += 3;
		} else {
			text_add_char(&name, *at++);
		}
	}
	return text_release(&name);
}

/** Adds the Java type at *@at, and steps over it. False if there is none. */
static bool add_java_type(struct text *name, const char **at)
{
	static const char codes[] = "BCDFIJSZ";
	static const char *const primitives[] = { "byte", "char", "double", "float",
						  "int",  "long", "short",  "boolean" };
	size_t dimensions = strspn(*at, "[");
	const char *type = *at + dimensions, *code = *type ? strchr(codes, *type) : NULL;
	const char *last = code ? type : *type == 'L' ? strchr(type, ';') : NULL;

	if (!last)
		return false;
	if (code)
		text_add(name, primitives[code - codes]);
	while (++type < last)
		text_add_char(name, (char)(*type == '/' ? '.' : *type));
	while (dimensions--)
		text_add(name, "[]");
	*at = last + 1;
	return true;
}

/** "Lpackage/Class;method(I[B)V" is package.Class.method(int, byte[]). */
static char *demangle_java(const char *at)
{
	AUTO(text_fini) struct text name = { 0 };
	const char *parameters = add_java_type(&name, &at) ? strchr(at, '(') : NULL;

	if (!parameters)
		return NULL;
	parameters++;
	text_add_char(&name, '.');
	text_add_bytes(&name, at, parameters - at);
	for (at = parameters; *at != ')';) {
		if (at != parameters)
			text_add(&name, ", ");
		if (!add_java_type(&name, &at))
			return NULL;
	}
	text_add_char(&name, ')');
	return text_release(&name);
}

char *demangle(const char *mangled)
{
	if (mangled[0] == 'L')
		return demangle_java(mangled);
	if (starts_with(mangled, "caml") && isupper((uint8_t)mangled[4]))
		return demangle_ocaml(mangled);
	if (starts_with(mangled, "_D"))
		return demangle_d(mangled);
	if (mangled[0] != '_')
		return NULL;

	// Rust goes first, since its legacy names are also well-formed C++.
	return demangle_with(rust_demangle_callback, mangled, DMGL_NO_OPTS,
			     mangled[1] == 'R' && may_stall(mangled))
		       ?: demangle_cxx(mangled, DMGL_NO_OPTS);
}

char *demangle_signature(const char *mangled)
{
	if (starts_with(mangled, "_D"))
		return is_modest_d_name(mangled) ? dlang_demangle(mangled, DMGL_NO_OPTS) : NULL;
	if (!starts_with(mangled, "_Z"))
		return NULL;

	AUTO_FREE char *rust = demangle_with(rust_demangle_callback, mangled, DMGL_NO_OPTS, false);

	return rust ? NULL : demangle_cxx(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
}

const char *demangle_variant(const char *mangled)
{
	// These two keep their whole parse on the stack.
	if (strlen(mangled) > DEMANGLE_RECURSION_LIMIT)
		return NULL;

	enum gnu_v3_dtor_kinds destructor = is_gnu_v3_mangled_dtor(mangled);

	if (destructor == gnu_v3_deleting_dtor)
		return "deleting";
	if (destructor == gnu_v3_base_object_dtor ||
	    is_gnu_v3_mangled_ctor(mangled) == gnu_v3_base_object_ctor)
		return "base";
	return NULL;
}

// libiberty allocates with xmalloc(), which it takes from util/base, and with this. Left to find it
// in its own archive, it would bring along a second xmalloc().
void *xrealloc(void *old, size_t size)
{
	return xreallocarray(old, size, 1);
}

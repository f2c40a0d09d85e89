#include "util/symbols/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "util/base/text.h"

enum {
	MAX_NAME_SIZE = 1 << 16
};

struct sink {
	struct text text;
	jmp_buf overflow;
};

typedef int demangler(const char *mangled, int options, demangle_callbackref add, void *sink);

// Back references let a short name stand for an exponentially long one. libiberty cannot be told
// to stop, but these demanglers keep their state on the stack, so it is safe to jump out of them.
static void sink_add(const char *piece, size_t size, void *context)
{
	struct sink *sink = context;

	if (sink->text.count + size > MAX_NAME_SIZE)
		longjmp(sink->overflow, 1);
	text_add_bytes(&sink->text, piece, size);
}

static bool sink_fill(struct sink *sink, demangler *run, const char *mangled)
{
	if (setjmp(sink->overflow))
		return false;
	return run(mangled, DMGL_NO_OPTS, sink_add, sink);
}

static char *demangle_with(demangler *run, const char *mangled)
{
	struct sink sink = { 0 };

	if (sink_fill(&sink, run, mangled))
		return text_release(&sink.text);
	text_fini(&sink.text);
	return NULL;
}

static char *demangle_d(const char *mangled)
{
	char *name = dlang_demangle(mangled, DMGL_NO_OPTS);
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
	char *name = demangle_with(rust_demangle_callback, mangled);

	return name ? name : demangle_with(cplus_demangle_v3_callback, mangled);
}

// libiberty allocates with xmalloc(), which it takes from util/base, and with this. Left to find it
// in its own archive, it would bring along a second xmalloc().
void *xrealloc(void *old, size_t size)
{
	return xreallocarray(old, size, 1);
}

#include "util/dwarf/qualified_name.h"

#include <dwarf.h>

#include "util/elf/demangle.h"

// Damaged DWARF may hold cycles.
enum {
	MAX_REFERENCES = 16,
	MAX_SCOPES = 32,
};

Dwarf_Die qualified_name_declaration(Dwarf_Die *function)
{
	Dwarf_Die die = *function;

	for (int i = 0; i < MAX_REFERENCES && die_follow(&die); i++)
		continue;
	return die;
}

/** DIEs have no link to their parent, but children lie between a DIE and its sibling. */
static bool find_parent(Dwarf_Die *die, Dwarf_Die *parent)
{
	Dwarf_Die child, next;

	if (!dwarf_diecu(die, parent, NULL, NULL))
		return false;
	while (!dwarf_child(parent, &child)) {
		while (!dwarf_siblingof(&child, &next) && next.addr <= die->addr)
			child = next;
		if (child.addr >= die->addr)
			return child.addr == die->addr;
		*parent = child;
	}
	return false;
}

static bool is_class(int tag)
{
	return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/** The namespace, class or function around @die. */
static bool find_scope(Dwarf_Die *die, Dwarf_Die *scope)
{
	Dwarf_Die inner = *die;

	for (int i = 0; i < MAX_SCOPES && find_parent(&inner, scope); i++) {
		int tag = dwarf_tag(scope);

		if (tag != DW_TAG_lexical_block)
			return tag == DW_TAG_namespace || is_class(tag) ||
			       (tag == DW_TAG_subprogram && is_class(dwarf_tag(die)));
		inner = *scope;
	}
	return false;
}

static const char *bare_name(Dwarf_Die *die, const char *member)
{
	const char *name = die_string(die, DW_AT_name);

	if (name && !starts_with(name, "<lambda"))
		return name;
	if (dwarf_tag(die) == DW_TAG_namespace)
		return "(anonymous namespace)";
	// Its number is not recorded, and its line would set it apart from itself in the next
	// build.
	return starts_with(member, "operator()") ? "{lambda}" : "{unnamed type}";
}

void qualified_name_add(struct text *text, Dwarf_Die *declaration)
{
	const char *names[MAX_SCOPES] = { bare_name(declaration, "") };
	AUTO_FREE char *outermost = NULL;
	Dwarf_Die die = *declaration, scope;
	size_t count = 1;

	while (count < MAX_SCOPES && !outermost && find_scope(&die, &scope)) {
		// A public function without a mangled name is extern "C", wherever it stands.
		if (dwarf_tag(&scope) == DW_TAG_namespace && dwarf_hasattr(&die, DW_AT_external) &&
		    !strchr(names[count - 1], '<'))
			break;
		die = qualified_name_declaration(&scope);

		const char *mangled = die_string(&die, DW_AT_linkage_name);

		outermost =
			mangled && dwarf_tag(&die) == DW_TAG_subprogram ? demangle(mangled) : NULL;
		names[count] = outermost ?: bare_name(&die, names[count - 1]);
		count++;
	}
	while (count--)
		text_printf(text, "%s%s", names[count], count ? "::" : "");
}

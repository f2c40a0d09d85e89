#include "util/dwarf/function_names.h"

#include <dwarf.h>

#include "util/base/arena.h"
#include "util/base/radix_sort.h"
#include "util/elf/demangle.h"
#include "util/system/parallel.h"

#define NONE UINT32_MAX

enum {
	// Damaged DWARF may hold cycles.
	MAX_REFERENCES = 16,
	MAX_SCOPES = 32,
	NAMES_PER_TASK = 256,
};

/** What one DIE says of names. */
struct entity {
	struct debug_place place;
	const char *name, *linkage, *shown;
	char *demangled;
	uint32_t origin, scope;	 // other entities, or NONE
	uint32_t start_line;
	uint16_t tag;  // 0 until it is read
	bool is_external, has_linkage;
	bool has_scopes;  // by its language
	bool was_wanted, was_wanted_with_scope;
};

static uint64_t entity_hash(const struct entity *entity)
{
	return hash_pair(entity->place.offset, (uintptr_t)entity->place.debug);
}

static bool entity_equal(const struct entity *a, const struct entity *b)
{
	return a->place.offset == b->place.offset && a->place.debug == b->place.debug;
}

DEFINE_TABLE(entity_table, struct entity, entity_hash, entity_equal);

/** A DIE or a string that an entity waits for. */
struct need {
	struct debug_place place;  // first, for radix_sort()
	uint32_t entity;
	bool is_linkage;
};

DEFINE_VECTOR(needs, struct need);

struct other_unit {
	struct debug_unit unit;
	struct text buffer;
};

struct function_names {
	bool demangles;
	struct entity_table entities;
	struct needs dies, strings;
	struct u32_vector mangled;
	struct u64_map unit_positions;	// by the hash of a place, counting from 1
	VECTOR(struct other_unit *) units;
	struct arena arena;
};

struct function_names *function_names_new(bool demangles)
{
	struct function_names *names = xcalloc(1, sizeof(*names));

	names->demangles = demangles;
	return names;
}

static void drop_units(struct function_names *names)
{
	vector_each(other, &names->units) {
		debug_unit_fini(&(*other)->unit);
		text_fini(&(*other)->buffer);
		free(*other);
	}
	vector_fini(&names->units);
	u64_map_fini(&names->unit_positions);
}

void function_names_free(struct function_names *names)
{
	if (!names)
		return;
	drop_units(names);
	vector_each(entity, &names->entities)
		free(entity->demangled);
	entity_table_fini(&names->entities);
	vector_fini(&names->dies);
	vector_fini(&names->strings);
	vector_fini(&names->mangled);
	arena_fini(&names->arena);
	free(names);
}

/** Only a function without a mangled name needs its scope, and the search for that is slow. */
static uint32_t want(struct function_names *names, struct debug_place place, bool with_scope)
{
	if (!place.debug)
		return NONE;

	uint32_t number = entity_table_intern(
		&names->entities,
		&(struct entity){ .place = place, .origin = NONE, .scope = NONE });
	struct entity *entity = &names->entities.items[number];

	if (!entity->was_wanted || (with_scope && !entity->was_wanted_with_scope))
		vector_push(&names->dies, (struct need){ place, number, false });
	entity->was_wanted = true;
	entity->was_wanted_with_scope |= with_scope;
	return number;
}

static const char *read_string(struct function_names *names, const struct die *die, unsigned name,
			       uint32_t number)
{
	struct need need = { .entity = number, .is_linkage = name != DW_AT_name };
	const char *string = die_string_or_place(die, name, &need.place);

	if (need.place.debug)
		vector_push(&names->strings, need);
	return string ? arena_strdup(&names->arena, string) : NULL;
}

static bool has_scopes(const struct debug_unit *unit)
{
	uint64_t language = die_number(&unit->root, DW_AT_language, 0);

	return language != DW_LANG_C89 && language != DW_LANG_C99 && language != DW_LANG_C11 &&
	       language != DW_LANG_Go;
}

static bool is_class(unsigned tag)
{
	return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/** The namespace, class or function around @die. */
static struct debug_place find_scope(const struct die *die)
{
	struct die inner = *die, scope;

	for (int i = 0; i < MAX_SCOPES && die_parent(&inner, &scope); i++) {
		unsigned tag = scope.kind.tag;

		if (tag == DW_TAG_namespace || is_class(tag) ||
		    (tag == DW_TAG_subprogram && is_class(die->kind.tag)))
			return die_place(&scope);
		if (tag != DW_TAG_lexical_block)
			break;
		inner = scope;
	}
	return (struct debug_place){ 0 };
}

static void read_entity(struct function_names *names, const struct die *die, uint32_t number)
{
	struct entity *entity = &names->entities.items[number];

	if (!entity->tag) {
		unsigned linkage = die_has(die, DW_AT_linkage_name) ? DW_AT_linkage_name
								    : DW_AT_MIPS_linkage_name;

		entity->tag = die->kind.tag;
		entity->is_external = die_has(die, DW_AT_external);
		entity->start_line = (uint32_t)die_number(die, DW_AT_decl_line, 0);
		entity->has_linkage = die_has(die, linkage);
		entity->name = read_string(names, die, DW_AT_name, number);
		entity->linkage = read_string(names, die, linkage, number);
		if (entity->has_linkage && names->demangles)
			vector_push(&names->mangled, number);
	}

	bool with_scope = entity->was_wanted_with_scope &&
			  !(entity->has_linkage && entity->tag == DW_TAG_subprogram);
	uint32_t origin = want(names, die_origin(die), with_scope), scope = NONE;
	bool is_scoped = with_scope && origin == NONE && has_scopes(die->unit);

	if (is_scoped)
		scope = want(names, find_scope(die), true);
	entity = &names->entities.items[number];
	entity->origin = origin;
	entity->scope = scope;
	entity->has_scopes = is_scoped;
}

/** Reads the DIEs that have been wanted since there were @first, if they are in @unit. */
static void read_within(struct function_names *names, struct debug_unit *unit, size_t first)
{
	size_t kept = first;
	struct die die;

	for (size_t i = first; i < names->dies.count; i++) {
		struct need need = names->dies.items[i];

		if (die_read_place(unit, need.place, &die))
			read_entity(names, &die, need.entity);
		else
			names->dies.items[kept++] = need;
	}
	names->dies.count = kept;
}

uint32_t function_names_note(struct function_names *names, const struct die *function)
{
	size_t first = names->dies.count;
	// An inlined call has no name of its own, and many share an origin.
	bool is_bare = function->kind.tag == DW_TAG_inlined_subroutine &&
		       !die_has(function, DW_AT_name) && die_origin(function).debug;
	uint32_t number =
		want(names, is_bare ? die_origin(function) : die_place(function), names->demangles);

	read_within(names, function->unit, first);
	return number;
}

static struct debug_unit *unit_of(struct function_names *names, struct debug_place place,
				  bool keeps_units)
{
	uint64_t start, end;

	if (!debug_file_find_unit(place.debug, place.offset, &start, &end))
		return NULL;

	uint64_t key = hash_pair((uintptr_t)place.debug, start);
	uint64_t position = u64_map_get(&names->unit_positions, key, 0);

	if (!position) {
		struct other_unit *other = xcalloc(1, sizeof(*other));

		if (!keeps_units)
			drop_units(names);
		debug_unit_open(&other->unit, place.debug, start, &other->buffer);
		vector_push(&names->units, other);
		position = *u64_map_at(&names->unit_positions, key) = names->units.count;
	}
	return &names->units.items[position - 1]->unit;
}

static int compare_needs(const void *left, const void *right, UNUSED void *context)
{
	const struct need *a = left, *b = right;

	return COMPARE((uintptr_t)a->place.debug, (uintptr_t)b->place.debug)
		       ?: COMPARE(a->place.offset, b->place.offset);
}

static void read_other_units(struct function_names *names, bool keeps_units)
{
	while (names->dies.count) {
		AUTO_VECTOR struct needs sweep = names->dies;

		names->dies = (struct needs){ 0 };
		vector_sort(&sweep, compare_needs, NULL);
		vector_each(need, &sweep) {
			struct debug_unit *unit = unit_of(names, need->place, keeps_units);
			size_t first = names->dies.count;
			struct die die;

			if (!unit || !die_read_place(unit, need->place, &die))
				continue;
			read_entity(names, &die, need->entity);
			read_within(names, unit, first);
		}
	}
	if (!keeps_units)
		drop_units(names);
}

static void read_strings(struct function_names *names)
{
	vector_radix_sort(&names->strings);
	vector_each(need, &names->strings) {
		struct entity *entity = &names->entities.items[need->entity];

		*(need->is_linkage ? &entity->linkage : &entity->name) = dwarf_sections_string(
			&need->place.debug->sections, DEBUG_STR, need->place.offset);
	}
	names->strings.count = 0;
}

static void demangle_some(void *context, UNUSED unsigned worker, size_t task)
{
	struct function_names *names = context;
	size_t end = min_u64((task + 1) * NAMES_PER_TASK, names->mangled.count);

	for (size_t i = task * NAMES_PER_TASK; i < end; i++) {
		struct entity *entity = &names->entities.items[names->mangled.items[i]];

		entity->demangled = entity->linkage ? demangle(entity->linkage) : NULL;
	}
}

void function_names_complete(struct function_names *names, bool keeps_units, unsigned jobs)
{
	read_other_units(names, keeps_units);
	read_strings(names);
	parallel_for(jobs, (names->mangled.count + NAMES_PER_TASK - 1) / NAMES_PER_TASK,
		     demangle_some, names);
	names->mangled.count = 0;
}

static struct entity *origin_of(const struct function_names *names, const struct entity *entity)
{
	struct entity *origin =
		entity->origin == NONE ? NULL : &names->entities.items[entity->origin];

	return origin && origin->tag ? origin : NULL;
}

/** The DIE that declares @entity, and so lies in its scope. */
static struct entity *declaration_of(const struct function_names *names, struct entity *entity)
{
	for (int i = 0; i < MAX_REFERENCES && origin_of(names, entity); i++)
		entity = origin_of(names, entity);
	return entity;
}

static const char *bare_name(const struct entity *entity, const char *member)
{
	if (entity->name && !starts_with(entity->name, "<lambda"))
		return entity->name;
	if (entity->tag == DW_TAG_namespace)
		return "(anonymous namespace)";
	// Its number is not recorded, and its line would set it apart from itself in the next
	// build.
	return starts_with(member, "operator()") ? "{lambda}" : "{unnamed type}";
}

/** The nearest of @entity and its origins that has a mangled name; or NULL. */
static const struct entity *mangled_of(const struct function_names *names,
				       const struct entity *entity)
{
	for (int i = 0; entity && i < MAX_REFERENCES; i++, entity = origin_of(names, entity))
		if (entity->linkage)
			return entity;
	return NULL;
}

/**
 * GCC gives no mangled name to a C++ function that is private to its file, such as a lambda or any
 * template of one. By their bare names, all of a program's `operator()` would be one function.
 */
static const char *qualified_name(struct function_names *names, const struct entity *entity)
{
	const char *parts[MAX_SCOPES] = { bare_name(entity, "") }, *outermost = NULL;
	AUTO(text_fini) struct text text = { 0 };
	size_t count = 1;

	while (count < MAX_SCOPES && !outermost && entity->scope != NONE) {
		struct entity *scope = &names->entities.items[entity->scope];

		// A public function without a mangled name is extern "C", wherever it stands.
		if (scope->tag == DW_TAG_namespace && entity->is_external &&
		    !strchr(parts[count - 1], '<'))
			break;
		entity = declaration_of(names, scope);

		const struct entity *mangled =
			entity->tag == DW_TAG_subprogram ? mangled_of(names, scope) : NULL;

		if (mangled)
			outermost = mangled->demangled ?: bare_name(entity, "");
		parts[count] = outermost ?: bare_name(entity, parts[count - 1]);
		count++;
	}
	while (count--)
		text_printf(&text, "%s%s", parts[count], count ? "::" : "");
	return arena_strdup(&names->arena, text_string(&text));
}

struct function_name function_names_get(struct function_names *names, uint32_t number)
{
	struct entity *function = &names->entities.items[number], *entity = function;
	const struct entity *mangled = mangled_of(names, function);
	struct function_name name = { 0 };

	for (int i = 0; entity && i < MAX_REFERENCES; i++, entity = origin_of(names, entity)) {
		name.shown = name.shown ?: entity->name;
		name.start_line = name.start_line ?: entity->start_line;
		name.is_external |= entity->is_external;
	}
	entity = declaration_of(names, function);
	if (mangled) {
		name.linkage = mangled->linkage;
		name.shown = mangled->demangled ?: mangled->linkage;
	} else if (name.shown && entity->has_scopes) {
		entity->shown = entity->shown ?: qualified_name(names, entity);
		name.shown = entity->shown;
	}
	return name;
}

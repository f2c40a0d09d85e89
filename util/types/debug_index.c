#include "util/types/debug_index.h"

#include <dwarf.h>

#include "util/base/leb128.h"
#include "util/base/text.h"
#include "util/dwarf/unit_index.h"

enum {
	MAX_ORIGINS = 8
};

#define AMBIGUOUS UINT64_MAX

struct indexed_unit {
	struct debug_unit whole, half;	// the second if the first is a skeleton
	struct debug_unit *dies;	// one of the two; or NULL if it is damaged
	struct range_map functions;	// to offsets in the unit
	bool has_types;
};

struct global {
	uint64_t address;
	struct debug_place place;
};

struct globals {
	VECTOR_FIELDS(struct global);
	size_t sorted_count;
};

struct definition {
	struct debug_place place;
	uint64_t size, line;  // in which two types of one name differ
};

struct debug_index {
	struct debug_file debug, shared;
	struct split_dwarf *split;
	struct unit_index addresses;
	VECTOR(struct indexed_unit *) units;
	struct u64_map unit_positions;	// by debug_place_key()
	bool is_complete;

	struct globals globals[2];	     // the second are thread-local
	struct u64_map scopes;		     // from the key of a DIE to the offset of its scope
	struct u64_map definition_of_name;   // from the hash of a qualified name
	struct u64_map name_of_declaration;  // from the key of a DIE to that hash
	VECTOR(struct definition) definitions;
};

struct scope {
	uint64_t offset;  // 0 unless it is a namespace or a type
	uint64_t name;	  // a hash, with those around it
};

struct debug_index *debug_index_new(const struct elf_file *debug, const struct elf_file *shared,
				    struct split_dwarf *split, unsigned jobs)
{
	struct debug_index *index = xcalloc(1, sizeof(*index));

	index->split = split;
	debug_file_init_whole(&index->debug, debug, jobs);
	if (shared) {
		debug_file_init_whole(&index->shared, shared, jobs);
		index->debug.shared = &index->shared;
	}
	unit_index_init(&index->addresses, &index->debug);
	return index;
}

void debug_index_free(struct debug_index *index)
{
	if (!index)
		return;
	vector_each(unit, &index->units) {
		debug_unit_fini(&(*unit)->whole);
		debug_unit_fini(&(*unit)->half);
		range_map_fini(&(*unit)->functions);
		free(*unit);
	}
	vector_fini(&index->units);
	vector_fini(&index->globals[0]);
	vector_fini(&index->globals[1]);
	vector_fini(&index->definitions);
	u64_map_fini(&index->unit_positions);
	u64_map_fini(&index->scopes);
	u64_map_fini(&index->definition_of_name);
	u64_map_fini(&index->name_of_declaration);
	unit_index_fini(&index->addresses);
	debug_file_fini(&index->debug);
	debug_file_fini(&index->shared);
	free(index);
}

/** Takes an operation that pushes an address; or leaves @expression as it is, and fails. */
static bool expression_take_address(const struct debug_unit *unit, struct cursor *expression,
				    uint64_t *address)
{
	struct cursor rest = *expression;

	switch (cursor_u8(&rest)) {
	case DW_OP_addr:
	case DW_OP_const8u:
		*address = cursor_u64(&rest);
		break;
	case DW_OP_addrx:
	case DW_OP_constx:
	case DW_OP_GNU_addr_index:
	case DW_OP_GNU_const_index:
		if (!attribute_address(unit,
				       (struct attribute){ .form = DW_FORM_addrx,
							   .value = leb128_read(&rest, false) },
				       address))
			return false;
		break;
	default:
		return false;
	}
	if (!rest.overrun)
		*expression = rest;
	return !rest.overrun;
}

static void note_variable(struct debug_index *index, const struct die *die)
{
	struct attribute location;
	uint64_t address;

	if (!die_attribute(die, DW_AT_location, &location) || !location.bytes)
		return;

	struct cursor rest = cursor_over(location.bytes, location.value, die->unit->bytes.swap);

	if (!expression_take_address(die->unit, &rest, &address))
		return;

	bool is_thread_local = cursor_left(&rest) == 1 && (*rest.at == DW_OP_form_tls_address ||
							   *rest.at == DW_OP_GNU_push_tls_address);

	// What the linker removed is at 0.
	if (is_thread_local || (address && !cursor_left(&rest)))
		vector_push(&index->globals[is_thread_local],
			    (struct global){ address, die_place(die) });
}

static void note_record(struct debug_index *index, const struct die *die, uint64_t name)
{
	struct definition definition = { die_place(die), die_number(die, DW_AT_byte_size, 0),
					 die_number(die, DW_AT_decl_line, 0) };

	if (die_has(die, DW_AT_declaration)) {
		*u64_map_at(&index->name_of_declaration, debug_place_key(definition.place)) = name;
		return;
	}

	uint64_t *position = u64_map_at(&index->definition_of_name, name);

	if (!*position) {
		vector_push(&index->definitions, definition);
		*position = index->definitions.count;
	} else if (*position != AMBIGUOUS &&
		   (index->definitions.items[*position - 1].size != definition.size ||
		    index->definitions.items[*position - 1].line != definition.line)) {
		*position = AMBIGUOUS;
	}
}

/** Returns the scope that @die makes for its children. */
static struct scope note_die(struct debug_index *index, const struct die *die, struct scope outer,
			     struct range_vector *functions)
{
	uint16_t tag = die->kind.tag;
	bool is_record = tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
			 tag == DW_TAG_union_type;

	if (tag == DW_TAG_subprogram)
		die_add_ranges(die, die->at - die->unit->bytes.at, functions);
	else if (tag == DW_TAG_variable)
		note_variable(index, die);
	if (!is_record && tag != DW_TAG_namespace && tag != DW_TAG_typedef &&
	    tag != DW_TAG_enumeration_type)
		return (struct scope){ .name = tag == DW_TAG_subprogram ? die_place(die).offset
									: outer.name };

	const char *name = die_string(die, DW_AT_name);
	struct scope scope = { die_place(die).offset,
			       hash_pair(outer.name, hash_string(name ?: "")) };

	if (outer.offset)
		*u64_map_at(&index->scopes, debug_place_key(die_place(die))) = outer.offset;
	if (is_record && name)
		note_record(index, die, scope.name);
	return scope;
}

static void walk(struct debug_index *index, struct indexed_unit *unit)
{
	AUTO_VECTOR VECTOR(struct scope) open = { 0 };
	struct range_vector functions = { 0 };
	struct die die = unit->dies->root;

	if (die.kind.has_children)
		vector_push(&open, (struct scope){ 0 });
	while (open.count && die_read(unit->dies, die_end(&die), &die)) {
		struct scope scope = note_die(index, &die, vector_last(&open), &functions);

		unit->has_types |=
			(die.kind.tag == DW_TAG_variable ||
			 die.kind.tag == DW_TAG_formal_parameter) &&
			(die_has(&die, DW_AT_type) || die_has(&die, DW_AT_abstract_origin));
		if (!die.kind.tag)
			open.count--;
		else if (die.kind.has_children)
			vector_push(&open, scope);
	}
	range_map_build(&unit->functions, &functions);
}

static uint64_t *position_of(struct debug_index *index, struct debug_file *debug, uint64_t start)
{
	return u64_map_at(&index->unit_positions,
			  debug_place_key((struct debug_place){ start, debug }));
}

static struct indexed_unit *unit_at(struct debug_index *index, struct debug_file *debug,
				    uint64_t start)
{
	uint64_t position = *position_of(index, debug, start);

	if (position)
		return index->units.items[position - 1];

	struct indexed_unit *unit = xcalloc(1, sizeof(*unit));

	vector_push(&index->units, unit);
	*position_of(index, debug, start) = index->units.count;
	if (!debug_unit_open(&unit->whole, debug, start, NULL))
		return unit;
	unit->dies = index->split && split_dwarf_open(index->split, &unit->whole, &unit->half)
			     ? &unit->half
			     : &unit->whole;
	*position_of(index, unit->dies->debug, unit->dies->offset) = index->units.count;
	walk(index, unit);
	return unit;
}

bool debug_index_read(struct debug_index *index, struct debug_place place, struct die *die)
{
	uint64_t start, end;

	if (!place.debug || !debug_file_find_unit(place.debug, place.offset, &start, &end))
		return false;

	struct debug_unit *unit = unit_at(index, place.debug, start)->dies;

	return unit && die_read_place(unit, place, die);
}

bool debug_index_function(struct debug_index *index, uint64_t address, struct die *die)
{
	uint64_t start = unit_index_find_listed(&index->addresses, address);

	if (start == NO_UNIT)
		start = unit_index_find_unlisted(&index->addresses, address);
	if (start == NO_UNIT)
		return false;

	struct indexed_unit *unit = unit_at(index, &index->debug, start);
	uint32_t offset = range_map_find(&unit->functions, address);

	return offset != RANGE_MAP_NONE && die_read(unit->dies, unit->dies->bytes.at + offset, die);
}

bool debug_index_has_types(struct debug_index *index, const struct die *die)
{
	return unit_at(index, die->unit->debug, die->unit->offset)->has_types;
}

bool debug_index_follow(struct debug_index *index, struct die *die, unsigned name)
{
	for (int i = 0; !die_has(die, name); i++)
		if (i == MAX_ORIGINS || !debug_index_read(index, die_origin(die), die))
			return false;
	return true;
}

bool debug_index_scope(struct debug_index *index, const struct die *die, struct die *scope)
{
	struct debug_place place = die_place(die);

	place.offset = u64_map_get(&index->scopes, debug_place_key(place), 0);
	return place.offset && die_read_place(die->unit, place, scope);
}

bool debug_index_complete(struct debug_index *index)
{
	if (index->is_complete)
		return false;
	index->is_complete = true;
	for (struct debug_file *debug = &index->debug; debug; debug = debug->shared)
		for (uint64_t start, end = 0; debug_file_find_unit(debug, end, &start, &end);)
			unit_at(index, debug, start);
	return true;
}

bool debug_index_define(struct debug_index *index, const struct die *declaration, struct die *die)
{
	uint64_t name = u64_map_get(&index->name_of_declaration,
				    debug_place_key(die_place(declaration)), 0);

	// Only all units together show that the name has one meaning.
	debug_index_complete(index);

	uint64_t position = u64_map_get(&index->definition_of_name, name, AMBIGUOUS);

	return position != AMBIGUOUS &&
	       debug_index_read(index, index->definitions.items[position - 1].place, die);
}

static int compare_globals(const void *left, const void *right, UNUSED void *context)
{
	const struct global *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(b->place.offset, a->place.offset);
}

bool debug_index_variable(struct debug_index *index, uint64_t address, bool is_thread_local,
			  struct die *die, uint64_t *start)
{
	struct globals *globals = &index->globals[is_thread_local];
	size_t low = 0, high = globals->count;

	if (globals->sorted_count < globals->count)
		vector_sort(globals, compare_globals, NULL);
	globals->sorted_count = globals->count;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (globals->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	*start = globals->items[low - 1].address;
	return debug_index_read(index, globals->items[low - 1].place, die);
}

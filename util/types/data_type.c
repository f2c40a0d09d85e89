#include "util/types/data_type.h"

#include <dwarf.h>
#include <inttypes.h>

#include "util/base/leb128.h"
#include "util/base/text.h"

#define MAX_TYPE_SIZE (UINT64_C(1) << 46)

enum {
	MAX_DIMENSIONS = 16
};

DEFINE_VECTOR(members, struct member);

void data_types_fini(struct data_types *types)
{
	u64_map_fini(&types->positions);
	vector_fini(&types->all);
	interner_fini(&types->names);
	arena_fini(&types->arena);
}

#define die_each_child(child, parent)                                                            \
	for (struct die child = *(parent);                                                       \
	     (parent)->kind.has_children &&                                                      \
	     die_read(child.unit, child.at == (parent)->at ? die_end(&child) : die_skip(&child), \
		      &child) &&                                                                 \
	     child.kind.tag;)

static bool is_qualifier(uint16_t tag)
{
	return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
	       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

static bool is_pointer(uint16_t tag)
{
	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

static void add_qualified(struct data_types *types, const struct die *die, unsigned depth,
			  struct text *text)
{
	struct die scope;

	if (depth < MAX_TYPE_DEPTH && debug_index_scope(types->index, die, &scope)) {
		add_qualified(types, &scope, depth + 1, text);
		text_add(text, "::");
	}
	if (die_has(die, DW_AT_name) || die->kind.tag == DW_TAG_namespace)
		text_add(text, die_string(die, DW_AT_name) ?: "(anonymous namespace)");
	else
		text_printf(text, "(anonymous:%" PRIu64 ")", die_number(die, DW_AT_decl_line, 0));
}

/** Whether @die is a typedef of something that has a name of its own, or can be given one. */
static bool is_alias(struct data_types *types, const struct die *die)
{
	struct die inner;

	return die->kind.tag == DW_TAG_typedef &&
	       debug_index_read(types->index, die_reference(die, DW_AT_type), &inner) &&
	       (die_has(&inner, DW_AT_name) || is_pointer(inner.kind.tag));
}

/** As perf spells it, in which a class has no keyword and an array no bound. */
static void add_name(struct data_types *types, struct debug_place place, bool keeps_aliases,
		     unsigned depth, struct text *text)
{
	struct die die;

	if (depth == MAX_TYPE_DEPTH || !debug_index_read(types->index, place, &die)) {
		text_add(text, "void");
		return;
	}

	uint16_t tag = die.kind.tag;
	bool is_passed = is_qualifier(tag) || (!keeps_aliases && is_alias(types, &die));

	if (is_passed || is_pointer(tag) || tag == DW_TAG_array_type) {
		add_name(types, die_reference(&die, DW_AT_type), keeps_aliases, depth + 1, text);
		text_add(text, is_passed		    ? ""
			       : tag == DW_TAG_array_type   ? "[]"
			       : tag == DW_TAG_pointer_type ? "*"
							    : "&");
	} else if (tag == DW_TAG_subroutine_type) {
		text_add(text, "(function_type)");
	} else {
		text_add(text, tag == DW_TAG_structure_type	? "struct "
			       : tag == DW_TAG_union_type	? "union "
			       : tag == DW_TAG_enumeration_type ? "enum "
								: "");
		add_qualified(types, &die, depth, text);
	}
}

static const char *name_of(struct data_types *types, struct debug_place place, bool keeps_aliases)
{
	AUTO(text_fini) struct text text = { 0 };

	add_name(types, place, keeps_aliases, 0, &text);
	return interner_keep(&types->names, text_string(&text));
}

static const struct data_type *type_at(struct data_types *types, struct debug_place place,
				       unsigned depth);

/** False for a virtual base, whose place only the running program knows. */
static bool read_offset(const struct die *die, uint64_t *offset)
{
	struct attribute location = { 0 };

	if (!die_attribute(die, DW_AT_data_member_location, &location))
		location = (struct attribute){ 0 };
	*offset = location.value;
	if (!location.bytes)
		return true;

	struct cursor bytes = cursor_over(location.bytes, location.value, false);
	bool is_plain = cursor_u8(&bytes) == DW_OP_plus_uconst;

	*offset = leb128_read(&bytes, false);
	return is_plain && !cursor_left(&bytes);
}

static void place_bits(const struct die *die, struct member *member)
{
	uint64_t bits = die_number(die, DW_AT_bit_size, 0);
	uint64_t first = 8 * member->offset + die_number(die, DW_AT_data_bit_offset, 0);

	// Before DWARF 4 it was counted from the top of a word.
	if (die_has(die, DW_AT_bit_offset))
		first += 8 * die_number(die, DW_AT_byte_size, member->size) -
			 die_number(die, DW_AT_bit_offset, 0) - bits;
	member->offset = first / 8;
	member->size = (first % 8 + bits + 7) / 8;
	member->is_bit_field = true;
}

static void add_members(struct data_types *types, const struct die *record, unsigned depth,
			struct members *members)
{
	die_each_child(die, record)
	{
		uint16_t tag = die.kind.tag;

		// Rust has the variants of an enum side by side, as in a union.
		if ((tag == DW_TAG_variant_part || tag == DW_TAG_variant) && depth < MAX_TYPE_DEPTH)
			add_members(types, &die, depth + 1, members);
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    die_has(&die, DW_AT_declaration))
			continue;

		struct debug_place place = die_reference(&die, DW_AT_type);
		struct member member = { .name = die_string(&die, DW_AT_name),
					 .type_name = name_of(types, place, true),
					 .type = type_at(types, place, depth + 1) };

		if (!member.type || !read_offset(&die, &member.offset))
			continue;
		member.size = member.type->size;
		if (die_has(&die, DW_AT_bit_size))
			place_bits(&die, &member);
		// An empty class shares its place with a real member.
		if (member.offset < MAX_TYPE_SIZE && member.size < MAX_TYPE_SIZE &&
		    (member.type->kind != TYPE_RECORD || member.type->member_count))
			vector_push(members, member);
	}
}

static int compare_members(const void *a, const void *b, UNUSED void *context)
{
	return COMPARE(((const struct member *)a)->offset, ((const struct member *)b)->offset);
}

static void read_record(struct data_types *types, const struct die *die, unsigned depth,
			struct data_type *type)
{
	AUTO_VECTOR struct members members = { 0 };

	add_members(types, die, depth, &members);
	vector_sort(&members, compare_members, NULL);
	vector_each(member, &members)
		type->depth = max_u64(type->depth, member->type->depth + 1);
	type->kind = TYPE_RECORD;
	type->member_count = members.count;
	if (members.count)
		type->members = arena_copy(&types->arena, members.items,
					   members.count * sizeof(struct member));
}

static const struct data_type *keep(struct data_types *types, struct data_type type)
{
	return type.size < MAX_TYPE_SIZE && type.depth < MAX_TYPE_DEPTH
		       ? arena_copy(&types->arena, &type, sizeof(type))
		       : NULL;
}

/** 0 if it is not a constant. */
static uint64_t element_count(const struct die *range)
{
	struct attribute bound;
	bool is_count = die_attribute(range, DW_AT_count, &bound);

	if ((!is_count && !die_attribute(range, DW_AT_upper_bound, &bound)) || bound.bytes ||
	    die_reference(range, is_count ? DW_AT_count : DW_AT_upper_bound).debug)
		return 0;
	return bound.value + !is_count;
}

static const struct data_type *read_array(struct data_types *types, const struct die *die,
					  unsigned depth)
{
	const struct data_type *type = type_at(types, die_reference(die, DW_AT_type), depth + 1);
	uint64_t counts[MAX_DIMENSIONS];
	size_t dimensions = 0;

	die_each_child(range, die) if (range.kind.tag == DW_TAG_subrange_type &&
				       dimensions < MAX_DIMENSIONS) counts[dimensions++] =
		element_count(&range);
	while (type && dimensions--) {
		AUTO_FREE char *name = xasprintf("%s[]", type->name);
		struct data_type array = { TYPE_ARRAY, interner_keep(&types->names, name),
					   .depth = type->depth + 1, .element = type };

		// The rows of an array may vary in length, and its elements are then as they were.
		if (!type->size && type->kind == TYPE_ARRAY)
			continue;
		if (!type->size ||
		    __builtin_mul_overflow(type->size, counts[dimensions], &array.size))
			return NULL;
		type = keep(types, array);
	}
	return type;
}

static const struct data_type *read_type(struct data_types *types, struct debug_place place,
					 unsigned depth)
{
	struct die die;

	if (!debug_index_read(types->index, place, &die))
		return NULL;

	uint16_t tag = die.kind.tag;
	struct debug_place inner = die_reference(&die, DW_AT_type);

	if (tag == DW_TAG_array_type)
		return read_array(types, &die, depth);
	if (is_qualifier(tag) || tag == DW_TAG_typedef) {
		const struct data_type *type = type_at(types, inner, depth + 1);

		if (!type || tag != DW_TAG_typedef || !type->is_anonymous)
			return type;

		struct data_type named = *type;

		named.name = name_of(types, place, true);
		named.is_anonymous = false;
		return keep(types, named);
	}
	if (die_has(&die, DW_AT_declaration))
		return debug_index_define(types->index, &die, &die)
			       ? type_at(types, die_place(&die), depth + 1)
			       : NULL;

	struct data_type type = { TYPE_SCALAR, name_of(types, place, false),
				  .size = die_number(&die, DW_AT_byte_size, 0),
				  .is_anonymous = !die_has(&die, DW_AT_name) && !is_pointer(tag) };

	if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type)
		read_record(types, &die, depth, &type);
	else if (is_pointer(tag))
		type = (struct data_type){ TYPE_POINTER, type.name, POINTER_SIZE, .target = inner };
	return type.size || type.member_count ? keep(types, type) : NULL;
}

/** A type that holds itself is missing while it is being read, which ends the circle. */
static const struct data_type *type_at(struct data_types *types, struct debug_place place,
				       unsigned depth)
{
	if (!place.debug || depth > 4 * MAX_TYPE_DEPTH)
		return NULL;

	uint64_t *known = u64_map_at(&types->positions, debug_place_key(place));
	size_t position = *known ? *known - 1 : types->all.count;

	if (!*known) {
		*known = position + 1;
		vector_push(&types->all, NULL);

		const struct data_type *type = read_type(types, place, depth);

		types->all.items[position] = type;
	}
	return types->all.items[position];
}

const struct data_type *data_type_of(struct data_types *types, struct die die)
{
	return debug_index_follow(types->index, &die, DW_AT_type)
		       ? type_at(types, die_reference(&die, DW_AT_type), 0)
		       : NULL;
}

const struct data_type *data_type_target(struct data_types *types, const struct data_type *pointer)
{
	return type_at(types, pointer->target, 0);
}

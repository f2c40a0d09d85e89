#include "util/types/spot.h"

enum {
	MAX_VISITS = 4096,  // unions of unions could take for ever
	MAX_NAMES = 4,	    // of the members that share a place
	NEAR_STEPS = 4,	    // what code adds to an index, as in a[i + 1], is less
};

uint64_t stride_join(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

static int64_t wrap(int64_t offset, uint64_t size)
{
	return (offset % (int64_t)size + (int64_t)size) % (int64_t)size;
}

static bool ends_open(const struct data_type *type)
{
	return type->member_count && !type->members[type->member_count - 1].size;
}

static bool member_has(const struct member *member, uint64_t offset)
{
	// Only an array without a bound has no size.
	return offset >= member->offset &&
	       (!member->size || offset - member->offset < member->size);
}

/** Whether the member at @position of @type has the byte at @offset, and not as padding. */
static bool member_uses(const struct data_type *type, size_t position, uint64_t offset,
			unsigned *visits)
{
	const struct member *member = &type->members[position];

	// An array of no length marks a place, unless it comes last.
	if (!member_has(member, offset) || (!member->size && position < type->member_count - 1))
		return false;
	for (size_t i = 0; i < member->type->member_count; i++)
		if (++*visits > MAX_VISITS ||
		    member_uses(member->type, i, offset - member->offset, visits))
			return true;
	return !member->type->member_count;
}

/** How many members use the byte at @spot. */
static size_t find_members(struct spot spot, const struct member **first)
{
	unsigned visits = 0;
	size_t count = 0;

	for (size_t i = 0; i < spot.type->member_count; i++)
		if (member_uses(spot.type, i, spot.offset, &visits) && !count++)
			*first = &spot.type->members[i];
	return count;
}

static bool has_array(const struct member *first, const struct member *end, unsigned *visits)
{
	for (const struct member *member = first; member < end; member++) {
		const struct data_type *type = member->type;

		if (++*visits > MAX_VISITS || type->kind == TYPE_ARRAY ||
		    (type->member_count &&
		     has_array(type->members, type->members + type->member_count, visits)))
			return true;
	}
	return false;
}

/**
 * Returns how far back the same spot in the first elements is, or -1. @is_followed says that
 * another array may lie after @type.
 */
static int64_t explain_stride(const struct data_type *type, uint64_t offset, uint64_t stride,
			      bool is_followed, unsigned *visits)
{
	if (++*visits > MAX_VISITS)
		return -1;
	if (type->kind == TYPE_ARRAY) {
		uint64_t size = type->element->size, within = offset % size;

		// If one step leaves it, this is more likely the next array, with an index from 1.
		if (type->size && (type->size > 2 * size || stride > size) &&
		    offset + max_u64(stride, size) >= type->size)
			return -1;
		// The code for next[c - 'a'] is that for an index far into this one.
		if (is_followed && offset / NEAR_STEPS >= max_u64(stride, size))
			return -1;
		if (stride % size == 0 || type->element->kind < TYPE_ARRAY)
			return (int64_t)(offset - within);

		int64_t back = explain_stride(type->element, within, stride_join(stride, size),
					      is_followed, visits);

		return back < 0 ? back : back + (int64_t)(offset - within);
	}
	for (size_t i = 0; i < type->member_count; i++) {
		const struct member *member = &type->members[i];
		const struct member *next = member, *end = type->members + type->member_count;

		if (!member_has(member, offset))
			continue;
		while (next < end && next->offset == member->offset)  // as in a union
			next++;

		int64_t back = explain_stride(member->type, offset - member->offset, stride,
					      is_followed || has_array(next, end, visits), visits);

		if (back >= 0)
			return back;
	}
	return -1;
}

bool spot_stays_within(struct spot spot)
{
	unsigned visits = 0;

	return explain_stride(spot.type, spot.offset, spot.stride, true, &visits) >= 0;
}

bool spot_settle(struct spot *spot)
{
	const struct data_type *type = spot->type;
	unsigned visits = 0;

	if (!type)
		return false;
	if (spot->or_further)
		return type->kind == TYPE_RECORD && !spot->stride && spot->offset >= 0 &&
		       (uint64_t)spot->offset + spot->or_further < type->size;
	for (; type->kind == TYPE_ARRAY; type = type->element)
		spot->offset = wrap(spot->offset, type->element->size);
	spot->type = type;
	if (type->kind != TYPE_RECORD) {
		*spot = (struct spot){ type, .offset = wrap(spot->offset, type->size) };
		return true;
	}
	if (!ends_open(type) && type->size && spot->stride && spot->stride % type->size == 0) {
		const struct member *last = NULL;

		// An array of one element at the end is the old way to leave a structure open.
		if (type->member_count)
			last = &type->members[type->member_count - 1];
		if (!last || last->type->kind != TYPE_ARRAY ||
		    last->size != last->type->element->size)
			*spot = (struct spot){ type, .offset = wrap(spot->offset, type->size) };
	}
	if (spot->offset < 0 || (!ends_open(type) && (uint64_t)spot->offset >= type->size))
		return false;
	if (!spot->stride)
		return true;

	int64_t back = explain_stride(type, spot->offset, spot->stride, false, &visits);

	spot->offset -= back;
	return back >= 0;
}

struct target_search {
	struct data_types *types;
	const struct data_type *found;
	bool is_open;
	unsigned visits;
};

static void find_targets(struct target_search *search, const struct data_type *type,
			 uint64_t offset)
{
	search->is_open |= ++search->visits > MAX_VISITS;
	if (search->is_open)
		return;
	if (type->kind == TYPE_ARRAY) {
		find_targets(search, type->element, offset % type->element->size);
	} else if (type->kind == TYPE_POINTER && !offset) {
		const struct data_type *target = data_type_target(search->types, type);

		search->is_open =
			!target || (search->found && !data_type_same(search->found, target));
		search->found = target;
	}
	for (size_t i = 0; i < type->member_count; i++)
		if (member_has(&type->members[i], offset))
			find_targets(search, type->members[i].type,
				     offset - type->members[i].offset);
}

const struct data_type *spot_target(struct data_types *types, struct spot spot)
{
	struct target_search search = { .types = types };

	find_targets(&search, spot.type, spot.offset);
	if (spot.or_further && search.found)
		find_targets(&search, spot.type, spot.offset + spot.or_further);
	return search.is_open ? NULL : search.found;
}

/** Moves into the one element or member that has the spot. Of several, *@member is the first. */
static bool descend(struct spot *spot, const struct member **member)
{
	*member = NULL;
	if (spot->type->kind == TYPE_ARRAY) {
		spot->type = spot->type->element;
		spot->offset %= (int64_t)spot->type->size;
		return true;
	}
	if (find_members(*spot, member) != 1)
		return false;
	spot->type = (*member)->type;
	spot->offset -= (int64_t)(*member)->offset;
	return true;
}

bool spot_fits(struct spot spot, uint64_t size)
{
	const struct member *member;

	while (descend(&spot, &member))
		if (member && member->is_bit_field)
			return true;
	if (spot.type->kind == TYPE_RECORD)
		return member;
	return !spot.offset || spot.offset + size <= spot.type->size;
}

bool spot_holds(struct spot spot, const struct data_type *inner, int64_t offset)
{
	const struct member *member;

	spot.offset -= offset;
	if (spot.offset < 0 || spot.or_further)
		return false;
	do
		if (!spot.offset && data_type_same(spot.type, inner))
			return true;
	while (descend(&spot, &member));
	return false;
}

/** Which of the bit fields of a byte, or of the members of a union, the code meant is unknown. */
static void add_alternatives(struct spot spot, struct text *text)
{
	unsigned visits = 0;
	size_t count = 0;

	for (size_t i = 0; i < spot.type->member_count && count <= MAX_NAMES; i++) {
		const struct member *member = &spot.type->members[i];

		if (member_uses(spot.type, i, spot.offset, &visits)) {
			text_add(text, count++ ? "|" : "");
			text_add(text, count > MAX_NAMES ? "..." : member->name ?: "(anonymous)");
		}
	}
}

static void add_path(struct spot spot, struct text *text)
{
	const struct member *member;
	size_t start = text->count, arrays = 0;
	bool is_named = false;

	for (bool has_one = true; has_one;) {
		has_one = descend(&spot, &member);
		if (!member) {
			arrays++;
			continue;
		}
		if (has_one ? member->name != NULL : !is_named || member->is_bit_field) {
			for (; arrays; arrays--)
				text_add(text, "[]");
			text_add(text, text->count > start ? "." : "");
			if (has_one)
				text_add(text, member->name);
			else
				add_alternatives(spot, text);
		}
		is_named = member->name;
	}
}

void spot_add_member(struct spot spot, struct text *text)
{
	add_path(spot, text);
	if (!spot.or_further)
		return;
	spot.offset += spot.or_further;
	text_add_char(text, '|');
	add_path(spot, text);
}

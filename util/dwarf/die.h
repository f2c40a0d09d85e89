/**
 * One unit of .debug_info, and its DIEs, in DWARF 2 to 5. A unit is for one thread at a time, and
 * different units may be read side by side.
 *
 * libdw is not used for this. It needs every section whole and in memory, it takes a lock for each
 * DIE, and it would open the paths that a file names.
 */
#pragma once

#include "util/base/table.h"
#include "util/dwarf/debug_file.h"

struct abbreviation {
	uint32_t first_spec;
	uint16_t spec_count, tag;
	int16_t size;  // of the attributes, or -1 if it varies
	bool has_children, has_sibling;
	bool has_code;	// an address or ranges
};

struct die {
	struct debug_unit *unit;
	const uint8_t *at, *attributes;
	struct abbreviation kind;  // its tag is 0 for the entry that ends a list of children
};

struct attribute_spec {
	uint16_t name, form;
	int64_t value;	// of an implicit constant
};

struct debug_unit {
	struct debug_file *debug;
	uint64_t offset;      // in the section
	struct cursor bytes;  // from its header on
	uint16_t version;
	uint8_t address_size, offset_size;
	uint64_t id;  // that ties a skeleton to its other half
	struct die root;
	uint64_t base_address, addr_base, str_offsets_base, rnglists_base;

	// Abbreviations are parsed only as far as they are needed.
	struct cursor unparsed;
	VECTOR(struct abbreviation) abbreviations;
	struct u64_map odd_codes;  // the positions of those that are not numbered in order
	VECTOR(struct attribute_spec) specs;
};

/**
 * Reads the whole unit at @offset, into @buffer if its section is streamed. @unit must not move
 * afterwards. If it fails, there is nothing to free. Any thread may call.
 */
bool debug_unit_open(struct debug_unit *unit, struct debug_file *debug, uint64_t offset,
		     struct text *buffer);

/** The same for a caller that needs only the root, and so may not get the rest. */
bool debug_unit_open_root(struct debug_unit *unit, struct debug_file *debug, uint64_t offset,
			  struct text *buffer);

/** @unit may be zeroed, and is left so. */
void debug_unit_fini(struct debug_unit *unit);

/** A DIE or a string in any file, which need not have been read. */
struct debug_place {
	uint64_t offset;	   // in its section
	struct debug_file *debug;  // NULL if there is none
};

/** Reads the entry that begins at @at, which may be NULL. False past the end, and at damage. */
bool die_read(struct debug_unit *unit, const uint8_t *at, struct die *die);

/** The same by its place. False also if it is in another unit. */
bool die_read_place(struct debug_unit *unit, struct debug_place place, struct die *die);
struct debug_place die_place(const struct die *die);

/** Where the next entry begins, which is its first child if it has any. NULL at damage. */
const uint8_t *die_end(const struct die *die);

/** Where the entry after all its children begins. NULL at damage. */
const uint8_t *die_skip(const struct die *die);

/** DIEs have no link to their parent, so this searches from the root. */
bool die_parent(const struct die *die, struct die *parent);

struct attribute {
	uint16_t form;
	uint64_t value;	       // a number, an offset, an index, or the size of:
	const uint8_t *bytes;  // a block or a string
};

/** None of these looks at the abstract origin or the specification of @die. */
bool die_attribute(const struct die *die, unsigned name, struct attribute *attribute);
bool die_has(const struct die *die, unsigned name);
uint64_t die_number(const struct die *die, unsigned name, uint64_t otherwise);
struct debug_place die_reference(const struct die *die, unsigned name);

/** The string, or NULL. It may lie in the unit's bytes. */
const char *die_string(const struct die *die, unsigned name);

/** As die_string(), but for one in .debug_str it returns NULL and sets @place instead. */
const char *die_string_or_place(const struct die *die, unsigned name, struct debug_place *place);

/** The abstract origin or the specification. */
struct debug_place die_origin(const struct die *die);

/** Adds the ranges of @die that are in the program, with @value. */
void die_add_ranges(const struct die *die, uint32_t value, struct range_vector *ranges);

/** Where a variable is while the code of a range runs. */
struct location {
	uint64_t start, end;
	struct cursor expression;
};

DEFINE_VECTOR(locations, struct location);

/** Adds those of the attribute @name. A lone expression has the range of all addresses. */
void die_add_locations(const struct die *die, unsigned name, struct locations *locations);

/** An attribute whose form is an address, or the index of one. */
bool attribute_address(const struct debug_unit *unit, struct attribute attribute,
		       uint64_t *address);

/**
 * A spot is a place within an object of some type. An index that the code adds makes it vary by a
 * multiple of a stride, which is harmless if an array explains it: every element has the same
 * members.
 */
#pragma once

#include "util/base/text.h"
#include "util/types/data_type.h"

struct spot {
	const struct data_type *type;  // NULL if there is none
	int64_t offset;
	uint64_t stride;      // 0 if it does not vary
	uint16_t or_further;  // it may be so many bytes further, as the code chose between two
			      // members
};

uint64_t stride_join(uint64_t a, uint64_t b);

/**
 * Makes @spot one in the first element of each array that it varies in, and strips the arrays
 * around its type. It may be in an array of its type, as what a pointer points to may. False if it
 * lies outside, or no array explains how it varies. The stride is left only if its offset in the
 * type varies.
 */
bool spot_settle(struct spot *spot);

/** Whether an array within the type, and none around it, explains how @spot varies. */
bool spot_stays_within(struct spot spot);

// These take a spot that is settled.

/** What the pointer at @spot points to; NULL if there is none, or a union leaves it open. */
const struct data_type *spot_target(struct data_types *types, struct spot spot);

/** Whether an access of @size bytes may be meant for @spot: it is no padding, nor astride a member.
 */
bool spot_fits(struct spot spot, uint64_t size);

/** Whether a member of the type @inner lies at @spot, less @offset. */
bool spot_holds(struct spot spot, const struct data_type *inner, int64_t offset);

/** Adds the member's name, such as head.next or slots[].key; nothing if there is none. */
void spot_add_member(struct spot spot, struct text *text);

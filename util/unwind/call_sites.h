/** The calls and jumps that leave a function, read from its code once. Any thread may ask. */
#pragma once

#include "util/symbols/symbolizer.h"

/** A call, a direct jump out of the function, or an address that it takes. */
struct call_site {
	uint64_t end, target;  // offsets in the DSO; @target is 0 for an indirect call
	enum {
		SITE_CALL,
		SITE_JUMP,
		SITE_ADDRESS
	} kind;
};

/** What a file exports under some name. */
struct exported {
	uint64_t offset;
	bool is_resolver;  // it returns the address of the real function
};

struct site_list {
	const struct call_site *items;
	size_t count;
};

/** Those of one image, which must outlive them. */
struct call_sites *call_sites_new(struct image *image);
void call_sites_free(struct call_sites *sites);

/** Empty if the code cannot be read. Good until call_sites_free(). */
struct site_list call_sites_of(struct call_sites *sites, const struct symbol *function);

/** False if the code shows that no call ends at the offset @end. @target is 0 unless known. */
bool call_sites_may_end_at(struct image *image, uint64_t end, uint64_t *target);

/** Reads from seven bytes before @at up to that byte itself. */
bool follows_x86_indirect_call(const uint8_t *at);

/** The function that is exported as the first @size bytes of @name. Its offset is 0 if none. */
struct exported call_sites_find_export(struct call_sites *sites, const char *name, size_t size);

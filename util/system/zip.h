/**
 * The members of a zip file that can be mapped where they lie, as Android's libraries are in an
 * APK: they are not compressed, and begin at a page boundary. "ZIP!/MEMBER" is the path of one.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/text.h"

#define ZIP_SEPARATOR "!/"

struct zip_member {
	uint64_t start, size;  // in the zip file
	const char *name;
};

DEFINE_VECTOR(zip_members, struct zip_member);

/** Lists them by their start, with names in @arena. Whatever is damaged is left out. */
void zip_list(int fd, struct arena *arena, struct zip_members *members);

/** The member that has the byte at @offset, or NULL. */
const struct zip_member *zip_member_at(const struct zip_members *members, uint64_t offset);

/** The file that holds what @path names: the ZIP of a member, or else itself. The caller frees it.
 */
RETURNS_MEMORY char *zip_outer_path(const char *path);

/** Fills an empty @bytes with the member called @name; false if there is none, or it is cut. */
bool zip_read(int fd, const char *name, struct text *bytes);

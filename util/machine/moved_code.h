/**
 * Telling a file's code that was moved onto anonymous pages, at its own addresses, from a JIT's.
 *
 * Unmapping is not recorded, so anonymous code over a library may equally be a JIT's that came
 * after a dlclose(). A wrong name is worse than none: the file is kept only on good evidence.
 */
#pragma once

#include "util/machine/address_space.h"
#include "util/records/record.h"

/**
 * Widens @program, the text of a process's own executable, by a new executable @mapping if that is
 * part of it. This text is never unloaded, so whatever is mapped over it is a copy.
 */
void moved_code_track_program(struct mapping *program, const struct mapping *mapping);

/** Whether the anonymous @mmap holds the code of the file that @space has there. */
bool moved_code_covers_file(const struct address_spaces *spaces, space_id space,
			    const struct sideband *mmap);

/**
 * A process that was already running lists moved code as a hole in its file's mapping. If @tail
 * closes such a hole, it is returned stretched over it; otherwise as it is.
 */
struct mapping moved_code_bridge(const struct address_spaces *spaces, space_id space,
				 struct mapping tail);

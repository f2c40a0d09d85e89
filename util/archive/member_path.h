/** The names of an archive's members, which must never lead out of its root. */
#pragma once

/**
 * @path without leading slashes and with ".", ".." and repeated slashes resolved by its text alone.
 * The caller frees it. NULL if it climbs above its start.
 */
char *member_path_normalise(const char *path);

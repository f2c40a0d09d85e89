/** The names of system calls by number, from libseccomp's tables. */
#pragma once

#include "util/base/arena.h"

/**
 * @arch is the kernel's, as uname gives it, and may be NULL. A 32-bit task under a 64-bit kernel
 * has numbers of its own. A call that the tables lack is named by its number.
 */
const char *syscall_name(const char *arch, bool is_32_bit_task, int32_t number,
			 struct arena *arena);

/** Whether some architecture has a system call of this name. */
bool syscall_name_exists(const char *name);

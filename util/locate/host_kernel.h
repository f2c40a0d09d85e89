/** Whether the kernel that is running here is the one that a recording was made on. */
#pragma once

#include "util/base/text.h"
#include "util/perfdata/recording.h"

/** Its size is 0 if the kernel does not tell. */
struct build_id host_kernel_build_id(void);

/** The same for a loaded module such as "[ext4]". */
struct build_id host_module_build_id(const char *name);

/** A copy of this process's vdso, which is empty if it has none. */
struct text host_vdso(void);

bool host_kernel_has_release(const struct features *features);

/** Goes by the build-id if one was @recorded, and else by host, release and architecture. */
bool host_kernel_matches(const struct features *features, const struct build_id *recorded);

/** The recorded processes that still run here in a container, whose files /proc then leads to. */
#pragma once

#include "util/perfdata/recording.h"

struct container {
	const char *root;   // /proc/PID/root; NULL if the process is in none that can be reached
	int32_t inner_pid;  // by which it knows itself; 0 if it is gone, and @root is an ancestor's
};

/** A zeroed one has none. */
struct containers {
	struct u64_map position_of_pid;
	VECTOR(struct container) found;
	struct arena arena;
};

void containers_init(struct containers *containers, const struct recording *recording);
void containers_fini(struct containers *containers);

struct container containers_find(const struct containers *containers, int32_t pid);

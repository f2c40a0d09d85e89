/** perf's files of settings, whose syntax perf-config(1) describes. */
#pragma once

#include "util/base/diagnostics.h"

struct perfconfig_entry {
	const char *key;    // such as report.children, in lower case
	const char *value;  // "true" for a key that stands alone
	const char *path;
	size_t line;
};

/** A zeroed one is empty. */
struct perfconfig {
	VECTOR(struct perfconfig_entry) entries;
	struct arena arena;
};

/** Reads the files that perf would. What cannot be used gets a warning, and is passed over. */
void perfconfig_read(struct perfconfig *config, struct diagnostics *diagnostics);

/** Adds the settings in @text, which it overwrites. */
void perfconfig_parse(struct perfconfig *config, const char *path, char *text,
		      struct diagnostics *diagnostics);
void perfconfig_fini(struct perfconfig *config);

/** The last that has @key, or NULL. */
const struct perfconfig_entry *perfconfig_find(const struct perfconfig *config, const char *key);

/** False if @value is neither true nor false. */
bool perfconfig_truth(const char *value, bool *truth);

void perfconfig_warn(const struct perfconfig_entry *entry, const char *cause,
		     struct diagnostics *diagnostics);

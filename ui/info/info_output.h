/** `perfsift info` as text, JSON or CSV. */
#pragma once

#include "ui/write/table.h"
#include "util/base/text.h"
#include "util/info/inventory.h"

struct info_style {
	bool verbose;  // list every place that was tried, for every DSO
	/** The name of an archive is shown in place of the folder it was unpacked to; or NULL. */
	const char *archive, *archive_folder;
};

/** @path as it is to be shown. The caller frees it. */
RETURNS_MEMORY char *info_path(const struct info_style *style, const char *path);

const char *info_stack_kind(const struct attr *attr);

void info_print(const struct inventory *inventory, const struct info_style *style,
		struct text *text);

/** CSV has a line for each binary. */
void info_table_write(const struct inventory *inventory, const struct info_style *style,
		      enum table_format format, struct output *output);

/** The text of `perfsift info`. */
#pragma once

#include "util/analysis/inventory.h"
#include "util/base/text.h"

struct info_style {
	bool verbose;  // list every place that was tried, for every DSO
	/** The name of an archive is shown in place of the folder it was unpacked to; or NULL. */
	const char *archive, *archive_folder;
};

void info_print(const struct inventory *inventory, const struct info_style *style,
		struct text *text);

/** What the writers of the page's data share. */
#pragma once

#include "ui/write/json.h"

/** A string that reads as it does in `report`. */
static inline void json_name(struct json *json, const char *name)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, name);
	json_string(json, text_string(&visible));
}

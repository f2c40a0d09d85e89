/** The values that say which function a record of a table is about. */
#pragma once

#include "ui/write/table.h"
#include "util/select/routines.h"

static inline const char *routine_kind_name(enum routine_kind kind)
{
	static const char *const kinds[] = {
		[ROUTINE_USER] = "user", [ROUTINE_KERNEL] = "kernel", [ROUTINE_JIT] = "jit"
	};

	return kinds[kind];
}

static inline void routine_fields_add(struct table *table, const struct routine *routine)
{
	table_string(table, "symbol", routine->name);
	table_string(table, "dso", routine->dso);
	table_bool(table, "inlined", routine->is_inlined);
	table_string(table, "kind", routine_kind_name(routine->kind));
}

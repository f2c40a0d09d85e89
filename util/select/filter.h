/** Which samples to show: --comms, --pid, --tid, --dsos and --symbols. Each tests the sample
 * itself. */
#pragma once

#include "util/base/error.h"
#include "util/base/interner.h"
#include "util/machine/machine.h"
#include "util/replay/request.h"

enum filter_kind {
	FILTER_DSO,
	FILTER_COMM,
	FILTER_SYMBOL,
	FILTER_PID,
	FILTER_TID,
	FILTER_KINDS,
};

/** A zeroed filter passes everything. */
struct filter {
	struct interner lists[FILTER_KINDS];
};

/** Each list has exact names with commas between; `file://PATH` stands for that file's lines. */
MUST_CHECK struct error *filter_parse(struct filter *filter, const char *const lists[FILTER_KINDS]);
void filter_fini(struct filter *filter);
void filter_request(const struct filter *filter, struct request *request);

static inline bool filter_tests(const struct filter *filter, enum filter_kind kind)
{
	return interner_count(&filter->lists[kind]);
}

/** @name is NULL for a sample that has none. */
bool filter_passes(const struct filter *filter, enum filter_kind kind, const char *name);
bool filter_passes_id(const struct filter *filter, enum filter_kind kind, int32_t id);
bool filter_passes_task(const struct filter *filter, const struct task *task);

/** Tests a place in the code. A DSO may be listed by its name or by its path. */
bool filter_passes_code(const struct filter *filter, const char *dso_name, const char *dso_path,
			const char *symbol);

/** The list's name if it has exactly one; else NULL. */
const char *filter_only_name(const struct filter *filter, enum filter_kind kind);

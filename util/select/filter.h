/**
 * Which samples count, which are shown, and how their stacks unfold. One filter serves a profile
 * (selection.h) and single samples (sample_view.h), and both apply it in this order:
 *
 *  1. A sample outside the times, the CPUs, the labels or the event counts for nothing.
 *  2. It is hidden if it has no call to focus on, or one to ignore. Then it loses the callees that
 *     are ignored and the calls that are hidden (pruning.h), and its skip_inner innermost frames.
 *     The innermost that remains is its leaf.
 *  3. With hide_unresolved, it counts for nothing if its leaf has no name.
 *  4. It is shown if its task, its leaf and its max_stack innermost frames pass their tests.
 *  5. Those frames unfold into sites, under [partial] if the stack was cut short.
 *
 * A test is a row in filter.c. It is put once to each distinct frame, and the results are the
 * frame's *marks*, a bit for each test. A stack has the marks of all its frames.
 */
#pragma once

#include <regex.h>

#include "util/machine/machine.h"
#include "util/profile/request.h"
#include "util/profile/window.h"
#include "util/select/label_filter.h"
#include "util/select/sites.h"

enum filter_kind {
	FILTER_DSO,
	FILTER_COMM,
	FILTER_SYMBOL,
	FILTER_SYMBOL_PART,
	FILTER_PID,
	FILTER_TID,
	FILTER_PARENT,	// hides nothing without exclude_other
	FILTER_FOCUS,
	FILTER_IGNORE,
	FILTER_HIDE,
	FILTER_IGNORE_CALLEES,
	FILTER_KINDS,
};

#define MARK(kind) (1U << (kind))
#define MARK_NAMED MARK(FILTER_KINDS)  // which every frame has that has a symbol
#define MARKS_THAT_PRUNE (MARK(FILTER_IGNORE) | MARK(FILTER_HIDE) | MARK(FILTER_IGNORE_CALLEES))

/** A zeroed filter passes everything. */
struct filter {
	const char *times, *cpus;     // as window.h reads them; or NULL
	struct on_off_events on_off;  // which narrow the times
	const char *event;	      // with or without its modifiers; or NULL for all
	struct label_filter labels;
	struct intervals parallelism;  // of the tasks that are shown; empty for any
	uint64_t skip_inner;
	bool exclude_other;  // hide the samples that have no parent
	bool relative;	     // totals count only what is shown
	bool partial_root;
	bool shows_children;  // see filter_names_callers()
	struct site_options sites;

	// From filter_add():
	uint32_t on_task, on_leaf, on_stack, on_calls;	// the marks of the tests made of each
	const char *texts[FILTER_KINDS];
	struct interner lists[FILTER_KINDS];
	regex_t *patterns[FILTER_KINDS];
};

/**
 * Adds a test, once for each kind. @text, which must outlive the filter, is a regular expression, a
 * part of a name, or exact names with commas between, where `file://PATH` stands for its lines.
 */
MUST_CHECK struct error *filter_add(struct filter *filter, enum filter_kind kind, const char *text);
void filter_fini(struct filter *filter);

/** What the test is called in messages. */
const char *filter_option(enum filter_kind kind);

/** Makes the kernel's entry points the parents, unless others were given. */
void filter_default_parent(struct filter *filter);

/** Adds what must be read for the filter to be applied. */
void filter_request(const struct filter *filter, struct request *request);

static inline bool filter_tests_code(const struct filter *filter)
{
	return filter->on_leaf || filter->on_stack || filter->sites.hide_unresolved;
}

/**
 * Whether the tests of the leaf are put to every site of the stack instead, and choose the rows as
 * well. So a function that is asked for keeps the cost of its callees.
 */
static inline bool filter_names_callers(const struct filter *filter)
{
	return filter->shows_children &&
	       filter->on_leaf & (MARK(FILTER_SYMBOL) | MARK(FILTER_SYMBOL_PART));
}

/** What the tests see of a frame. Any of these may be NULL. */
struct frame_names {
	const char *dso, *dso_path;
	struct function_names symbol;
	const char *file;
};

struct frame_names filter_site_names(const struct profile *profile, struct site site);

static inline struct function_names source_line_names(const struct source_line *line)
{
	const char *name = line->function ?: "[unknown]";

	return (struct function_names){ name, name, line->linkage, line->unit };
}

/** The marks of those of the tests in @wanted that the frame passes, and MARK_NAMED. */
uint32_t filter_marks(const struct filter *filter, uint32_t wanted, struct frame_names frame);
uint32_t filter_task_marks(const struct filter *filter, const char *comm, int32_t pid, int32_t tid);

/** Step 3, by the marks of the leaf. */
static inline bool filter_counts(const struct filter *filter, uint32_t leaf)
{
	return leaf & MARK_NAMED || !filter->sites.hide_unresolved;
}

/** Step 4, for the task. @comm is NULL if it has none. */
bool filter_shows_task(const struct filter *filter, const char *comm, int32_t pid, int32_t tid);

/** Step 4, for the code. */
static inline bool filter_shows_code(const struct filter *filter, uint32_t leaf, uint32_t stack)
{
	if (!filter->exclude_other)
		stack |= MARK(FILTER_PARENT);
	return !(filter->on_leaf & ~leaf) && !(filter->on_stack & ~stack);
}

/** Whether @name, which may be NULL, is in the list, or no list was given. */
bool filter_passes(const struct filter *filter, enum filter_kind kind, const char *name);

/** The list's name if it has exactly one; else NULL. */
const char *filter_only_name(const struct filter *filter, enum filter_kind kind);

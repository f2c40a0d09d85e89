/** What a command needs of a profile. The less it asks for, the less work is done. */
#pragma once

#include "util/base/vector.h"
#include "util/profile/wall_time.h"

#define CURE_FOR_NO_TIMES \
	"give a recording made with --timestamp, or a profile exported with --keep time"

#define NO_LABEL_TEXT "N/A"

/** Samples count from each of one event to the next of another. Either name may be NULL. */
struct on_off_events {
	const char *on, *off;
	bool are_shown;	 // the samples that switch count too
};

struct request {
	struct string_vector labels;  // by name: see label_sources.c and trace_labels.h
	size_t spare_labels;  // so many at the end are only read in case, and may be missing
	bool stacks;
	bool ignores_code;  // so all samples may have one leaf
	bool symbols;
	bool lines;	   // and inlines; implies symbols
	bool shows_lines;  // as keys, not only for inlined calls, so their lack is warned of
	bool by_branch;	   // each entry of a branch stack counts as a sample of period 1
	bool by_weight;	   // a sample that has a weight, such as a load's latency, has it as period
	bool with_branches;   // a sample's branches are frames of its stack
	enum wall_view wall;  // events that are made from switches, in place of the recorded ones
	uint64_t path_tid;  // the thread in which the critical path ends; or 0 for the last to run
	bool is_for_storage;	    // so a pprof input gives all the labels that it has
	bool stores_only_asked;	    // else a recording too gives all that it has, but for times
	bool checks_times;	    // the command itself says so if the samples have none
	uint64_t time_quantum_ns;   // the width of the slices of the "time" label
	bool keeps_timeline;	    // in place of the values of that label: see timeline.h
	struct timeline *timeline;  // the answer's, if so
	const char *times, *cpus;   // as window.h reads them; or NULL
	struct on_off_events on_off;
	const struct filter *filter;  // the query's, so that warnings are of what will be shown
};

static inline bool request_has_label(const struct request *request, const char *name)
{
	vector_each(label, &request->labels)
		if (!strcmp(*label, name))
			return true;
	return false;
}

/** @name must outlive the request. */
static inline void request_label(struct request *request, const char *name)
{
	if (!request_has_label(request, name))
		vector_push(&request->labels, name);
}

/** What a stored profile keeps, where its input has it, without being told to. */
static const char *const labels_to_store[] = { "comm",	       "pid", "tid", "thread_name",
					       "process_name", "cpu", "run" };

/** Whether the lack of a label that was asked for is worth a warning. */
static inline bool request_needs_label(const struct request *request, const char *name)
{
	for (size_t i = 0; request->is_for_storage && i < ARRAY_LEN(labels_to_store); i++)
		if (!strcmp(name, labels_to_store[i]))
			return false;
	for (size_t i = 1; i <= request->spare_labels; i++)
		if (!strcmp(name, request->labels.items[request->labels.count - i]))
			return false;
	return !request->checks_times || strcmp(name, "time") != 0;
}

static inline void request_fini(struct request *request)
{
	vector_fini(&request->labels);
}

#include "util/replay/stack_ends.h"

#include <inttypes.h>

#include "util/base/text.h"

enum {
	MAX_DUMP_SIZE = 65528,
};

// Any recording has a few, from samples inside exec() or a fault on a new page of stack.
#define SLIGHT_SHARE 0.01
// A program with frame pointers has broken chains too, in the libraries that it calls.
#define USUAL_BROKEN_SHARE 0.25

void stack_ends_count_partial(struct stack_ends *ends, struct stack_end end, uint64_t samples)
{
	ends->partial_samples += samples;
	stack_end_table_upsert(&ends->partial, &(struct stack_end_count){ .end = end })->samples +=
		samples;
}

void stack_ends_add(struct stack_ends *sum, const struct stack_ends *more)
{
	sum->samples += more->samples;
	sum->lone_samples += more->lone_samples;
	sum->junk_samples += more->junk_samples;
	vector_each(count, &more->partial)
		stack_ends_count_partial(sum, count->end, count->samples);
}

void stack_ends_fini(struct stack_ends *ends)
{
	stack_end_table_fini(&ends->partial);
}

static const char *explain_small_dump(struct text *text, const struct recording *recording,
				      struct arena *arena)
{
	uint64_t size = 0;

	vector_each(event, &recording->events)
		if (event->attr.sample_type & PERF_SAMPLE_STACK_USER)
			size = max_u64(size, event->attr.sample_stack_user);
	text_printf(text, "the stack is deeper than the %" PRIu64 " bytes that were copied", size);
	if (size >= MAX_DUMP_SIZE)
		return "build with -fno-omit-frame-pointer and record with --call-graph fp";
	return arena_printf(arena, "record with --call-graph dwarf,%" PRIu64,
			    min_u64(max_u64(size * 4, 8192), MAX_DUMP_SIZE));
}

static const char *explain_full_chain(struct text *text, const struct recording *recording,
				      struct arena *arena)
{
	size_t most = 0;

	vector_each(event, &recording->events)
		if (event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
			most = max_u64(most, attr_max_stack(&event->attr));
	text_printf(text, "the kernel stopped the chain at its limit of %zu frames", most);
	if (most < PERF_MAX_STACK_DEPTH)
		return "record with a plain -g, which allows kernel.perf_event_max_stack frames";
	return arena_printf(
		arena,
		"set the sysctl kernel.perf_event_max_stack to %zu, and record with --call-graph fp,%zu",
		most * 4, most * 4);
}

/** Adds the cause to @text, and returns its cure. */
static const char *explain(struct text *text, struct stack_end end,
			   const struct recording *recording, struct arena *arena)
{
	static const char *const explanations[][2] = {
		[STACK_DUMP_FAILED] = { "the kernel could not copy all of the stack, as a page of it was not in memory",
					"--call-graph fp needs no copy" },
		[STACK_LOST] = { "the stack leads outside the known code, as on a switch of stacks or after lost records",
				 "try --call-graph fp" },
		[STACK_NO_REGISTERS] = { "the samples lack the pc or the stack pointer",
					 "record without --user-regs" },
		[STACK_UNKNOWN_ARCH] = { "stacks of this architecture cannot be unwound",
					 "record with --call-graph fp" },
		[STACK_NOT_DELIVERED] = { "the user part of the chain was deferred and never came, as when records are lost or the recording ends first",
					  "record with --call-graph fp, without defer" },
		[STACK_TRACE_GAP] = { "the outer calls were made before the trace begins, or before a stretch of it that was lost",
				      "trace the program from its start, and supply all its code" },
		[STACK_TRACE_CUT] = { "the stack is deeper than --itrace asks for",
				      "give g a larger number, up to 1024" },
		[STACK_LBR_FULL] = { "the stack is deeper than the processor's branch records",
				     "record with --call-graph dwarf" },
	};

	if (end.cause == STACK_DUMP_TOO_SMALL)
		return explain_small_dump(text, recording, arena);
	if (end.cause == STACK_CHAIN_FULL)
		return explain_full_chain(text, recording, arena);
	if (end.cause == STACK_NO_FILE) {
		text_printf(text, "%s was not found", end.dso->path);
		return "supply it with --symfs or --debug-dir";
	}
	if (end.cause == STACK_NO_TABLE &&
	    (end.dso->kind == DSO_JIT || end.dso->kind == DSO_JITDUMP)) {
		text_printf(text, "%s keeps no frame pointers", end.dso->name);
		return "have the runtime keep them";
	}
	if (end.cause == STACK_NO_TABLE) {
		text_printf(text, "code in %s has no unwind table", end.dso->path);
		return "install its debug file, or build it with -fasynchronous-unwind-tables";
	}
	text_add(text, explanations[end.cause][0]);
	return explanations[end.cause][1];
}

static int compare_counts(const void *left, const void *right, UNUSED void *context)
{
	const struct stack_end_count *a = left, *b = right;

	return COMPARE(b->samples, a->samples)
		       ?: COMPARE(a->end.cause, b->end.cause)
		       ?: (a->end.dso ? COMPARE(a->end.dso->index, b->end.dso->index) : 0);
}

static void warn_of_partial(const struct stack_ends *ends, const struct replay *replay)
{
	double total = (double)max_u64(ends->samples, 1);
	double share = ends->is_narrowed
			       ? (double)ends->shown_partial / (double)max_u64(ends->shown, 1)
			       : (double)ends->partial_samples / total;
	AUTO_VECTOR VECTOR(struct stack_end_count) counts = { 0 };
	AUTO(text_fini) struct text causes = { 0 };
	AUTO(arena_fini) struct arena arena = { 0 };
	struct warning warning = { "partial-stacks", share, .input = replay->recording->path };
	const char **subject = warning.subjects;

	if (share < SLIGHT_SHARE)
		return;
	vector_extend(&counts, ends->partial.items, ends->partial.count);
	vector_sort(&counts, compare_counts, NULL);
	for (size_t i = 0; i < min_u64(counts.count, WARNING_SUBJECTS); i++) {
		double part = (double)counts.items[i].samples / total;

		if (i && part < SLIGHT_SHARE)
			break;
		text_add(&causes, i ? "; " : "");
		if (counts.count > 1 && !ends->is_narrowed)
			text_printf(&causes, "in %.1f%%, ", 100 * part);

		struct stack_end end = counts.items[i].end;
		const char *cure = explain(&causes, end, replay->recording, &arena);

		text_printf(&causes, " (%s)", cure);
		warning.cure = warning.cure ?: cure;
		if (end.dso)
			*subject++ = end.dso->name;
	}
	warning.detail = text_string(&causes);
	diagnostics_warn(replay->diagnostics, &warning);
}

static void warn_of_broken_chains(const struct stack_ends *ends, const struct replay *replay)
{
	double total = (double)max_u64(ends->samples, 1);
	double share = (double)(ends->lone_samples + ends->junk_samples) / total;

	// Lone frames prove nothing by themselves: the recorder may have been told to keep one.
	if (share >= USUAL_BROKEN_SHARE && (double)ends->junk_samples / total >= SLIGHT_SHARE)
		WARN(replay->diagnostics, "no-frame-pointers", share,
		     .input = replay->recording->path);
}

void stack_ends_warn(const struct stack_ends *ends, const struct replay *replay)
{
	warn_of_partial(ends, replay);
	warn_of_broken_chains(ends, replay);
}

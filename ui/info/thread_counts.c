// The READ records of `perf record --stat`, which the kernel writes as a thread ends.
#include <inttypes.h>
#include <stdio.h>

#include "ui/info/tasks.h"
#include "util/perfdata/record_bytes.h"
#include "util/query/stream.h"
#include "util/records/counters.h"

struct count {
	int32_t pid, tid;
	uint32_t event;
	uint64_t value;
};

DEFINE_VECTOR(counts, struct count);

struct gatherer {
	const struct recording *recording;
	struct counts *of_worker;
};

static void take(void *context, unsigned worker, UNUSED struct sample_view *view,
		 const union record *record)
{
	const struct gatherer *gatherer = context;
	const struct recording *recording = gatherer->recording;
	AUTO(record_bytes_fini) struct record_bytes bytes = { 0 };

	if (record->head.type != PERF_RECORD_READ ||
	    !record_bytes_read(&bytes, recording, &record->head))
		return;

	struct cursor body = raw_record_body(bytes.raw);
	struct count count = { .event = record->head.event };
	const struct attr *attr = &recording->events.items[count.event].attr;

	count.pid = (int32_t)cursor_u32(&body);
	count.tid = (int32_t)cursor_u32(&body);
	if (!(attr->read_format & PERF_FORMAT_GROUP)) {
		count.value = cursor_u64(&body);
		vector_push(&gatherer->of_worker[worker], count);
		return;
	}
	for (struct readings readings = readings_decode(&body, attr, count.tid); readings.count;) {
		struct counter reading = readings_take(&readings);

		// Each member of a group writes a record, which has the values of all.
		count.value = reading.value;
		if (recording_event_of_id(recording, reading.id) ==
		    &recording->events.items[count.event])
			vector_push(&gatherer->of_worker[worker], count);
	}
}

static bool finish(UNUSED void *context, UNUSED unsigned worker)
{
	return true;
}

static int compare_counts(const void *left, const void *right, UNUSED void *context)
{
	const struct count *a = left, *b = right;

	return COMPARE(a->pid, b->pid) ?: COMPARE(a->tid, b->tid) ?: COMPARE(a->event, b->event);
}

/** Sorts them, and sums those of one thread and event, which come from each CPU. */
static void fold(struct counts *counts)
{
	size_t kept = 0;

	vector_sort(counts, compare_counts, NULL);
	vector_each(count, counts)
		if (kept && !compare_counts(count, &counts->items[kept - 1], NULL))
			counts->items[kept - 1].value += count->value;
		else
			counts->items[kept++] = *count;
	counts->count = kept;
}

static int width_of(uint64_t number)
{
	return snprintf(NULL, 0, "%" PRIu64, number);
}

static void add_right(struct text *text, int width, const char *name)
{
	text_repeat(text, ' ', 2 + width - (ptrdiff_t)strlen(name));
	text_add_visible(text, name);
}

static void add_raw(const struct recording *recording, const struct counts *counts, int id_width,
		    struct text *text)
{
	int name_width = strlen("Name"), value_width = strlen("Count");

	vector_each(count, counts) {
		name_width = (int)max_u64(name_width,
					  strlen(recording->events.items[count->event].name));
		value_width = (int)max_u64(value_width, width_of(count->value));
	}
	text_printf(text, "  %*s  Raw  %*s\n", name_width, "Name", value_width, "Count");
	vector_each(count, counts) {
		text_printf(text, "  %*d  %*d", id_width, count->pid, id_width, count->tid);
		add_right(text, name_width, recording->events.items[count->event].name);
		text_printf(text, "  %3" PRIx32 "  %*" PRIu64 "\n", count->event, value_width,
			    count->value);
	}
}

static void add_columns(const struct recording *recording, const struct counts *counts,
			int id_width, struct text *text)
{
	const struct event *events = recording->events.items;
	AUTO_FREE int *widths = xcalloc(recording->events.count, sizeof(*widths));

	vector_each(count, counts)
		widths[count->event] =
			(int)max_u64(max_u64(widths[count->event], width_of(count->value)),
				     strlen(events[count->event].name));
	for (size_t event = 0; event < recording->events.count; event++)
		if (widths[event])
			add_right(text, widths[event], events[event].name);
	for (const struct count *at = counts->items, *end = at + counts->count; at < end;) {
		struct count cell = *at;

		text_printf(text, "\n  %*d  %*d", id_width, at->pid, id_width, at->tid);
		for (cell.event = 0; cell.event < recording->events.count; cell.event++) {
			bool is_there = at < end && !compare_counts(at, &cell, NULL);

			if (widths[cell.event])
				text_printf(text, "  %*" PRIu64, widths[cell.event],
					    is_there ? at->value : 0);
			at += is_there;
		}
	}
	text_add_char(text, '\n');
}

struct error *thread_counts_write(const struct answer *answer, bool is_raw, struct output *output)
{
	const struct recording *recording = answer->replay.recording;
	AUTO_FREE struct counts *of_worker = xcalloc(answer->replay.jobs, sizeof(*of_worker));
	AUTO_VECTOR struct counts counts = { 0 };
	struct gatherer gatherer = { recording, of_worker };
	struct error *error =
		query_stream(answer, &(struct stream_consumer){ RECORD_BIT(PERF_RECORD_READ),
								.context = &gatherer, .take = take,
								.finish = finish });
	int id_width = strlen("PID");

	for (unsigned worker = 0; worker < answer->replay.jobs; worker++) {
		vector_each(count, &of_worker[worker])
			vector_push(&counts, *count);
		vector_fini(&of_worker[worker]);
	}
	if (error || !counts.count)
		return error;
	fold(&counts);
	vector_each(count, &counts)
		id_width = (int)max_u64(id_width, width_of(max_u64(count->pid, count->tid)));
	text_printf(&output->text, "# %*s  %*s", id_width, "PID", id_width, "TID");
	(is_raw ? add_raw : add_columns)(recording, &counts, id_width, &output->text);
	return NULL;
}

#include "util/sched/delay_rows.h"

#include <strings.h>

const char *const delay_sort_keys[] = { "avg", "max", "switch", "runtime", "pid", NULL };

struct error *delay_rows_parse_keys(const char *text, struct u32_vector *keys)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *rest = copy;

	for (const char *name; (name = list_next(&rest, ""));) {
		uint32_t key = 0;

		while (delay_sort_keys[key] && strcasecmp(delay_sort_keys[key], name) != 0)
			key++;
		if (!delay_sort_keys[key])
			return error_new("'%s' is not one of avg, max, switch, runtime and pid",
					 name);
		vector_push(keys, key);
	}
	return NULL;
}

static uint64_t rank(const struct delay_row *row, uint32_t key)
{
	// In the order of the names. Adding 1 puts what is unknown last.
	const uint64_t ranks[] = { delays_mean(&row->delays) + 1, row->delays.max_ns,
				   row->delays.count, row->run_ns + 1, (uint32_t)row->tid };

	return ranks[key];
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct delay_row *a = left, *b = right;

	vector_each(key, (const struct u32_vector *)context)
		if (rank(a, *key) != rank(b, *key))
			return COMPARE(rank(b, *key), rank(a, *key));
	return COMPARE(a->tid, b->tid) ?: COMPARE(a->comm, b->comm);
}

static void add_thread(struct delay_row *row, const struct sched_thread *thread)
{
	const struct delays *delays = &thread->delays;

	row->thread_count++;
	if (thread->accounted_ns || thread->runs.count)
		row->run_ns = (row->run_ns == UNKNOWN_NS ? 0 : row->run_ns) +
			      (thread->accounted_ns ?: thread->runs.total_ns);
	if (delays->count && (!row->delays.count || delays->max_ns > row->delays.max_ns)) {
		row->delays.max_ns = delays->max_ns;
		row->delays.max_end_ns = delays->max_end_ns;
	}
	row->delays.count += delays->count;
	row->delays.unknown_count += delays->unknown_count;
	row->delays.total_ns += delays->total_ns;
}

void delay_rows_make(struct delay_rows *rows, const struct scheduling *schedule, bool joins_names,
		     const struct u32_vector *keys)
{
	AUTO(interner_fini) struct interner names = { 0 };

	vector_each(thread, &schedule->threads) {
		if (thread->is_idle || !thread->is_followed ||
		    !(thread->turns || thread->delays.count || thread->accounted_ns))
			continue;

		size_t row =
			joins_names ? interner_add_string(&names, thread->comm.text) : rows->count;

		if (row == rows->count)
			vector_push(rows, (struct delay_row){ thread->comm.text, thread->tid,
							      .run_ns = UNKNOWN_NS });
		add_thread(&rows->items[row], thread);
	}
	vector_sort(rows, compare_rows, keys);
}

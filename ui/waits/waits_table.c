#include "ui/waits/waits_output.h"

static const char *const list_names[] = { WAIT_LIST_NAMES, "waiters", "wakers" };
static const char *const state_fields[WALL_STATES] = { "running_ns", "waiting_ns", "sleeping_ns",
						       "unknown_ns" };

struct writer {
	const struct waits *waits;
	struct table *table;
	struct text stack;
};

static void add_task(struct table *table, const char *name, uint64_t task)
{
	if (task == NO_TASK)
		table_string(table, name, NULL);
	else
		table_count(table, name, task);
}

static void add_states(struct table *table, const struct wait_row *row)
{
	table_count(table, "total_ns", row->total_ns);
	for (enum wall_state state = 0; state < WALL_STATES; state++)
		table_count(table, state_fields[state], row->state_ns[state]);
	table_count(table, "unwoken_ns", row->unwoken_ns);
}

static void add_causes(struct table *table, const struct wait_row *row)
{
	table_open_list(table, "by_cause", TABLE_FOLDS);
	for (enum cause cause = 0; cause < CAUSES; cause++) {
		if (!row->cause_ns[cause])
			continue;
		table_open_record(table);
		table_string(table, "cause", cause_name(cause));
		table_count(table, "ns", row->cause_ns[cause]);
		table_close_record(table);
	}
	table_close_list(table);
}

/** As in a folded file, the outermost function comes first. */
static void add_place(struct writer *writer, const struct wait_row *row)
{
	size_t depth = 0;

	table_string(writer->table, "thread", row->key.name);
	add_task(writer->table, "tid", row->threads == 1 ? row->tid : NO_TASK);
	table_count(writer->table, "thread_count", row->threads);
	while (waits_function(writer->waits, row, depth))
		depth++;
	for (writer->stack.count = 0; depth--; text_add(&writer->stack, depth ? ";" : ""))
		text_add(&writer->stack, waits_function(writer->waits, row, depth));
	table_string(writer->table, row->key.list == WAIT_PATH ? "symbol" : "stack",
		     text_string(&writer->stack));
}

static void add_parties(struct writer *writer, const struct wait_row *parent, enum wait_list list)
{
	struct wait_rows rows = waits_list(writer->waits, list, parent);

	table_open_list(writer->table, list_names[list], TABLE_FOLDS);
	vector_each(number, &rows) {
		const struct wait_row *row = &writer->waits->rows.items[*number];

		table_open_record(writer->table);
		add_place(writer, row);
		table_count(writer->table, "sleeping_ns", row->total_ns);
		table_count(writer->table, "sleeps", row->sleeps);
		table_close_record(writer->table);
	}
	table_close_list(writer->table);
}

static void add_row(struct writer *writer, const struct wait_row *row)
{
	struct table *table = writer->table;
	enum wait_list list = row->key.list;

	if (table_is_flat(table))
		table_string(table, "list", list_names[list]);
	if (list == WAIT_THREADS) {
		table_string(table, "thread", row->key.name);
		add_task(table, "tid", row->tid);
		add_task(table, "pid", row->pid);
		table_bool(table, "blocked_throughout", row->is_blocked);
	} else if (list == WAIT_CAUSES) {
		table_string(table, "cause", cause_name(row->key.cause));
	} else if (list == WAIT_FUTEXES) {
		table_string(table, "address", row->key.name);
		add_task(table, "pid", row->key.task);
	} else {
		add_place(writer, row);
	}
	table_count(table, "sleeps", row->sleeps);
	if (list == WAIT_CAUSES || list == WAIT_FUTEXES) {
		table_count(table, "sleeping_ns", row->total_ns);
	} else {
		add_states(table, row);
		add_causes(table, row);
	}
	if (list == WAIT_FUTEXES)
		add_parties(writer, row, WAIT_WAITERS);
	if (list == WAIT_FUTEXES || list == WAIT_STACKS)
		add_parties(writer, row, WAIT_WAKERS);
}

void waits_table_write(const struct waits *waits, struct waits_style style,
		       enum table_format format, struct output *output)
{
	struct writer writer = { waits, .table = table_new(format, output) };

	if (table_is_flat(writer.table))
		table_declare(writer.table, "list");
	else
		add_states(writer.table, &waits->all);
	for (enum wait_list list = 0; list <= WAIT_PATH; list++) {
		struct wait_rows rows = waits_list(waits, list, NULL);

		if (!(style.lists >> list & 1))
			continue;
		rows.count = min_u64(rows.count, style.limit);
		table_open_list(writer.table, list_names[list], TABLE_SPREADS);
		vector_each(number, &rows) {
			table_open_record(writer.table);
			add_row(&writer, &waits->rows.items[*number]);
			table_close_record(writer.table);
		}
		table_close_list(writer.table);
	}
	table_finish(writer.table);
	text_fini(&writer.stack);
}

#include "util/report/site_cells.h"

#include "util/base/cache_line.h"
#include "util/system/parallel.h"

enum {
	SITES_PER_TASK = 1024,
	LOOK_AHEAD = 8,
};

struct made_cell {
	struct cell cell;
	uint32_t tag;  // as in a table's slot
	struct cell_table *table;
};

struct worker {
	VECTOR(struct made_cell) cells;
	GAP_BETWEEN_WORKERS;
};

struct job {
	struct report *report;
	const struct site *sites;
	size_t count;
	struct u32_vector *numbers;
	struct worker *workers;
};

static void make_cells(void *context, unsigned worker, size_t task)
{
	const struct job *job = context;
	struct report *report = job->report;
	// The cells of frames put no text together, so they need no arena.
	struct key_input input = { report->profile, .naming = report->options.naming };
	size_t end = min_u64((task + 1) * SITES_PER_TASK, job->count);

	for (size_t i = task * SITES_PER_TASK; i < end; i++) {
		vector_each(column, &report->columns) {
			if (column->key->kind != KEY_OF_FRAME)
				continue;
			input.key = column->key;
			input.site = job->sites[i];

			struct cell cell = sort_key_cell(input);

			vector_push(
				&job->workers[worker].cells,
				(struct made_cell){ cell, cell_hash(&cell) >> 32, &column->cells });
		}
	}
}

/** As cell_table_intern(), with the hash known. */
static uint32_t intern(const struct made_cell *made)
{
	struct cell_table *table = made->table;

	if (table->count * 3 >= table->index.size * 2)
		table_index_grow(&table->index);

	struct table_slot *slot = cell_table_probe(table, &made->cell, made->tag);

	if (!slot->entry) {
		vector_push(table, made->cell);
		*slot = (struct table_slot){ made->tag, table->count };
	}
	return slot->entry - 1;
}

static bool number_cells(void *context, unsigned worker_number, UNUSED size_t task)
{
	const struct job *job = context;
	struct worker *worker = &job->workers[worker_number];

	vector_each(made, &worker->cells) {
		if (&vector_last(&worker->cells) - made >= LOOK_AHEAD)
			table_prefetch_slot(&made[LOOK_AHEAD].table->index,
					    (uint64_t)made[LOOK_AHEAD].tag << 32);
		vector_push(job->numbers, intern(made));
	}
	worker->cells.count = 0;
	return true;
}

void site_cells_add(struct report *report, const struct site *sites, size_t count,
		    struct u32_vector *numbers)
{
	unsigned jobs = report->options.jobs ?: 1;
	AUTO_FREE struct worker *workers = xcalloc(jobs, sizeof(*workers));

	parallel_in_order(jobs, (count + SITES_PER_TASK - 1) / SITES_PER_TASK, make_cells,
			  number_cells, &(struct job){ report, sites, count, numbers, workers });
	for (unsigned i = 0; i < jobs; i++)
		vector_fini(&workers[i].cells);
}

// The cells of the keys that sum up a row, which can be made only once all rows are known.
#include "util/keys/summaries.h"
#include "util/report/hierarchy.h"

static uint64_t value_of(const struct profile *profile, const struct entry *entry,
			 const char *label, ptrdiff_t position)
{
	return label ? profile_label(profile, entry->labels, position) : 0;
}

static void add_entries(const struct report *report, const struct report_table *table,
			const struct sort_key *key, uint64_t *sums)
{
	const struct profile *profile = report->profile;
	ptrdiff_t first = profile_find_label(profile, key->label ?: "");
	ptrdiff_t second = profile_find_label(profile, key->second_label ?: "");

	vector_each(entry, &report->selection->entries) {
		struct summary_sample sample = {
			value_of(profile, entry, key->label, first),
			value_of(profile, entry, key->second_label, second), entry->weight
		};
		uint32_t row = report->row_of_entry.items[entry - report->selection->entries.items];

		if (entry->event - table->first_event >= table->event_count ||
		    sample.value == LABEL_ABSENT || sample.second_value == LABEL_ABSENT)
			continue;
		while (row != NO_PARENT_ROW) {
			key->summary->add(key->summary, sample,
					  &sums[row * key->summary->sum_count]);
			row = table->nests.count ? table->nests.items[row].parent : NO_PARENT_ROW;
		}
	}
}

void row_summaries_add(struct report *report, struct report_table *table)
{
	uint64_t total = 0;

	for (size_t member = 0; member < table->event_count; member++)
		total += report_total(report, table, member).period;
	vector_each(column, &report->columns) {
		const struct summary *summary = column->key->summary;

		if (!summary)
			continue;

		AUTO_FREE uint64_t *sums =
			xcalloc(table->rows.count * summary->sum_count + 1, sizeof(*sums));

		add_entries(report, table, column->key, sums);
		vector_resize(&table->summaries, table->rows.count * report->columns.count);
		for (size_t row = 0; row < table->rows.count; row++) {
			struct cell cell = summary->cell(summary, &sums[row * summary->sum_count],
							 total, &report->arena);

			table->summaries.items[row * report->columns.count +
					       (column - report->columns.items)] =
				cell_table_intern(&column->cells, &cell);
		}
	}
}

#include "ui/info/info_output.h"

static void add_fact(struct table *table, const char *name, const char *value)
{
	table_string(table, name, *value ? value : NULL);
}

static void add_event(struct table *table, const struct inventory_event *event)
{
	table_open_record(table);
	table_string(table, "name", event->name);
	table_count(table, "samples", event->weight.samples);
	table_count(table, "period", event->weight.period);
	table_count(table, attr_has(event->attr, ATTR_FREQ) ? "sample_hz" : "sample_period",
		    event->attr->sample_period);
	table_string(table, "stacks", info_stack_kind(event->attr));
	table_count(table, "lost_samples", event->lost_samples);
	table_close_record(table);
}

static void add_summary(struct table *table, const struct inventory *inventory)
{
	const struct recording *recording = inventory->recording;

	table_string(table, "recording", recording->path);
	table_open_list(table, "command", TABLE_JSON_ONLY);
	vector_each(word, &recording->features.command_line)
		table_string(table, NULL, *word);
	table_close_list(table);
	add_fact(table, "host", recording->features.hostname);
	add_fact(table, "kernel", recording->features.os_release);
	add_fact(table, "arch", recording->features.arch);
	table_count(table, "duration_ns", inventory->duration_ns);
	table_count(table, "samples", inventory->samples);
	table_count(table, "lost_records", recording->lost_records);
	table_bool(table, "incomplete", recording->incomplete);
	table_open_list(table, "events", TABLE_JSON_ONLY);
	vector_each(event, &inventory->events)
		add_event(table, event);
	table_close_list(table);
}

static void add_path(struct table *table, const struct info_style *style, const char *name,
		     const char *path)
{
	AUTO_FREE char *shown = path ? info_path(style, path) : NULL;

	table_string(table, name, shown);
}

static void add_attempts(struct table *table, const struct info_style *style,
			 const struct image *image)
{
	static const char *const outcomes[] = { [ATTEMPT_ACCEPTED] = "accepted",
						[ATTEMPT_MISSING] = "missing",
						[ATTEMPT_UNUSABLE] = "unusable",
						[ATTEMPT_OTHER_BUILD] = "other_build",
						[ATTEMPT_CONTRADICTED] = "contradicted" };

	table_open_list(table, "tried", style->verbose ? TABLE_FOLDS : TABLE_JSON_ONLY);
	vector_each(attempt, &image->files.attempts) {
		table_open_record(table);
		add_path(table, style, "path", attempt->path);
		table_string(table, "outcome", outcomes[attempt->outcome]);
		table_string(table, "reason", attempt->reason);
		table_close_record(table);
	}
	table_close_list(table);
}

static void add_share(struct table *table, const struct inventory *inventory, const char *dso,
		      uint64_t samples, uint64_t unnamed)
{
	table_string(table, "dso", dso);
	table_count(table, "samples", samples);
	table_percent(table, "percent", samples, inventory->samples);
	table_count(table, "unnamed_samples", unnamed);
}

static void add_dso(struct table *table, const struct inventory *inventory,
		    const struct inventory_dso *item, const struct info_style *style)
{
	const struct dso *dso = item->dso;

	table_open_record(table);
	add_share(table, inventory, dso->name, item->samples, item->unnamed);
	table_string(table, "path", dso->path);
	add_fact(table, "build_id", build_id_format(&dso->build_id).hex);
	add_path(table, style, "symbols", item->symbols_path);
	add_path(table, style, "lines", item->lines_path);
	add_path(table, style, "unwind", item->unwind_path);
	table_string(table, "unwind_section", item->unwind_section);
	table_string(table, "problem", item->fault ? fault_text(item->fault)->cause : NULL);
	table_string(table, "detail", item->fault_detail);
	table_string(table, "to_mend", item->fault ? fault_text(item->fault)->cure : NULL);
	add_attempts(table, style, item->image);
	table_close_record(table);
}

void info_table_write(const struct inventory *inventory, const struct info_style *style,
		      enum table_format format, struct output *output)
{
	struct table *table = table_new(format, output);

	table_declare(table, "dso");
	table_declare(table, "samples");
	if (!table_is_flat(table))
		add_summary(table, inventory);
	table_open_list(table, "dsos", TABLE_SPREADS);
	vector_each(item, &inventory->dsos)
		add_dso(table, inventory, item, style);
	if (inventory->unmapped_samples) {
		table_open_record(table);
		add_share(table, inventory, "[unknown]", inventory->unmapped_samples,
			  inventory->unmapped_samples);
		table_close_record(table);
	}
	table_close_list(table);
	table_finish(table);
}

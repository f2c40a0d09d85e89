#include "ui/info/info_output.h"

#include <inttypes.h>

enum {
	DSO_INDENT = 10,
	LABEL_WIDTH = 10
};

static void add_label(struct text *text, int indent, const char *label)
{
	text_printf(text, "%*s%-*s", indent, "", LABEL_WIDTH, label);
}

static void add_fact(struct text *text, int indent, const char *label, const char *value)
{
	if (!*value)
		return;
	add_label(text, indent, label);
	text_add_visible(text, value);
	text_add_char(text, '\n');
}

static void add_losses(const struct inventory *inventory, struct text *text)
{
	uint64_t samples = 0, records = inventory->recording->lost_records;

	vector_each(event, &inventory->events)
		samples += event->lost_samples;
	add_label(text, 0, "lost");
	// At its exit perf restates lost records as lost samples, so the two must not be added.
	if (samples || records)
		text_printf(text, "%" PRIu64 " %s", max_u64(samples, records),
			    samples >= records ? "samples" : "records");
	else
		text_add(text, "nothing");
	text_add(text, inventory->recording->incomplete ? ", but the file is incomplete\n" : "\n");
}

static void add_summary(const struct inventory *inventory, struct text *text)
{
	const struct features *features = &inventory->recording->features;
	AUTO(text_fini) struct text command = { 0 };

	vector_each(word, &features->command_line)
		text_printf(&command, "%s%s", command.count ? " " : "", *word);
	add_fact(text, 0, "recording", inventory->recording->path);
	add_fact(text, 0, "command", text_string(&command));
	add_fact(text, 0, "host", features->hostname);
	add_fact(text, 0, "kernel", features->os_release);
	add_fact(text, 0, "arch", features->arch);
	add_label(text, 0, "duration");
	text_printf(text, "%.3f s\n", (double)inventory->duration_ns / (double)NS_PER_SECOND);
	add_label(text, 0, "samples");
	text_printf(text, "%" PRIu64 "\n", inventory->samples);
	add_losses(inventory, text);
}

const char *info_stack_kind(const struct attr *attr)
{
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		return "stack dumps";
	if ((attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	    (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		return "LBR call stacks";
	return attr->sample_type & PERF_SAMPLE_CALLCHAIN ? "call chains" : "no stacks";
}

static void add_event(const struct inventory_event *event, struct text *text)
{
	text_add(text, "  ");
	text_add_visible(text, event->name);
	text_printf(text, ": %" PRIu64 " samples of %" PRIu64 " events, ", event->weight.samples,
		    event->weight.period);
	text_printf(text, attr_has(event->attr, ATTR_FREQ) ? "at %" PRIu64 " Hz" : "1 in %" PRIu64,
		    event->attr->sample_period);
	text_printf(text, ", with %s", info_stack_kind(event->attr));
	if (event->lost_samples)
		text_printf(text, "; %" PRIu64 " lost", event->lost_samples);
	text_add_char(text, '\n');
}

char *info_path(const struct info_style *style, const char *path)
{
	if (style->archive && starts_with(path, style->archive_folder))
		return xasprintf("%s:%s", style->archive, path + strlen(style->archive_folder));
	return xstrdup(path);
}

static void add_path(const struct info_style *style, const char *label, const char *path,
		     const char *remark, struct text *text)
{
	AUTO_FREE char *shown = info_path(style, path ?: "none");

	add_label(text, DSO_INDENT, label);
	text_add_visible(text, shown);
	if (remark) {
		text_add(text, " (");
		text_add_visible(text, remark);
		text_add_char(text, ')');
	}
	text_add_char(text, '\n');
}

/** Places where nothing was are only worth reading if names are missing. */
static void add_attempts(const struct inventory_dso *item, const struct info_style *style,
			 struct text *text)
{
	bool shows_all = style->verbose || (item->fault && item->fault != FAULT_NO_LINES);
	const char *label = "tried";

	vector_each(attempt, &item->image->files.attempts) {
		bool is_missing = attempt->outcome == ATTEMPT_MISSING;

		if (attempt->outcome == ATTEMPT_ACCEPTED ? !style->verbose
							 : is_missing && !shows_all)
			continue;
		add_path(style, label, attempt->path,
			 attempt->reason
				 ?: is_missing ? "not found"
					       : "accepted",
			 text);
		label = "";
	}
}

static void add_fault(const struct inventory_dso *item, struct text *text)
{
	const struct warning_kind *fault = fault_text(item->fault);
	AUTO(text_fini) struct text problem = { 0 };

	text_add(&problem, fault->cause);
	if (item->unnamed)
		text_printf(&problem, "; %" PRIu64 " of %" PRIu64 " samples have no name",
			    item->unnamed, item->samples);
	add_fact(text, DSO_INDENT, "problem", text_string(&problem));
	add_fact(text, DSO_INDENT, "to mend", fault->cure);
}

static void add_heading(const struct inventory *inventory, uint64_t samples, const char *name,
			struct text *text)
{
	if (samples)
		text_printf(text, "\n%7.2f%%  ",
			    100 * (double)samples / (double)inventory->samples);
	else
		text_add(text, "\n callers  ");
	text_add_visible(text, name);
	text_add_char(text, '\n');
}

static void add_dso(const struct inventory *inventory, const struct inventory_dso *item,
		    const struct info_style *style, struct text *text)
{
	const struct dso *dso = item->dso;

	add_heading(inventory, item->samples, dso->kind == DSO_FILE ? dso->path : dso->name, text);
	if (dso->kind == DSO_DATA)
		return;
	if (dso->kind == DSO_KSYMBOL) {
		add_fact(text, DSO_INDENT, "symbols", "the recording");
		return;
	}
	if (dso->kind != DSO_JIT)
		add_fact(text, DSO_INDENT, "build-id",
			 dso->build_id.size ? build_id_format(&dso->build_id).hex : "not recorded");
	add_path(style, "symbols", item->symbols_path, NULL, text);
	add_path(style, "lines", item->lines_path, NULL, text);
	if (dso->kind == DSO_FILE || dso->kind == DSO_VDSO)
		add_path(style, "unwind", item->unwind_path, item->unwind_section, text);
	add_attempts(item, style, text);
	if (item->fault)
		add_fault(item, text);
}

void info_print(const struct inventory *inventory, const struct info_style *style,
		struct text *text)
{
	add_summary(inventory, text);
	text_add(text, "\nEvents\n\n");
	vector_each(event, &inventory->events)
		add_event(event, text);
	if (inventory->samples)
		text_add(text, "\nBinaries, by their share of the samples\n");
	vector_each(item, &inventory->dsos)
		add_dso(inventory, item, style, text);
	if (inventory->unmapped_samples)
		add_heading(inventory, inventory->unmapped_samples,
			    "[unknown]: addresses in no recorded mapping", text);
}

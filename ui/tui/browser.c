#include "ui/tui/browser.h"

enum {
	KEPT_SHEETS = 4
};

struct sheet_job {
	struct browser *browser;
	struct sheet *sheet;
	bool loads;
	struct error *error;
};

struct chain_job {
	struct browser *browser;
	const struct sheet *sheet;
	const struct report_table *table;
	uint32_t row;
	double percent_limit;
	uint64_t generation;
	struct chain *chain;
};

static void kept_sheet_fini(struct kept_sheet *kept)
{
	panes_free(kept->panes);
	sheet_free(kept->sheet);
}

void browser_fini(struct browser *browser)
{
	outline_fini(&browser->outline);
	vector_each(kept, &browser->sheets)
		kept_sheet_fini(kept);
	vector_fini(&browser->sheets);
	interner_fini(&browser->typed);
}

const char *browser_keep(struct browser *browser, const char *text)
{
	return *text ? interner_keep(&browser->typed, text) : NULL;
}

static void show(struct browser *browser)
{
	const struct sheet *sheet = vector_last(&browser->sheets).sheet;
	const struct report_table *shown =
		sheet->report.tables.count ? sheet->report.tables.items : NULL;

	vector_each(table, &sheet->report.tables)
		if (table->first_event == browser->event)
			shown = table;
	browser->event = shown ? shown->first_event : browser->event;
	browser->chain_generation++;
	outline_show(&browser->outline, sheet, shown, browser->filter);
}

static struct kept_sheet take_sheet(struct browser *browser, size_t position)
{
	struct kept_sheet *kept = &browser->sheets.items[position], taken = *kept;

	memmove(kept, kept + 1, (--browser->sheets.count - position) * sizeof(*kept));
	return taken;
}

static bool show_if_kept(struct browser *browser)
{
	for (size_t i = 0; i < browser->sheets.count; i++) {
		if (!sheet_settings_equal(&browser->sheets.items[i].sheet->settings,
					  &browser->wanted))
			continue;
		vector_push(&browser->sheets, take_sheet(browser, i));
		show(browser);
		return true;
	}
	return false;
}

static void make_sheet(void *context)
{
	struct sheet_job *job = context;
	const struct report_source *source = &job->browser->source;
	const struct zoom *zoom = &job->sheet->settings.zoom;

	job->error = job->loads ? source->load(source->context, &job->sheet->settings) : NULL;
	job->error = job->error ?: source->plan(source->context, job->sheet);
	if (!job->error)
		sheet_build(job->sheet, source->profile, source->is_relative);
	if (!job->error && (zoom->dso || zoom->kernel) && !job->sheet->selection.entries.count)
		job->error = error_new("no sample fell in that code itself");
}

/** Keeps @sheet as the most recent but for the one that is shown, which must stay. */
static void keep_sheet(struct browser *browser, struct sheet *sheet)
{
	while (browser->sheets.count >= KEPT_SHEETS && !browser->has_lent_sheet) {
		struct kept_sheet oldest = take_sheet(browser, 0);

		kept_sheet_fini(&oldest);
	}
	vector_push(&browser->sheets, (struct kept_sheet){ sheet, NULL });
	if (browser->sheets.count > 1)
		vector_push(&browser->sheets, take_sheet(browser, browser->sheets.count - 2));
}

static void refuse(struct browser *browser, const struct sheet_job *job)
{
	if (job->loads) {
		screen_fail(&browser->screen, job->error);
		return;
	}
	if (sheet_settings_equal(&browser->wanted, &job->sheet->settings)) {
		screen_say(&browser->screen, "%s", job->error->message);
		browser->wanted = browser->outline.sheet->settings;
	}
	error_free(job->error);
	browser_advance(browser);
}

static void take_made_sheet(void *context, bool is_wanted)
{
	AUTO_FREE struct sheet_job *job = context;
	struct browser *browser = job->browser;

	browser->is_working = false;
	if (!is_wanted || job->error) {
		if (is_wanted)
			refuse(browser, job);
		else
			error_free(job->error);
		sheet_free(job->sheet);
		return;
	}
	keep_sheet(browser, job->sheet);
	if (job->loads)
		browser->wanted = job->sheet->settings;
	browser_advance(browser);
	if (browser_is_settled(browser))
		browser->settled(browser);
}

static void start_sheet(struct browser *browser)
{
	struct sheet_job *job = xmalloc(sizeof(*job));

	*job = (struct sheet_job){ browser, xcalloc(1, sizeof(*job->sheet)),
				   .loads = !browser->outline.sheet };
	job->sheet->settings = browser->wanted;
	browser->has_lent_sheet = false;  // jobs run in order, so the borrowers end before this one
	browser->is_working = true;
	screen_start_job(&browser->screen, (struct job){ job->loads ? "reading" : "sorting",
							 make_sheet, take_made_sheet, job });
}

static void make_chain(void *context)
{
	struct chain_job *job = context;

	job->chain = chain_new(job->sheet, job->table, job->row, job->percent_limit);
}

static void take_made_chain(void *context, bool is_wanted)
{
	AUTO_FREE struct chain_job *job = context;
	struct browser *browser = job->browser;

	browser->is_working = false;
	if (is_wanted && job->generation == browser->chain_generation)
		outline_set_chain(&browser->outline, job->row, job->chain);
	else
		chain_free(job->chain);
	if (is_wanted)
		browser_advance(browser);
}

static void start_chain(struct browser *browser, uint32_t row)
{
	struct chain_job *job = xmalloc(sizeof(*job));

	*job = (struct chain_job){
		browser, browser->outline.sheet,	browser->outline.table,
		row,	 browser->filter.percent_limit, .generation = browser->chain_generation
	};
	browser->is_working = true;
	screen_start_job(&browser->screen,
			 (struct job){ "following calls", make_chain, take_made_chain, job });
}

void browser_advance(struct browser *browser)
{
	bool has_sheet = browser_is_settled(browser) || show_if_kept(browser);
	uint32_t row;

	if (browser->is_working)
		return;
	if (!has_sheet)
		start_sheet(browser);
	else if (outline_wants_chain(&browser->outline, &row))
		start_chain(browser, row);
}

void browser_set_filter(struct browser *browser, struct row_filter filter)
{
	if (filter.percent_limit != browser->filter.percent_limit)
		outline_drop_chains(&browser->outline);
	browser->filter = filter;
	show(browser);
}

void browser_step_event(struct browser *browser, int step)
{
	const struct report *report = &browser->outline.sheet->report;
	size_t position = browser->outline.table - report->tables.items + report->tables.count;

	assert(abs(step) == 1);
	browser->event = report->tables.items[(position + step) % report->tables.count].first_event;
	show(browser);
}

struct panes *browser_panes(struct browser *browser)
{
	struct kept_sheet *kept = &vector_last(&browser->sheets);
	struct panes_input input = browser->source.panes;

	browser->has_lent_sheet = true;
	input.selection = &kept->sheet->selection;
	input.sites = kept->sheet->options.sites;
	kept->panes = kept->panes ?: panes_new(&input);
	return kept->panes;
}

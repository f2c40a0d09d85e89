#include "ui/tui/browser.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "ui/tui/row_text.h"
#include "util/report/row_graphs.h"
#include "util/system/file.h"

struct printed_row {
	uint32_t row;
	char mark;
	char *chain;  // its lines, if it is open and has been made; else NULL
};

/** It has a copy of all that keys can change while it runs. */
struct print_job {
	struct browser *browser;
	const struct sheet *sheet;
	const struct report_table *table;
	double percent_limit;
	VECTOR(struct printed_row) rows;
	char path[sizeof("perf.hist.4294967295")];
	struct error *error;
};

static char *chain_text(const struct chain *chain)
{
	struct text text = { 0 };

	vector_each(line, &chain->visible) {
		chain_add_line(chain, *line, 0, true, &text);
		text_add_char(&text, '\n');
	}
	return text_release(&text);
}

/** For a row that E opened off the screen. A light one is left bare, as in text. */
static void make_missing_chain(const struct print_job *job, struct printed_row *printed)
{
	if (!row_has_graph(&job->sheet->report, job->table, printed->row)) {
		printed->mark = '+';
		return;
	}

	struct chain *chain = chain_new(job->sheet, job->table, printed->row, job->percent_limit);

	chain_fold_all(chain, true);
	printed->chain = chain_text(chain);
	chain_free(chain);
}

static struct error *write_new_file(struct print_job *job, const struct text *text)
{
	unsigned number = 0;
	int fd;

	do {
		snprintf(job->path, sizeof(job->path), "perf.hist.%u", number++);
		fd = open(job->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	} while (fd < 0 && errno == EEXIST);
	if (fd < 0)
		return error_from_errno("cannot create %s", job->path);

	bool is_written = file_write(fd, text->items, text->count);

	if (!close(fd) && is_written)
		return NULL;

	struct error *error = error_from_errno("cannot write %s", job->path);

	unlink(job->path);
	return error;
}

static void print(void *context)
{
	struct print_job *job = context;
	AUTO(row_format_fini) struct row_format format;
	AUTO(text_fini) struct text text = { 0 };

	row_format_init(&format, job->sheet, job->table, &job->browser->source.widths, true, 0);
	row_text_add_titles(&format, &text);
	text_add_char(&text, '\n');
	vector_each(printed, &job->rows) {
		if (printed->mark == '-' && !printed->chain &&
		    !hierarchy_is_inner(job->table, printed->row))
			make_missing_chain(job, printed);
		row_text_add(&format, printed->row, printed->mark, &text);
		text_add_char(&text, '\n');
		text_add(&text, printed->chain ?: "");
	}
	job->error = write_new_file(job, &text);
}

static void tell(void *context, bool is_wanted)
{
	AUTO_FREE struct print_job *job = context;

	if (is_wanted && job->error)
		screen_say(&job->browser->screen, "%s", job->error->message);
	else if (is_wanted)
		screen_say(&job->browser->screen, "%s written", job->path);
	error_free(job->error);
	vector_each(printed, &job->rows)
		free(printed->chain);
	vector_fini(&job->rows);
}

void browser_print(struct browser *browser)
{
	const struct outline *outline = &browser->outline;
	struct print_job *job = xmalloc(sizeof(*job));

	assert(browser_is_settled(browser));
	*job = (struct print_job){ browser, outline->sheet, outline->table,
				   .percent_limit = browser->filter.percent_limit };
	vector_each(row, &outline->rows) {
		const struct fold *fold = &outline->folds[*row];

		vector_push(&job->rows, (struct printed_row){ *row, outline_mark(outline, *row),
							      fold->is_open && fold->chain
								      ? chain_text(fold->chain)
								      : NULL });
	}
	browser->has_lent_sheet = true;
	screen_start_job(&browser->screen, (struct job){ "writing", print, tell, job });
}

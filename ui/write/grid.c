#include "ui/write/grid.h"

uint32_t grid_column(struct grid *grid, const char *name)
{
	return interner_add_string(&grid->columns, name);
}

struct grid_cell grid_cell(struct grid *grid, const char *column, const char *text, bool is_number)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, text);
	return (struct grid_cell){ arena_string(&grid->arena, visible.items, visible.count),
				   grid_column(grid, column), is_number };
}

void grid_add_line(struct grid *grid, const struct grid_cell *cells, size_t count)
{
	vector_extend(&grid->cells, cells, count);
	grid_end_line(grid);
}

void grid_end_cell(struct grid *grid, const char *column, bool is_number)
{
	vector_push(&grid->cells, grid_cell(grid, column, text_string(&grid->cell), is_number));
	grid->cell.count = 0;
}

void grid_end_line(struct grid *grid)
{
	vector_push(&grid->line_ends, grid->cells.count);
}

void grid_fini(struct grid *grid)
{
	interner_fini(&grid->columns);
	vector_fini(&grid->cells);
	vector_fini(&grid->line_ends);
	text_fini(&grid->cell);
	arena_fini(&grid->arena);
}

/** Puts each cell of a line in its column. Line 0 is the heading, whose texts go in @arena. */
static void lay_out(const struct grid *grid, size_t line, struct grid_cell *cells,
		    struct arena *arena)
{
	for (uint32_t column = 0; column < interner_count(&grid->columns); column++) {
		AUTO(text_fini) struct text title = { 0 };

		if (!line)
			text_add_visible(&title, interner_get(&grid->columns, column));
		cells[column] = (struct grid_cell){
			.text = line ? "" : arena_strdup(arena, text_string(&title))
		};
	}
	for (size_t i = line > 1 ? grid->line_ends.items[line - 2] : 0;
	     line && i < grid->line_ends.items[line - 1]; i++)
		cells[grid->cells.items[i].column] = grid->cells.items[i];
}

static bool begins_formula(const char *text, const char *ignored)
{
	char first = text[strspn(text, ignored)];

	return first && strchr("=+-@", first);
}

/** Where the separator is a semicolon, a spreadsheet begins a cell at one, even within quotes. */
static void add_csv_field(struct text *text, struct grid_cell cell)
{
	bool is_quoted = strpbrk(cell.text, ",\"");

	for (const char *at = cell.text; !is_quoted && (at = strchr(at, ';'));)
		is_quoted = begins_formula(++at, " ");
	text_add(text, is_quoted ? "\"" : "");
	if (!cell.is_number && begins_formula(cell.text, " "))
		text_add_char(text, '\'');
	for (const char *at = cell.text; *at; at++) {
		text_add_char(text, *at);
		if (*at == '"')
			text_add_char(text, '"');
		else if (*at == ';' && begins_formula(at + 1, " \""))
			text_add_char(text, '\'');
	}
	text_add(text, is_quoted ? "\"" : "");
}

void grid_write_csv(const struct grid *grid, struct output *output)
{
	size_t columns = interner_count(&grid->columns);
	AUTO_FREE struct grid_cell *cells = xcalloc(columns, sizeof(*cells));
	AUTO(arena_fini) struct arena titles = { 0 };

	for (size_t line = grid->has_written_heading; columns && line <= grid->line_ends.count;
	     line++) {
		lay_out(grid, line, cells, &titles);
		for (size_t column = 0; column < columns; column++) {
			text_add(&output->text, column ? "," : "");
			add_csv_field(&output->text, cells[column]);
		}
		text_add(&output->text, "\r\n");
		output_drain(output);
	}
}

void grid_flush_csv(struct grid *grid, struct output *output)
{
	grid_write_csv(grid, output);
	grid->has_written_heading = true;
	grid->cells.count = grid->line_ends.count = 0;
	arena_fini(&grid->arena);
}

static size_t width_of(struct grid_cell cell)
{
	return text_columns(cell.text, strlen(cell.text));
}

void grid_flush_text(struct grid *grid, struct output *output)
{
	size_t columns = interner_count(&grid->columns);
	AUTO_FREE struct grid_cell *cells = xcalloc(columns, sizeof(*cells));
	AUTO_FREE size_t *widths = xcalloc(columns, sizeof(*widths));
	AUTO_FREE bool *has_numbers = xcalloc(columns, sizeof(*has_numbers));
	AUTO(arena_fini) struct arena titles = { 0 };

	lay_out(grid, 0, cells, &titles);
	for (size_t column = 0; column < columns; column++)
		widths[column] = width_of(cells[column]);
	vector_each(cell, &grid->cells) {
		widths[cell->column] = max_u64(widths[cell->column], width_of(*cell));
		has_numbers[cell->column] |= cell->is_number;
	}
	for (size_t line = 0; columns && line <= grid->line_ends.count; line++) {
		// Spaces are added only before more text, so that no line ends in them.
		size_t owed = 0;

		lay_out(grid, line, cells, &titles);
		for (size_t column = 0; column < columns; column++) {
			size_t slack = widths[column] - width_of(cells[column]);

			owed += has_numbers[column] ? slack : 0;
			if (*cells[column].text) {
				text_repeat(&output->text, ' ', (ptrdiff_t)owed);
				text_add(&output->text, cells[column].text);
				owed = 0;
			}
			owed += 2 + (has_numbers[column] ? 0 : slack);
		}
		text_add_char(&output->text, '\n');
		output_drain(output);
	}
	grid_fini(grid);
	*grid = (struct grid){ 0 };
}

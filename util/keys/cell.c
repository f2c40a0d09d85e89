#include "util/keys/cell.h"

uint64_t cell_hash(const struct cell *cell)
{
	uint64_t hash = hash_pair(cell->number, cell->identity);

	if (cell->text)
		hash = hash_pair(hash, hash_string(cell->text));
	return cell->scope ? hash_pair(hash, hash_string(cell->scope)) : hash;
}

static int compare_texts(const char *a, const char *b)
{
	return a == b ? 0 : strcmp(a ?: "", b ?: "");
}

int cell_compare(const struct cell *a, const struct cell *b)
{
	int by_number = COMPARE(a->number, b->number);

	if (by_number && a->form == CELL_THREAD && b->form == CELL_THREAD)
		return by_number;
	return COMPARE(!a->text, !b->text)		       ?: compare_texts(a->text, b->text)
		       ?: by_number			       ?: COMPARE(a->form, b->form)
		       ?: compare_texts(a->scope, b->scope) ?: COMPARE(a->identity, b->identity);
}

static char marker_of(unsigned cpumode)
{
	switch (cpumode) {
	case PERF_RECORD_MISC_KERNEL:
		return 'k';
	case PERF_RECORD_MISC_USER:
		return '.';
	case PERF_RECORD_MISC_GUEST_KERNEL:
		return 'g';
	case PERF_RECORD_MISC_GUEST_USER:
		return 'u';
	default:
		return 'H';
	}
}

void cell_set_example(struct cell *cell, const struct profile *profile, struct site site)
{
	cell->example = site;
	if (cell->form >= CELL_SYMBOL && cell->form <= CELL_ADDRESS)
		cell->marker = marker_of(profile_frame(profile, site.frame)->cpumode);
}

void cell_format(const struct cell *cell, void (*add_name)(struct text *, const char *),
		 struct text *text)
{
	if (cell->form == CELL_THREAD)
		text_printf(text, "%d:", (int)cell->number);
	if (cell->text)
		add_name(text, cell->text);
	switch (cell->form) {
	case CELL_NUMBER:
	case CELL_CPU:
		text_add_decimal(text, cell->number, cell->form == CELL_CPU ? 3 : 0, '0');
		break;
	case CELL_NEGATIVE:
		text_add_char(text, '-');
		text_add_decimal(text, -cell->number, 0, '0');
		break;
	case CELL_TENTHS:
		text_printf(text, "%.1f", (double)cell->number / 10);
		break;
	case CELL_PERCENT:
		text_printf(text, "%.2f%%", (double)cell->number / 100);
		break;
	case CELL_TIME:
	case CELL_EXACT_TIME:
		text_add_decimal(text, cell->number / NS_PER_SECOND, 0, '0');
		text_add_char(text, '.');
		if (cell->number % 1000 || cell->form == CELL_EXACT_TIME)
			text_add_decimal(text, cell->number % NS_PER_SECOND, 9, '0');
		else
			text_add_decimal(text, cell->number % NS_PER_SECOND / 1000, 6, '0');
		break;
	case CELL_SYMBOL_OFFSET:
		text_add(text, "+0x");
		text_add_hex(text, cell->number, 0, '0');
		break;
	case CELL_INLINED:
		text_add(text, " (inlined)");
		break;
	case CELL_ADDRESS:
		text_add(text, cell->number ? "0x" : "");
		text_add_hex(text, cell->number, 16, '0');
		break;
	case CELL_LINE:
	case CELL_PAST_SYMBOL:
		text_add_char(text, cell->form == CELL_LINE ? ':' : '+');
		text_add_decimal(text, cell->number, 0, '0');
		break;
	case CELL_IN_DSO:
		text_add_char(text, '[');
		text_add_hex(text, cell->number, 0, '0');
		text_add_char(text, ']');
		break;
	default:
		break;
	}
}

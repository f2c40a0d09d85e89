#include "ui/write/colour.h"

#include "ui/write/quantity.h"
#include <math.h>
#include <unistd.h>

bool colour_is_wanted(int fd)
{
	const char *no_color = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(fd) && !(no_color && *no_color) && !(terminal && !strcmp(terminal, "dumb"));
}

bool colour_is_chosen(const char *when, int fd)
{
	return !when || !strcmp(when, "auto") ? colour_is_wanted(fd) : strcmp(when, "never") != 0;
}

static void add_two_decimals(struct text *text, double value, int width)
{
	double hundredths = value * 100, rounded = rint(hundredths);

	// printf is slow, and is needed only to round a value that lies about half way.
	if (hundredths > 1e9 || fabs(hundredths - rounded) > 0.499) {
		text_printf(text, "%*.2f", width, value);
		return;
	}
	text_add_decimal(text, (uint64_t)rounded / 100, width - 3, ' ');
	text_add_char(text, '.');
	text_add_decimal(text, (uint64_t)rounded % 100, 2, '0');
}

void colour_add_percent(struct text *text, uint64_t part, uint64_t whole, int width, bool colour)
{
	double percent = quantity_percent(part, whole);

	colour &= percent > 0.5;
	if (colour)
		text_add(text, percent >= 5 ? COLOUR_RED : COLOUR_GREEN);
	add_two_decimals(text, percent, width);
	text_add_char(text, '%');
	if (colour)
		text_add(text, COLOUR_OFF);
}

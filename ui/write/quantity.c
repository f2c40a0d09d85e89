#include "ui/write/quantity.h"

#include <inttypes.h>

void quantity_add_count(struct text *text, uint64_t count)
{
	uint64_t unit = 1;

	while (count / unit >= 1000)
		unit *= 1000;
	text_add_decimal(text, count / unit, 0, ' ');
	while (unit /= 1000) {
		text_add_char(text, ',');
		text_add_decimal(text, count / unit % 1000, 3, '0');
	}
}

void quantity_add_seconds(struct text *text, uint64_t time_ns)
{
	text_printf(text, "%" PRIu64 ".%06" PRIu64, time_ns / NS_PER_SECOND,
		    time_ns % NS_PER_SECOND / 1000);
}

void quantity_add_duration(struct text *text, uint64_t duration_ns, uint64_t scale_ns)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	double value = (double)duration_ns;
	size_t unit = 0;

	for (; scale_ns >= 1000 && unit + 1 < ARRAY_LEN(units); scale_ns /= 1000, unit++)
		value /= 1000;
	text_printf(text, "%g %s", value, units[unit]);
}

void quantity_add_exact_seconds(struct text *text, uint64_t time_ns)
{
	text_printf(text, "%" PRIu64 ".%09" PRIu64, time_ns / NS_PER_SECOND,
		    time_ns % NS_PER_SECOND);
}

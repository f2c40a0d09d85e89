#include "util/profile/units.h"

#include <strings.h>

#include "util/base/text.h"

#define TIME "nanoseconds"
#define SIZE "bytes"

static const struct unit {
	const char *name, *symbol, *base;
	uint64_t factor;
} units[] = {
	{ "nanosecond", "ns", TIME, 1 },
	{ "microsecond", "us", TIME, 1000 },
	{ "millisecond", "ms", TIME, 1000000 },
	{ "second", "s", TIME, NS_PER_SECOND },
	{ "minute", "min", TIME, UINT64_C(60) * NS_PER_SECOND },
	{ "hour", "hr", TIME, UINT64_C(3600) * NS_PER_SECOND },
	{ "byte", "b", SIZE, 1 },
	{ "kilobyte", "kb", SIZE, 1 << 10 },
	{ "megabyte", "mb", SIZE, 1 << 20 },
	{ "gigabyte", "gb", SIZE, 1 << 30 },
	{ "count", "", "count", 1 },
};

static const struct unit *unit_named(const char *name)
{
	for (const struct unit *unit = units; unit < units + ARRAY_LEN(units); unit++) {
		size_t length = strlen(unit->name);

		if (!strcasecmp(name, unit->symbol) ||
		    (!strncasecmp(name, unit->name, length) &&
		     (!name[length] || !strcasecmp(name + length, "s"))))
			return unit;
	}
	return NULL;
}

static bool convert(struct profile *profile, struct profile_event *event, const struct unit *unit)
{
	bool overflows = false;

	event->unit = unit->base;
	if (unit->factor > 1)
		vector_each(entry, &profile->entries)
			if (entry->event == event - profile->events.items)
				overflows |= __builtin_mul_overflow(
					entry->weight.period, unit->factor, &entry->weight.period);
	return !overflows;
}

struct error *units_reconcile(struct profile *a, const char *a_name, struct profile *b,
			      const char *b_name)
{
	vector_each(ours, &a->events) {
		vector_each(theirs, &b->events) {
			if (strcmp(ours->name, theirs->name) != 0 ||
			    !strcmp(ours->unit, theirs->unit))
				continue;

			const struct unit *from = unit_named(ours->unit),
					  *to = unit_named(theirs->unit);

			if (!from || !to || strcmp(from->base, to->base) != 0)
				return error_new(
					"%s has %s in %s, and %s in %s, which cannot be converted",
					a_name, ours->name, ours->unit, b_name, theirs->unit);
			if (!convert(a, ours, from) || !convert(b, theirs, to))
				return error_new("%s of %s and %s is too large to count in %s",
						 ours->name, a_name, b_name, from->base);
		}
	}
	return NULL;
}

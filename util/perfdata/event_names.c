#include "util/perfdata/event_names.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

#include "util/base/text.h"

static const char *const hardware_events[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

static const char *const software_events[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};

static void add_cache_name(struct text *name, uint64_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const operations[][2] = {
		{ "loads", "load-misses" },
		{ "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	uint64_t cache = bits_at(config, 0, 8), operation = bits_at(config, 8, 8);
	uint64_t result = bits_at(config, 16, 8);

	if (cache < ARRAY_LEN(caches) && operation < ARRAY_LEN(operations) && result < 2)
		text_printf(name, "%s-%s", caches[cache], operations[operation][result]);
	else
		text_add(name, "invalid-cache");
}

static void add_base_name(struct text *name, const struct attr *attr)
{
	uint32_t number = (uint32_t)attr->config;  // on a hybrid CPU, the top half names the PMU

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		text_add(name, number < ARRAY_LEN(hardware_events) ? hardware_events[number]
								   : "unknown-hardware");
		break;
	case PERF_TYPE_SOFTWARE:
		text_add(name, number < ARRAY_LEN(software_events) ? software_events[number]
								   : "unknown-software");
		break;
	case PERF_TYPE_HW_CACHE:
		add_cache_name(name, attr->config);
		break;
	case PERF_TYPE_BREAKPOINT:
		text_printf(name, "mem:0x%" PRIx64 ":%s%s%s", attr->config1,
			    attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			    attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			    attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
		break;
	default:
		text_printf(name, "raw 0x%" PRIx64, attr->config);
	}
}

/** If any of these modes is excluded, adds the letters of those that are not. */
static void add_modes(struct text *name, const char *letters, const bool *excluded)
{
	bool any = false;

	for (size_t i = 0; letters[i]; i++)
		any |= excluded[i];
	for (size_t i = 0; any && letters[i]; i++)
		if (!excluded[i])
			text_add_char(name, letters[i]);
}

static void add_modifiers(struct text *name, const struct attr *attr)
{
	const bool levels[] = { attr_has(attr, ATTR_EXCLUDE_KERNEL),
				attr_has(attr, ATTR_EXCLUDE_USER),
				attr_has(attr, ATTR_EXCLUDE_HV) };
	const bool machines[] = { attr_has(attr, ATTR_EXCLUDE_HOST),
				  attr_has(attr, ATTR_EXCLUDE_GUEST) };

	text_add_char(name, ':');

	size_t start = name->count;

	add_modes(name, "kuh", levels);
	text_repeat(name, 'p', attr_precision(attr));
	add_modes(name, "HG", machines);
	if (name->count == start)
		name->count--;
}

static const char *make_name(struct recording *recording, const struct attr *attr)
{
	struct arena *arena = &recording->arena;

	if (attr->type == PERF_TYPE_TRACEPOINT) {
		const struct tracepoint_format *format =
			tracing_data_find(&recording->features.tracing_data, attr->config);

		return format ? arena_printf(arena, "%s:%s", format->system, format->name)
			      : "unknown tracepoint";
	}
	if (attr->type >= PERF_TYPE_MAX)
		return arena_printf(arena, "unknown attr type: %" PRIu32, attr->type);

	AUTO(text_fini) struct text name = { 0 };

	add_base_name(&name, attr);
	add_modifiers(&name, attr);
	return arena_strdup(arena, text_string(&name));
}

/** hiperf has words of its own for the generic events, such as hw-cpu-cycles for cycles. */
static bool has_foreign_name(const struct recording *recording, const struct event *event)
{
	return recording->features.from_hiperf &&
	       (event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_SOFTWARE);
}

void event_names_complete(struct recording *recording)
{
	const struct string_vector *listed = &recording->features.event_names;

	for (size_t i = 0; i < recording->events.count; i++) {
		struct event *event = &recording->events.items[i];

		if (!event->name && i < listed->count && *listed->items[i])
			event->name = listed->items[i];
		if (!event->name || has_foreign_name(recording, event))
			event->name = make_name(recording, &event->attr);
	}
}

const char *event_name_modifiers(const char *name)
{
	const char *colon = strrchr(name, ':');

	return colon && !colon[1 + strspn(colon + 1, "ukhIGHpPSDWe")] ? colon : name + strlen(name);
}

#include "cmd/common/verbose.h"

#include <inttypes.h>
#include <stdio.h>

#include "cmd/common/exit_status.h"
#include "ui/write/json.h"
#include "util/base/meters.h"

const struct cli_option verbose_option_group[] = {
	{ "verbose", 'v', CLI_FLAG, offsetof(struct invocation, is_verbose), NULL,
	  "show the time of each stage, and how the caches fared" },
	{ 0 },
};

#define each_meter(meter, all) \
	for (__typeof__(*(all)) *meter = all; meter < (all) + MAX_METERS && meter->name; meter++)

static void add_times(struct text *text, const char *name, struct times times)
{
	text_printf(text, "perfsift: %-26s %10.1f %10.1f %10.1f\n", name,
		    (double)times.wall_ns / 1e6, (double)times.cpu_ns / 1e6,
		    (double)times.serial_ns / 1e6);
}

static void add_table(const struct meters *meters, struct text *text)
{
	struct times all = { 0 };

	text_printf(text, "perfsift: %-26s %10s %10s %10s\n", "stage", "wall ms", "CPU ms",
		    "serial ms");
	each_meter(stage, meters->stages) {
		if (stage->is_aside)
			continue;
		add_times(text, stage->name, stage->times);
		all.wall_ns += stage->times.wall_ns;
		all.cpu_ns += stage->times.cpu_ns;
		all.serial_ns += stage->times.serial_ns;
	}
	add_times(text, "total", all);
	text_printf(text, "perfsift: serial share: %.1f%%\n",
		    100 * (double)all.serial_ns / (double)(all.cpu_ns ?: 1));
	each_meter(stage, meters->stages)
		if (stage->is_aside)
			text_printf(text, "perfsift: beside these, on one thread: %s, %.1f ms\n",
				    stage->name, (double)stage->times.serial_ns / 1e6);
	each_meter(cache, meters->caches)
		text_printf(text, "perfsift: cache of %s: %" PRIu64 " hits, %" PRIu64 " misses\n",
			    cache->name, cache->hits, cache->misses);
}

static void add_json_lines(const struct meters *meters, struct text *text)
{
	AUTO(json_fini) struct json json;

	json_init(&json, text, JSON_COMPACT);
	each_meter(stage, meters->stages) {
		json_open_object(&json);
		JSON_MEMBER(&json, "stage", string, stage->name);
		JSON_MEMBER(&json, "wall_ns", unsigned, stage->times.wall_ns);
		JSON_MEMBER(&json, "cpu_ns", unsigned, stage->times.cpu_ns);
		JSON_MEMBER(&json, "serial_ns", unsigned, stage->times.serial_ns);
		JSON_MEMBER(&json, "aside", bool, stage->is_aside);
		json_close_object(&json);
		json_next_line(&json);
	}
	each_meter(cache, meters->caches) {
		json_open_object(&json);
		JSON_MEMBER(&json, "cache", string, cache->name);
		JSON_MEMBER(&json, "hits", unsigned, cache->hits);
		JSON_MEMBER(&json, "misses", unsigned, cache->misses);
		json_close_object(&json);
		json_next_line(&json);
	}
}

void verbose_print_meters(void)
{
	const struct meters meters = meters_read();
	AUTO(text_fini) struct text text = { 0 };

	if (messages_are_json())
		add_json_lines(&meters, &text);
	else
		add_table(&meters, &text);
	fputs(text_string(&text), stderr);
}

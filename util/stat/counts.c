#include "util/stat/counts.h"

#include <inttypes.h>
#include <math.h>

#include "util/perfdata/record_bytes.h"
#include "util/replay/ordered_stream.h"
#include "util/stat/metrics.h"

enum {
	UPDATE_UNIT = 0,
	UPDATE_SCALE = 1,
	CONFIG_GROUPING = 0,
	CONFIG_INTERVAL = 1,
	CONFIG_SCALE = 2,
	THREAD_NAME_SIZE = 16,
};

/** One counter's totals since the start of the run. */
struct reading {
	uint64_t value, enabled_ns, running_ns;
};

struct unit {
	const char *name;
	double scale;
	bool is_supported;
};

/** A count of the round at hand, while it is summed. */
struct sum {
	uint32_t group, event;
	struct count count;
};

static uint64_t sum_hash(const struct sum *sum)
{
	return hash_pair(sum->group, sum->event);
}

static bool sum_equal(const struct sum *a, const struct sum *b)
{
	return a->group == b->group && a->event == b->event;
}

DEFINE_TABLE(sums, struct sum, sum_hash, sum_equal);

struct pass {
	const struct recording *recording;
	const struct count_options *options;
	struct record_bytes bytes;
	struct round round;
	bool scales;
	uint64_t rounds;
	struct error *error;

	struct unit *units;  // for each event
	struct string_vector threads;
	struct u64_vector cores;
	struct u32_vector dies;
	struct interner counters;  // by event, CPU and thread
	VECTOR(struct reading) readings;
	struct interner groups;
	struct sums sums;
	struct arena arena;
};

static void skip_strings(struct cursor *bytes)
{
	for (size_t left = cursor_fit(bytes, cursor_u32(bytes), sizeof(uint32_t)); left; left--)
		cursor_take(bytes, cursor_u32(bytes));
}

static void read_topology(struct pass *pass)
{
	const struct features *features = &pass->recording->features;
	struct cursor bytes = features->sections[FEATURE_CPU_TOPOLOGY];

	if (!features->socket_of_cpu.count)
		return;
	skip_strings(&bytes);
	skip_strings(&bytes);
	for (size_t i = 0; i < features->socket_of_cpu.count; i++) {
		vector_push(&pass->cores, cursor_u32(&bytes));
		cursor_u32(&bytes);
	}
	skip_strings(&bytes);
	// Old headers have no dies, and the cursor then gives zeros.
	for (size_t i = 0; i < features->socket_of_cpu.count; i++)
		vector_push(&pass->dies, cursor_u32(&bytes));
}

/** False if the recording does not say which group the counter is in. */
static bool name_group(const struct pass *pass, uint32_t cpu, uint32_t thread, struct text *name)
{
	const struct features *features = &pass->recording->features;
	enum count_grouping grouping = pass->round.grouping;
	uint32_t node = topology_node_of_cpu(&features->topology, cpu);

	switch (grouping) {
	case COUNTS_AS_RECORDED:
	case COUNTS_IN_ALL:
		return true;
	case COUNTS_BY_THREAD:
		text_add(name, thread < pass->threads.count ? pass->threads.items[thread] : "");
		return thread < pass->threads.count;
	case COUNTS_BY_CPU:
		text_printf(name, "CPU%" PRIu32, cpu);
		return (int32_t)cpu >= 0;
	case COUNTS_BY_NODE:
		text_printf(name, "N%" PRIu32, node);
		return node != NO_NODE;
	default:
		if (cpu >= pass->cores.count)
			return false;
		text_printf(name, "S%" PRId32, (int32_t)features->socket_of_cpu.items[cpu]);
		if (grouping != COUNTS_BY_SOCKET)
			text_printf(name, "-D%" PRId32, (int32_t)pass->dies.items[cpu]);
		if (grouping == COUNTS_BY_CORE)
			text_printf(name, "-C%" PRId32, (int32_t)pass->cores.items[cpu]);
		return true;
	}
}

static struct count *count_of(struct pass *pass, uint32_t group, uint32_t event)
{
	const struct unit *unit = &pass->units[event];
	struct count blank = { &pass->recording->events.items[event],
			       interner_get(&pass->groups, group),
			       .state =
				       unit->is_supported ? COUNT_IS_MISSING : COUNT_IS_UNSUPPORTED,
			       .unit = unit->name ?: "",
			       .has_fraction = unit->scale && floor(unit->scale) != unit->scale };

	return &sums_upsert(&pass->sums, &(struct sum){ group, event, blank })->count;
}

/** What the counter gained since the round before. */
static struct reading advance(struct pass *pass, const uint32_t key[3], struct reading now)
{
	uint32_t position = interner_add(&pass->counters, key, 3 * sizeof(*key));

	if (position == pass->readings.count)
		vector_resize(&pass->readings, position + 1);

	struct reading before = pass->readings.items[position];

	pass->readings.items[position] = now;
	// With --repeat each run starts from zero.
	if (!pass->round.is_interval || now.value < before.value ||
	    now.enabled_ns < before.enabled_ns || now.running_ns < before.running_ns)
		return now;
	return (struct reading){ now.value - before.value, now.enabled_ns - before.enabled_ns,
				 now.running_ns - before.running_ns };
}

static void take_count(struct pass *pass, struct cursor body)
{
	const struct event *event = recording_event_of_id(pass->recording, cursor_u64(&body));
	uint32_t cpu = cursor_u32(&body), thread = cursor_u32(&body);
	struct reading reading = { .value = cursor_u64(&body) };
	AUTO(text_fini) struct text group = { 0 };

	reading.enabled_ns = cursor_u64(&body);
	reading.running_ns = cursor_u64(&body);
	if (!event || body.overrun)
		return;
	if (!name_group(pass, cpu, thread, &group)) {
		pass->error = error_new(
			"%s %s", pass->recording->path,
			(int32_t)cpu < 0 ? "has no counts by CPU; those need 'perf stat record -a'"
					 : "does not say where its counters belong");
		return;
	}

	uint32_t position = (uint32_t)(event - pass->recording->events.items);
	struct unit *unit = &pass->units[position];

	unit->is_supported = true;
	reading = advance(pass, (uint32_t[]){ position, cpu, thread }, reading);

	struct count *count =
		count_of(pass, interner_add_string(&pass->groups, text_string(&group)), position);
	double value = (double)reading.value * (unit->scale ?: 1);

	count->cpu_count += !thread;
	count->enabled_ns += reading.enabled_ns;
	count->running_ns += reading.running_ns;
	if (!reading.running_ns || !reading.enabled_ns)
		return;
	if (pass->scales && reading.running_ns < reading.enabled_ns)
		value *= (double)reading.enabled_ns / (double)reading.running_ns;
	count->value += value;
	count->state = COUNT_IS_KNOWN;
}

static int compare_by_group(const void *left, const void *right, UNUSED void *context)
{
	const struct count *a = left, *b = right;

	return strverscmp(a->group, b->group) ?: COMPARE(a->event, b->event);
}

static int compare_by_event(const void *left, const void *right, void *context)
{
	return COMPARE(((const struct count *)left)->event, ((const struct count *)right)->event)
		       ?: compare_by_group(left, right, context);
}

static void end_round(struct pass *pass, uint64_t time_ns)
{
	struct round *round = &pass->round;

	// An event that was never read has one line, and not one for each group.
	if (!interner_count(&pass->groups))
		interner_add_string(&pass->groups, "");
	for (uint32_t event = 0; event < pass->recording->events.count; event++)
		if (!pass->units[event].is_supported)
			count_of(pass, 0, event);
	round->is_first = !pass->rounds++;
	round->length_ns = time_ns - (round->is_interval ? min_u64(round->time_ns, time_ns) : 0);
	round->time_ns = time_ns;
	round->counts.count = 0;
	vector_each(sum, &pass->sums)
		vector_push(&round->counts, sum->count);
	sums_fini(&pass->sums);
	vector_sort(&round->counts, compare_by_group, NULL);
	for (size_t first = 0, end = 0; first < round->counts.count; first = end) {
		struct count *counts = round->counts.items;

		while (end < round->counts.count && counts[end].group == counts[first].group)
			end++;
		metrics_add(counts + first, end - first, round->length_ns);
	}
	if (round->grouping == COUNTS_BY_CPU || round->grouping == COUNTS_BY_THREAD)
		vector_sort(&round->counts, compare_by_event, NULL);
	pass->options->observe(pass->options->observer, round);
}

/** The numbers of the rarer groupings differ between versions of perf, but its options do not. */
static enum count_grouping recorded_grouping(const struct recording *recording, uint64_t mode)
{
	static const enum count_grouping modes[] = { COUNTS_BY_CPU, COUNTS_IN_ALL, COUNTS_BY_SOCKET,
						     COUNTS_BY_DIE };

	if (mode < ARRAY_LEN(modes))
		return modes[mode];
	vector_each(word, &recording->features.command_line) {
		if (!strcmp(*word, "--per-core"))
			return COUNTS_BY_CORE;
		if (!strcmp(*word, "--per-node"))
			return COUNTS_BY_NODE;
		if (!strcmp(*word, "--per-thread"))
			return COUNTS_BY_THREAD;
	}
	return COUNTS_IN_ALL;
}

static void take_config(struct pass *pass, struct cursor body)
{
	for (size_t left = cursor_fit(&body, cursor_u64(&body), 2 * sizeof(uint64_t)); left;
	     left--) {
		uint64_t tag = cursor_u64(&body), value = cursor_u64(&body);

		if (tag == CONFIG_GROUPING && !pass->options->grouping)
			pass->round.grouping = recorded_grouping(pass->recording, value);
		else if (tag == CONFIG_INTERVAL)
			pass->round.is_interval = value;
		else if (tag == CONFIG_SCALE)
			pass->scales = value;
	}
}

static void take_threads(struct pass *pass, struct cursor body)
{
	pass->threads.count = 0;
	for (size_t left =
		     cursor_fit(&body, cursor_u64(&body), sizeof(uint64_t) + THREAD_NAME_SIZE);
	     left; left--) {
		int32_t tid = (int32_t)cursor_u64(&body);
		const char *name = (const char *)cursor_take(&body, THREAD_NAME_SIZE);

		vector_push(&pass->threads, arena_printf(&pass->arena, "%.*s-%" PRId32,
							 THREAD_NAME_SIZE, name, tid));
	}
}

static void take_update(struct pass *pass, struct cursor body)
{
	uint64_t kind = cursor_u64(&body);
	const struct event *event = recording_event_of_id(pass->recording, cursor_u64(&body));
	struct unit *unit = event ? &pass->units[event - pass->recording->events.items] : NULL;

	if (unit && kind == UPDATE_UNIT) {
		unit->name = arena_strdup(&pass->arena, cursor_string(&body));
	} else if (unit && kind == UPDATE_SCALE) {
		uint64_t bits = cursor_u64(&body);

		memcpy(&unit->scale, &bits, sizeof(bits));
		unit->scale = isfinite(unit->scale) ? unit->scale : 0;
	}
}

static void take_round(struct pass *pass, struct cursor body)
{
	bool is_final = cursor_u64(&body);
	uint64_t time_ns = cursor_u64(&body);

	// After intervals, perf marks the end of the run with a round that has no counts.
	if (!body.overrun && (pass->sums.count || !(is_final && pass->rounds)))
		end_round(pass, time_ns);
}

static bool take_batch(void *context, UNUSED unsigned worker, const struct batch *batch)
{
	static void (*const takers[RECORD_TYPE_LIMIT])(struct pass *, struct cursor) = {
		[RECORD_THREAD_MAP] = take_threads,  [RECORD_STAT_CONFIG] = take_config,
		[RECORD_STAT] = take_count,	     [RECORD_STAT_ROUND] = take_round,
		[RECORD_EVENT_UPDATE] = take_update,
	};
	struct pass *pass = context;

	for (size_t i = 0; i < batch->count && !pass->error; i++) {
		const struct record_head *head = &batch->items[i]->head;

		if (head->type < ARRAY_LEN(takers) && takers[head->type] &&
		    record_bytes_read(&pass->bytes, pass->recording, head))
			takers[head->type](pass, raw_record_body(pass->bytes.raw));
	}
	return !pass->error;
}

struct error *counts_read(const struct answer *answer, const struct count_options *options)
{
	const struct recording *recording = answer->replay.recording;
	AUTO_FREE struct unit *units = xcalloc(recording->events.count, sizeof(*units));
	struct pass pass = { recording, options,
			     .round.grouping = options->grouping ?: COUNTS_IN_ALL, .scales = true,
			     .units = units };

	if (!recording->record_counts[RECORD_STAT_ROUND])
		return error_new("%s has no counts of 'perf stat record'; %s", recording->path,
				 recording->record_counts[PERF_RECORD_SAMPLE]
					 ? "'perfsift report' shows its samples"
					 : "it may have been cut short");
	read_topology(&pass);

	struct error *error = ordered_stream_run(
		&answer->replay, &(struct window){ 0 },
		&(struct ordered_consumer){ RECORDS_OF_PERF, &pass, .finish = take_batch,
					    .keeps_file_order = true });

	record_bytes_fini(&pass.bytes);
	vector_fini(&pass.round.counts);
	vector_fini(&pass.threads);
	vector_fini(&pass.cores);
	vector_fini(&pass.dies);
	interner_fini(&pass.counters);
	vector_fini(&pass.readings);
	interner_fini(&pass.groups);
	sums_fini(&pass.sums);
	arena_fini(&pass.arena);
	return error_first(error, pass.error);
}

#include "util/aggregate/off_cpu.h"

#include "util/base/radix_sort.h"

// Fine slices of a long sleep would otherwise make any number of entries from two records.
enum {
	MOST_SLICES = 1000
};

static void warn_of_stacks(const struct replay *replay, double stackless, double all,
			   bool are_from_bpf)
{
	const char *cure =
		are_from_bpf ? "build with -fno-omit-frame-pointer"
		: stackless < all
			? "those switches have no sample, as happens while perf starts, or to context-switches without -c 1"
			: "record with '" OFF_CPU_RECORD_LINE "'";

	if (stackless * 100 > all)
		WARN(replay->diagnostics, "off-cpu-no-stack", stackless / all,
		     .input = replay->recording->path, .subjects = { NO_STACK_NAME }, .cure = cure);
}

static void warn_of_cuts(const struct absences *absences, const struct replay *replay, double all)
{
	const char *path = replay->recording->path;
	uint64_t doubtful = absences->across_loss.count + absences->without_end;

	if (absences->unfinished.ns)
		WARN(replay->diagnostics, "off-cpu-at-end", (double)absences->unfinished.ns / all,
		     .input = path, .count = absences->unfinished.count);
	if (absences->without_start)
		WARN(replay->diagnostics, "off-cpu-at-start", 0, .input = path,
		     .count = absences->without_start);

	AUTO_FREE char *cure = recording_cure_for_losses(replay->recording);

	if (doubtful)
		WARN(replay->diagnostics, "off-cpu-left-out",
		     (double)doubtful / (double)(doubtful + absences->list.count), .input = path,
		     .count = doubtful, .total = doubtful + absences->list.count,
		     .cure = replay->recording->lost_records ? cure : NULL);
}

static void warn(const struct absences *absences, const struct replay *replay,
		 const struct request *request)
{
	double all = 0, stackless = 0, totals = 0;

	vector_each(absence, &absences->list) {
		double ns = (double)(absence->end_ns - absence->start_ns);

		all += ns;
		stackless += absence->has_stack ? 0 : ns;
		totals += absence->is_total ? ns : 0;
	}
	if (request->stacks || request->symbols)
		warn_of_stacks(replay, stackless, all, absences->are_from_bpf);
	warn_of_cuts(absences, replay, all);
	if (totals > 0 && (request->times || request->cpus))
		WARN(replay->diagnostics, "off-cpu-totals", totals / all,
		     .input = replay->recording->path,
		     .cure = "record with '" OFF_CPU_RECORD_LINE "'");
	if (!absences->list.count)
		WARN(replay->diagnostics, "no-off-cpu-time", 1, .input = replay->recording->path);
}

/** Slices in percent stop a nanosecond short of the next, and ranges in seconds do not. */
static void join_ranges(struct intervals *ranges, bool are_slices)
{
	size_t kept = 0;

	vector_radix_sort(ranges);
	vector_each(range, ranges) {
		struct interval *before = kept ? &ranges->items[kept - 1] : NULL;

		range->last += are_slices && range->last < UINT64_MAX;
		if (before && range->first <= before->last)
			before->last = max_u64(before->last, range->last);
		else
			ranges->items[kept++] = *range;
	}
	ranges->count = kept;
}

static struct error *set_window(struct off_cpu *off_cpu, const struct recording *recording,
				const struct request *request)
{
	if (request->on_off.on || request->on_off.off)
		return error_new("--off-cpu cannot be switched on or off by events; use --time");

	struct window *window = &off_cpu->window;
	struct interval span = off_cpu->absences.span_ns;
	struct error *error =
		window_parse_times(window, request->times ?: ",", span.first, span.last);
	bool has_cpus = false;

	join_ranges(&window->times_ns, request->times && strchr(request->times, '%'));
	if (error || !request->cpus)
		return error;
	vector_each(event, &recording->events)
		has_cpus |= (event->attr.sample_type & PERF_SAMPLE_CPU) != 0;
	return has_cpus
		       ? window_parse_cpus(window, request->cpus)
		       : error_new(
				 "--cpu: the switches of %s have no cpu; record with 'perf record --sample-cpu'",
				 recording->path);
}

struct error *off_cpu_init(struct off_cpu *off_cpu, const struct replay *replay,
			   const struct request *request)
{
	bool has_slices = request_has_label(request, "time") && request->time_quantum_ns > 1;

	*off_cpu = (struct off_cpu){ .slice_ns = has_slices ? request->time_quantum_ns : 0 };
	if (request->by_branch || request->by_weight)
		return error_new("--off-cpu cannot be used with -b, branch keys or --mem-mode");

	struct error *error = absences_find(&off_cpu->absences, replay)
				      ?: set_window(off_cpu, replay->recording, request);

	if (!error)
		warn(&off_cpu->absences, replay, request);
	return error;
}

void off_cpu_fini(struct off_cpu *off_cpu)
{
	absences_fini(&off_cpu->absences);
	window_fini(&off_cpu->window);
}

struct profile_event off_cpu_event(const struct off_cpu *off_cpu, const struct replay *replay)
{
	struct profile_event event = { .name = OFF_CPU_EVENT, .unit = "nanoseconds" };

	vector_each(absence, &off_cpu->absences.list)
		event.has_stacks |= absence->has_stack;
	vector_each(recorded, &replay->recording->events)
		event.lost_samples += recorded->lost_samples;
	return event;
}

static void add_slices(struct stretches *stretches, struct stretch rest, uint64_t slice_ns)
{
	uint64_t more_ns = slice_ns ? rest.ns / slice_ns / MOST_SLICES * slice_ns : 0;

	while (rest.ns) {
		uint64_t ns = slice_ns ? slice_ns - rest.start_ns % slice_ns + more_ns : rest.ns;

		ns = min_u64(ns, rest.ns);
		vector_push(stretches, (struct stretch){ rest.start_ns, ns, rest.is_waiting });
		rest.start_ns += ns;
		rest.ns -= ns;
	}
}

static void add_clipped(const struct off_cpu *off_cpu, struct stretches *stretches,
			uint64_t start_ns, uint64_t end_ns, bool is_waiting)
{
	vector_each(range, &off_cpu->window.times_ns) {
		uint64_t from = max_u64(start_ns, range->first), to = min_u64(end_ns, range->last);

		if (from < to)
			add_slices(stretches, (struct stretch){ from, to - from, is_waiting },
				   off_cpu->slice_ns);
	}
}

static void cut(const struct off_cpu *off_cpu, const struct absence *absence,
		const struct request *request, struct stretches *stretches)
{
	stretches->count = 0;
	if (!absence->is_total) {
		add_clipped(off_cpu, stretches, absence->start_ns, absence->wake_ns, false);
		add_clipped(off_cpu, stretches, absence->wake_ns, absence->end_ns, true);
	} else if (!request->times && !request->cpus && absence->end_ns) {
		vector_push(stretches, (struct stretch){ LABEL_ABSENT, absence->end_ns, false });
	}
}

/** How many of the absences lie before @position in the file. */
static size_t count_before(const struct absences *absences, uint64_t position)
{
	size_t low = 0, high = absences->list.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (absences->list.items[middle].position < position)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_absence(const struct off_cpu *off_cpu, const struct absence *absence,
			const union record *record, struct tally *tally,
			struct stretches *stretches)
{
	struct sample sample = record->head.type == PERF_RECORD_SAMPLE
				       ? record->sample
				       : (struct sample){ .head = record->head };
	uint32_t cpu = (uint32_t)sample.head.cpu;

	// BPF writes from the kernel, but what it writes is a user stack.
	if (off_cpu->absences.are_from_bpf)
		sample.head.misc = PERF_RECORD_MISC_USER;
	if (absence->is_total)
		sample.head.cpu = -1;
	cut(off_cpu, absence, tally->request, stretches);
	if (stretches->count && intervals_touch(&off_cpu->window.cpus, cpu, cpu))
		tally_add_stretches(tally, &sample, absence->has_stack, stretches);
}

struct error *off_cpu_read_chunk(const struct off_cpu *off_cpu, size_t chunk,
				 struct chunk_reader *reader, struct tally *tally)
{
	const struct absences *absences = &off_cpu->absences;
	const struct chunk *place = &tally->replay->recording->chunks.items[chunk];
	size_t next = count_before(absences, place->first_position);
	size_t end = count_before(absences, place->first_position + place->size);
	AUTO_VECTOR struct stretches stretches = { 0 };
	struct error *error = next < end ? chunk_reader_load(reader, chunk) : NULL;

	for (const union record *record;
	     !error && next < end && (record = chunk_reader_next(reader));)
		while (next < end &&
		       absences->list.items[next].position == record->head.moment.position)
			add_absence(off_cpu, &absences->list.items[next++], record, tally,
				    &stretches);
	return error;
}

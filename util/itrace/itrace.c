#include "util/itrace/itrace.h"

#include "util/itrace/trace.h"

/** The words of an AUXTRACE_INFO record. Older versions of perf wrote fewer. */
enum {
	INFO_PMU_TYPE,
	INFO_TIME_SHIFT,
	INFO_TIME_MULTIPLIER,
	INFO_TIME_ZERO,
	INFO_HAS_TIME_ZERO,
	INFO_TSC_BIT,
	INFO_NO_RETURN_COMPRESSION_BIT,
	INFO_HAS_SWITCHES,
	INFO_HAS_SNAPSHOTS,
	INFO_IS_PER_CPU,
	INFO_MTC_BIT,
	INFO_MTC_PERIOD_BITS,
	INFO_CRYSTAL_NUMERATOR,
	INFO_CRYSTAL_DENOMINATOR,
	INFO_CYC_BIT,
	INFO_NOMINAL_RATIO,
};

enum {
	AUX_KIND_INTEL_PT = 1,
	CONFIG_PASS_THROUGH = 1 << 0,
	CONFIG_BRANCHES = 1 << 13,
	CHUNK_BYTES = 256 * 1024,
	// What these cost to read, in bytes of an ordinary chunk.
	TRACE_BYTE_COST = 4,
	RECORD_COST = 64,
};

// Far above the positions in any file, with room for the records of each chunk.
#define FIRST_MADE_POSITION (UINT64_C(1) << 63)
#define POSITIONS_PER_CHUNK (UINT64_C(1) << 36)

static const struct event *find_traced_event(const struct recording *recording)
{
	vector_each(event, &recording->events)
		if (recording->aux_kind == AUX_KIND_INTEL_PT &&
		    event->attr.type == recording->aux_info[INFO_PMU_TYPE])
			return event;
	return NULL;
}

static void read_settings(struct trace *trace, const struct attr *attr)
{
	const uint64_t *info = trace->recording->aux_info;
	uint64_t mtc_bits = info[INFO_MTC_PERIOD_BITS];

	trace->clock = (struct trace_clock){
		.is_timed = attr->config & info[INFO_TSC_BIT] && info[INFO_HAS_TIME_ZERO] &&
			    attr->sample_type & PERF_SAMPLE_TIME,
		.conversion = { .shift = info[INFO_TIME_SHIFT],
				.multiplier = info[INFO_TIME_MULTIPLIER],
				.zero_ns = info[INFO_TIME_ZERO] },
		.ticks_per_crystal = { info[INFO_CRYSTAL_NUMERATOR],
				       info[INFO_CRYSTAL_DENOMINATOR] },
		.mtc_shift =
			mtc_bits ? (attr->config & mtc_bits) >> __builtin_ctzll(mtc_bits) & 15 : 0,
		.nominal_ratio = (uint8_t)info[INFO_NOMINAL_RATIO],
	};
	trace->compresses_returns = !(attr->config & info[INFO_NO_RETURN_COMPRESSION_BIT]);
	trace->has_snapshots = info[INFO_HAS_SNAPSHOTS];
	trace->is_per_cpu = info[INFO_IS_PER_CPU];
	// As in perf, an instruction then stands for a nanosecond.
	trace->options.period_is_ns &= trace->clock.is_timed;
	vector_each(chunk, &trace->recording->chunks)
		trace->untimed_ns = max_u64(trace->untimed_ns, chunk->last_ns);
}

static struct attr made_attr(const struct trace *trace, const struct attr *traced,
			     enum made_event made)
{
	const struct itrace_options *options = &trace->options;
	struct attr attr = {
		.type = made >= MADE_PSB ? PERF_TYPE_MAX : PERF_TYPE_HARDWARE,
		.config = made == MADE_INSTRUCTIONS ? PERF_COUNT_HW_INSTRUCTIONS
						    : PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.sample_period = made == MADE_INSTRUCTIONS ? options->period : 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
			       (trace->clock.is_timed ? PERF_SAMPLE_TIME : 0) |
			       (trace->is_per_cpu ? PERF_SAMPLE_CPU : 0) |
			       (made < MADE_PSB ? PERF_SAMPLE_ADDR : 0),
		.flags = traced->flags & (1 << ATTR_EXCLUDE_USER | 1 << ATTR_EXCLUDE_KERNEL |
					  1 << ATTR_EXCLUDE_HV | 1 << ATTR_SAMPLE_ID_ALL),
	};

	if (made == MADE_INSTRUCTIONS && options->stack_depth) {
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr.sample_max_stack = options->stack_depth;
	}
	if (made == MADE_INSTRUCTIONS ? options->last_branches : options->ranges) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY;
	}
	return attr;
}

static void add_events(struct trace *trace, struct recording *recording, const struct attr *traced,
		       const uint64_t samples[MADE_EVENTS])
{
	const struct itrace_options *options = &trace->options;
	const char *modifier = attr_has(traced, ATTR_EXCLUDE_KERNEL) ? ":u"
			       : attr_has(traced, ATTR_EXCLUDE_USER) ? ":k"
								     : "";
	const char *names[MADE_EVENTS] = {
		[MADE_INSTRUCTIONS] = options->instructions ? "instructions" : NULL,
		[MADE_BRANCHES] = options->branches ? "branches" : NULL,
		[MADE_PSB] = options->power ? "psb" : NULL,
		[MADE_CBR] = options->power ? "cbr" : NULL,
	};

	for (enum made_event made = 0; made < MADE_EVENTS; made++) {
		if (!names[made])
			continue;
		trace->events[made] = (uint32_t)recording->events.count;
		vector_push(&recording->events,
			    (struct event){ made_attr(trace, traced, made),
					    arena_printf(&recording->arena, "%s%s", names[made],
							 made < MADE_PSB ? modifier : ""),
					    .leader = trace->events[made], .group_size = 1,
					    .sample_records = samples[made], .made = made });
	}
}

static void add_to_chunk(const struct trace *trace, struct chunk *chunk, const struct piece *piece)
{
	uint64_t cost = piece->size * TRACE_BYTE_COST + piece->records * RECORD_COST;

	chunk->size = (uint32_t)min_u64(chunk->size + cost, UINT32_MAX);
	chunk->sample_records =
		(uint32_t)min_u64(chunk->sample_records + piece->records, UINT32_MAX);
	chunk->first_ns = min_u64(chunk->first_ns,
				  trace->clock.is_timed ? piece->first_ns : trace->untimed_ns);
	chunk->last_ns =
		max_u64(chunk->last_ns, trace->clock.is_timed ? piece->last_ns : trace->untimed_ns);
}

static void add_chunks(struct trace *trace, struct recording *recording)
{
	trace->maker = sampler_maker();
	trace->maker.first_chunk = recording->chunks.count;
	recording->maker = &trace->maker;
	vector_each(piece, &trace->pieces) {
		if (piece->is_first || vector_last(&recording->chunks).size >= CHUNK_BYTES) {
			vector_push(&recording->chunks,
				    (struct chunk){ .fd = -1,
						    .first_position = FIRST_MADE_POSITION +
								      trace->chunk_pieces.count *
									      POSITIONS_PER_CHUNK,
						    .first_ns = UINT64_MAX });
			vector_push(&trace->chunk_pieces, piece - trace->pieces.items);
		}
		add_to_chunk(trace, &vector_last(&recording->chunks), piece);
		if (piece->first_ns) {
			recording->first_sample_ns =
				min_u64(recording->first_sample_ns ?: UINT64_MAX, piece->first_ns);
			recording->last_sample_ns =
				max_u64(recording->last_sample_ns, piece->last_ns);
		}
	}
	vector_push(&trace->chunk_pieces, trace->pieces.count);
}

static struct error *load_decoders(struct trace *trace, struct symbolizer *symbolizer,
				   const struct attr *attr)
{
	if (attr->config & CONFIG_PASS_THROUGH && !(attr->config & CONFIG_BRANCHES))
		return error_new("it was recorded without branches");
	return libipt_new(&trace->libipt)
		       ?: blocks_new(trace->machine, symbolizer, trace->options.functions,
				     &trace->blocks);
}

struct error *itrace_open(struct recording *recording, const struct machine *machine,
			  struct symbolizer *symbolizer, const struct itrace_options *options,
			  unsigned jobs, struct diagnostics *diagnostics, struct trace **result)
{
	const struct event *event = find_traced_event(recording);

	if (!recording->aux_bytes || !itrace_options_decode(options))
		return NULL;
	if (!event) {
		WARN(diagnostics, "hardware-trace", 1, .input = recording->path);
		return NULL;
	}

	struct trace *trace = *result = xmalloc(sizeof(*trace));
	const struct attr attr = event->attr;
	uint64_t samples[MADE_EVENTS] = { 0 };

	*trace = (struct trace){ .recording = recording, .machine = machine, .options = *options };
	read_settings(trace, &attr);

	struct error *error = load_decoders(trace, symbolizer, &attr);

	if (error) {
		WARN(diagnostics, "hardware-trace/cause", 1, .input = recording->path,
		     .detail = error->message);
		error_free(error);
		return NULL;
	}
	error = schedule_read(&trace->schedule, recording)
			?: pieces_cut(trace) ?: survey_run(trace, jobs, diagnostics, samples);
	if (error)
		return error;
	add_events(trace, recording, &attr, samples);
	add_chunks(trace, recording);
	return NULL;
}

bool itrace_has_sums(const struct trace *trace)
{
	return trace && trace->options.sums && trace->maker.next;
}

bool itrace_is_only_checked(const struct trace *trace)
{
	return trace && trace->maker.next && !trace->options.instructions &&
	       !trace->options.branches && !trace->options.power;
}

void itrace_free(struct trace *trace)
{
	if (!trace)
		return;
	free(trace->libipt);
	blocks_free(trace->blocks);
	schedule_fini(&trace->schedule);
	vector_fini(&trace->extents);
	vector_fini(&trace->pieces);
	stack_tree_fini(&trace->stacks);
	vector_fini(&trace->run_stacks);
	vector_fini(&trace->chunk_pieces);
	free(trace);
}

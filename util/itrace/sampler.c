/** The second pass over a trace: decodes the pieces of a chunk again, and makes their samples. */
#include "util/itrace/block_sums.h"

enum {
	WORDS_PER_BRANCH = 3,
	MOST_REHEARSED = 16,  // pieces, for the branches that come before a chunk
};

/** What is left to do, in order. The first two are for the start of a piece. */
enum stage {
	STAGE_GAP,
	STAGE_PSB,
	STAGE_CBR,
	STAGE_INSTRUCTIONS,
	STAGE_BRANCH,
	STAGE_NEXT,
};

struct sampler {
	struct made_reader reader;
	const struct trace *trace;
	bool wants_samples, wants_errors;
	union record sample, error;
	uint64_t position;   // of the next record
	struct arena arena;  // for what the chunk's samples point to

	const struct piece *piece, *end;
	uint64_t records_left;	// in the piece, at most
	struct flow flow;
	struct step step;
	enum stage stage;
	uint32_t done;	   // of the step's instructions
	uint64_t done_ip;  // where the next of them is
	struct progress progress;
	uint64_t shown_cycles, shown_instructions;

	struct block_sums sums;
	size_t run;
	struct call_stack stack;
	struct u64_vector chain;
	struct u64_vector branches;  // pairs of a source and a target, the oldest first

	// The branch that began the current range, and its last instruction so far or 0.
	uint64_t range_source, range_start, range_end;
};

static uint16_t cpumode_of(uint64_t address)
{
	return address_is_kernel(address) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
}

static void fill_head(struct sampler *sampler, struct record_head *head, uint64_t ip)
{
	const struct flow *flow = &sampler->flow;
	const struct trace *trace = sampler->trace;

	head->moment = (struct moment){ trace->clock.is_timed ? flow->time_ns : trace->untimed_ns,
					sampler->position++ };
	head->time_ns = flow->time_ns;
	head->misc = cpumode_of(ip);
	head->pid = flow->task.pid;
	head->tid = flow->task.tid;
	head->cpu = sampler->piece->data->cpu;
	sampler->records_left--;
}

static struct sample *make_sample(struct sampler *sampler, enum made_event event, uint64_t ip,
				  uint64_t addr)
{
	struct sample *sample = &sampler->sample.sample;
	const struct flow *flow = &sampler->flow;

	fill_head(sampler, &sample->head, ip);
	sample->head.event = sampler->trace->events[event];
	sample->ip = ip;
	sample->addr = addr;
	sample->period = 1;
	sample->chain.count = sample->branches.count = 0;
	sample->traced = (struct traced){ 0 };
	if (flow->cycles != sampler->shown_cycles &&
	    flow->timed_instructions > sampler->shown_instructions &&
	    sampler->done == sampler->step.count) {
		sample->traced.instructions =
			flow->timed_instructions - sampler->shown_instructions;
		sample->traced.cycles = flow->cycles - sampler->shown_cycles;
		sampler->shown_instructions = flow->timed_instructions;
		sampler->shown_cycles = flow->cycles;
	}
	return sample;
}

static const union record *make_error(struct sampler *sampler, enum trace_error code, uint64_t ip)
{
	struct sideband *error = &sampler->error.sideband;

	if (!sampler->trace->options.errors)
		return NULL;
	*error = (struct sideband){ .head.type = RECORD_AUXTRACE_ERROR,
				    .pid = sampler->flow.task.pid,
				    .tid = sampler->flow.task.tid,
				    .name = "",
				    .trace_error = { ip, code } };
	fill_head(sampler, &error->head, ip);
	return &sampler->error;
}

static uint64_t marker_of(uint64_t address)
{
	return address_is_kernel(address) ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
}

static void add_chain(struct sampler *sampler, struct sample *sample)
{
	const struct stack_frame *frame = call_stack_top(&sampler->stack);
	uint32_t room = sampler->trace->options.stack_depth - 1, count = 2;
	uint64_t *chain = sampler->chain.items;

	chain[0] = marker_of(sample->ip);
	chain[1] = sample->ip;
	for (; frame && frame->address != STACK_GAP && room; room--) {
		// What follows a marker is not taken for a return address.
		if (frame->is_interrupt || marker_of(frame->address) != marker_of(chain[count - 1]))
			chain[count++] = marker_of(frame->address);
		chain[count++] = frame->address;
		frame = call_stack_caller(&sampler->stack, frame);
	}
	sample->traced.follows_gap = frame && frame->address == STACK_GAP;
	sample->traced.is_cut = frame && frame->address != STACK_GAP;
	sample->chain = (struct words){ arena_copy(&sampler->arena, chain, count * sizeof(*chain)),
					count, false };
}

static void add_last_branches(struct sampler *sampler, struct sample *sample)
{
	const struct u64_vector *branches = &sampler->branches;
	size_t count = min_u64(branches->count / 2, sampler->trace->options.last_branches);
	uint64_t *words =
		arena_alloc(&sampler->arena, (count * WORDS_PER_BRANCH + 1) * sizeof(*words));

	for (size_t i = 0; i < count; i++)
		memcpy(&words[i * WORDS_PER_BRANCH],
		       &branches->items[branches->count - 2 * (i + 1)], 2 * sizeof(*words));
	sample->branches =
		(struct words){ (const uint8_t *)words, count * WORDS_PER_BRANCH, false };
}

/** The next sample among the step's instructions, or NULL. */
static const union record *sample_instruction(struct sampler *sampler)
{
	const struct itrace_options *options = &sampler->trace->options;
	const struct step *step = &sampler->step;
	struct progress *progress = &sampler->progress;
	uint32_t left = step->count - sampler->done;
	uint64_t due = options->period - (progress->instructions - progress->sampled);

	if (options->period_is_ns)
		due = left && progress_reach(progress, sampler->flow.time_ns, options->period)
			      ? 1
			      : UINT64_MAX;
	if (!options->instructions || due > left) {
		progress->instructions += left;
		sampler->done = step->count;
		return NULL;
	}
	progress->instructions += due;

	uint64_t ip = 0;

	for (; due; due--, sampler->done++) {
		ip = sampler->done_ip;
		sampler->done_ip += step->block ? step->block->sizes[sampler->done] : 0;
	}

	bool is_branch = sampler->done == step->count && step->flags && step->from == ip;
	struct sample *sample =
		make_sample(sampler, MADE_INSTRUCTIONS, ip, is_branch ? step->to : 0);

	sample->traced.flags = is_branch ? step->flags : 0;
	sample->period = progress->instructions - progress->sampled;
	progress->sampled = progress->instructions;
	if (options->stack_depth)
		add_chain(sampler, sample);
	if (options->last_branches)
		add_last_branches(sampler, sample);
	return &sampler->sample;
}

static void remember_branch(struct sampler *sampler)
{
	struct u64_vector *branches = &sampler->branches;
	size_t kept = 2 * (size_t)sampler->trace->options.last_branches;

	if (branches->count >= 4 * kept) {
		memcpy(branches->items, branches->items + branches->count - kept,
		       kept * sizeof(uint64_t));
		branches->count = kept;
	}
	vector_push(branches, sampler->step.from);
	vector_push(branches, sampler->step.to);
}

/**
 * When a range of instructions ends, makes a sample at the last of them, or at 0 if it had none,
 * whose branch stack has the branch that began it. Going on after an interrupt, a system call or a
 * PSB is no branch of the program's, and has the source 0.
 */
static const union record *sample_range(struct sampler *sampler)
{
	const struct step *step = &sampler->step;
	const union record *record = NULL;

	if (step->count) {
		sampler->range_start = sampler->range_start ?: step->ip;
		sampler->range_end = step->ip;
		for (uint32_t i = 1; i < step->count; i++)
			sampler->range_end += step->block->sizes[i - 1];
	}
	if (!step->flags && step->kind != STEP_LOSS && step->kind != STEP_END)
		return NULL;
	if (sampler->range_start) {
		uint64_t words[WORDS_PER_BRANCH] = { sampler->range_source, sampler->range_start };

		make_sample(sampler, MADE_BRANCHES, sampler->range_end, 0)->branches =
			(struct words){ arena_copy(&sampler->arena, words, sizeof(words)),
					WORDS_PER_BRANCH, false };
		record = &sampler->sample;
	}
	sampler->range_source =
		step->flags && !(step->flags & (TRACED_ASYNC | TRACED_INTERRUPT | TRACED_SYSCALL |
						TRACED_ABORT | TRACED_END))
			? step->from
			: 0;
	sampler->range_start = step->to;
	sampler->range_end = 0;
	return record;
}

static const union record *sample_branch_of_step(struct sampler *sampler)
{
	const struct itrace_options *options = &sampler->trace->options;
	const struct step *step = &sampler->step;
	struct stack_frame frame = { 0 };

	if (options->ranges)
		return sample_range(sampler);
	if (options->stack_depth || options->branches)
		frame = call_stack_apply(&sampler->stack, &step->change);
	if (step->kind == STEP_LOSS)
		return make_error(sampler, step->loss, step->ip);
	if (!branch_is_wanted(options, step->flags))
		return NULL;

	bool leaves = frame.depth;

	if (!leaves && call_stack_top(&sampler->stack))
		frame = *call_stack_top(&sampler->stack);
	if (options->functions && !frame.is_chosen) {
		sampler->records_left--;
		return NULL;
	}

	struct sample *sample = make_sample(sampler, MADE_BRANCHES, step->from, step->to);

	sample->traced.flags = step->flags | (leaves ? TRACED_LEAVES : 0);
	sample->traced.flags |= step->change.enter ? TRACED_NESTS : 0;
	sample->traced.depth = frame.depth;
	return &sampler->sample;
}

/** How many instructions may go by unseen. */
static uint64_t skippable(const struct sampler *sampler)
{
	const struct itrace_options *options = &sampler->trace->options;
	const struct progress *progress = &sampler->progress;

	if (options->last_branches || branch_is_wanted(options, TRACED_BRANCH))
		return 0;
	return options->instructions && !options->period_is_ns
		       ? options->period - 1 - (progress->instructions - progress->sampled)
		       : UINT64_MAX;
}

static void take_step(struct sampler *sampler)
{
	const struct itrace_options *options = &sampler->trace->options;
	struct step *step = &sampler->step;
	int32_t tid = sampler->flow.task.tid;

	if (options->last_branches && step->flags)
		remember_branch(sampler);
	flow_next(&sampler->flow, skippable(sampler),
		  options->instructions && options->period_is_ns ? sampler->progress.due_ns
								 : UINT64_MAX,
		  step);
	sampler->progress.instructions += step->skipped;
	sampler->done = 0;
	sampler->done_ip = step->ip;
	if (likely(step->kind == STEP_CODE))
		return;
	// A file that has changed since the survey may have more runs.
	if (step->kind == STEP_RUN && sampler->run < sampler->trace->run_stacks.count) {
		sampler->stack.base = sampler->trace->run_stacks.items[sampler->run++];
		sampler->stack.frames.count = 0;
	}
	if (step->kind == STEP_LOSS || tid != sampler->flow.task.tid)
		sampler->branches.count = 0;
}

static void begin_piece(struct sampler *sampler)
{
	const struct piece *piece = sampler->piece;
	int32_t tid = sampler->flow.task.tid;
	struct error *error = flow_start(&sampler->flow, sampler->trace, piece);

	sampler->reader.malformed += error != NULL;  // the survey could read it
	error_free(error);
	sampler->flow.task.tid = tid;
	sampler->step = (struct step){ 0 };
	sampler->records_left = piece->records;
	sampler->progress = piece->start;
	sampler->shown_cycles = sampler->shown_instructions = 0;
	sampler->run = piece->first_run;
	sampler->stage = STAGE_GAP;
	if (piece->is_first || piece->follows_gap)
		sampler->branches.count = 0;
	take_step(sampler);
}

static bool next_piece(struct sampler *sampler)
{
	do
		sampler->piece++;
	while (sampler->piece < sampler->end && !sampler->piece->records &&
	       !sampler->trace->options.last_branches);
	if (sampler->piece < sampler->end)
		begin_piece(sampler);
	return sampler->piece < sampler->end;
}

static const union record *sample_ratio(struct sampler *sampler)
{
	sampler->progress.ratio = sampler->flow.ratio;
	make_sample(sampler, MADE_CBR, 0,
		    sampler->trace->clock.nominal_ratio << 8 | sampler->flow.ratio);
	return &sampler->sample;
}

static const union record *make_next(struct sampler *sampler)
{
	const struct itrace_options *options = &sampler->trace->options;
	const union record *record = NULL;

	while (!record) {
		switch (sampler->stage++) {
		case STAGE_GAP:
			if (sampler->piece->follows_gap)
				record = make_error(sampler, TRACE_DATA_LOST, 0);
			break;
		case STAGE_PSB:
			if (options->power) {
				make_sample(sampler, MADE_PSB, 0, sampler->piece->offset);
				record = &sampler->sample;
			}
			break;
		case STAGE_NEXT:
			if (sampler->step.kind == STEP_END ||
			    (!sampler->records_left && !options->last_branches &&
			     !options->ranges)) {
				if (!next_piece(sampler))
					return NULL;
				break;
			}
			take_step(sampler);
			sampler->stage = STAGE_INSTRUCTIONS;
			__attribute__((fallthrough));
		case STAGE_CBR:
			if (options->power && sampler->flow.ratio != sampler->progress.ratio)
				return sample_ratio(sampler);
			sampler->stage++;
			__attribute__((fallthrough));
		case STAGE_INSTRUCTIONS:
			if ((record = sample_instruction(sampler))) {
				sampler->stage--;
				break;
			}
			sampler->stage++;
			__attribute__((fallthrough));
		case STAGE_BRANCH:
			record = sample_branch_of_step(sampler);
		}
	}
	return record;
}

/** Gives each instruction of a run once, at the time when the run began. */
static const union record *make_next_sum(struct sampler *sampler)
{
	struct sample *sample = &sampler->sample.sample;
	const struct step *step = &sampler->step;

	while (!(sample->period = block_sums_take(&sampler->sums, &sample->ip))) {
		if (step->kind == STEP_END && !next_piece(sampler))
			return NULL;
		make_sample(sampler, MADE_INSTRUCTIONS, 0, 0);
		do {
			take_step(sampler);
			block_sums_add(&sampler->sums, step);
		} while (step->kind != STEP_RUN && step->kind != STEP_END);
	}
	sample->head.moment.position = sampler->position++;
	sample->head.misc = cpumode_of(sample->ip);
	return &sampler->sample;
}

static const union record *next_record(struct made_reader *reader)
{
	struct sampler *sampler = (struct sampler *)reader;

	while (sampler->piece < sampler->end) {
		const union record *record =
			sampler->trace->options.sums ? make_next_sum(sampler) : make_next(sampler);

		if (record &&
		    (record == &sampler->error ? sampler->wants_errors : sampler->wants_samples))
			return record;
	}
	return NULL;
}

/** The last branches of a chunk's first samples lie in the pieces before it. */
static void rehearse(struct sampler *sampler, const struct piece *first)
{
	uint64_t branches = 0;

	for (sampler->piece = first; branches < sampler->trace->options.last_branches &&
				     first - sampler->piece < MOST_REHEARSED &&
				     !sampler->piece->is_first && !sampler->piece->follows_gap;)
		branches += (--sampler->piece)->branches;
	for (; sampler->piece < first; sampler->piece++)
		for (begin_piece(sampler); sampler->step.kind != STEP_END;)
			take_step(sampler);
}

static void load_chunk(struct made_reader *reader, size_t chunk)
{
	struct sampler *sampler = (struct sampler *)reader;
	const struct trace *trace = sampler->trace;
	const uint64_t *pieces = &trace->chunk_pieces.items[chunk - trace->maker.first_chunk];

	arena_fini(&sampler->arena);
	block_sums_fini(&sampler->sums);
	sampler->piece = sampler->end = &trace->pieces.items[pieces[1]];
	if (!sampler->wants_samples && !sampler->wants_errors)
		return;
	sampler->position = trace->recording->chunks.items[chunk].first_position;
	sampler->branches.count = 0;
	rehearse(sampler, &trace->pieces.items[pieces[0]]);
	begin_piece(sampler);
}

static void free_sampler(struct made_reader *reader)
{
	struct sampler *sampler = (struct sampler *)reader;

	arena_fini(&sampler->arena);
	block_sums_fini(&sampler->sums);
	flow_fini(&sampler->flow);
	vector_fini(&sampler->stack.frames);
	vector_fini(&sampler->chain);
	vector_fini(&sampler->branches);
	free(sampler);
}

static struct made_reader *new_sampler(const struct chunk_maker *maker, uint64_t wanted)
{
	struct sampler *sampler = xcalloc(1, sizeof(*sampler));

	sampler->trace = (const struct trace *)maker;
	sampler->wants_samples = wanted & RECORD_BIT(PERF_RECORD_SAMPLE);
	sampler->wants_errors = wanted & RECORDS_OF_TRACE_ERRORS;
	sampler->sample.head.type = PERF_RECORD_SAMPLE;
	sampler->stack.tree = &sampler->trace->stacks;
	vector_reserve(&sampler->chain, 2 * (size_t)sampler->trace->options.stack_depth);
	return &sampler->reader;
}

struct chunk_maker sampler_maker(void)
{
	return (struct chunk_maker){ .new_reader = new_sampler,
				     .load = load_chunk,
				     .next = next_record,
				     .free = free_sampler };
}

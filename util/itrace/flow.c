#include "util/itrace/flow.h"

enum {
	CACHE_BITS = 12,
	MOST_UNGUIDED =
		4096,  // beyond which the code goes round in a circle that the trace does not
	MOST_LATER_SPACES = 64,
	SYSCALL_SIZE = 2,  // by which the kernel steps back to restart one
};

struct cached_block {
	uint64_t address;
	uint64_t context;  // the space and the mode; never 0
	const struct block *block;
};

static const uint16_t flags_of_kind[] = {
	[BLOCK_JUMP] = TRACED_BRANCH,
	[BLOCK_CALL] = TRACED_BRANCH | TRACED_CALL,
	[BLOCK_CONDITIONAL] = TRACED_BRANCH | TRACED_CONDITIONAL,
	[BLOCK_INDIRECT_JUMP] = TRACED_BRANCH,
	[BLOCK_INDIRECT_CALL] = TRACED_BRANCH | TRACED_CALL,
	[BLOCK_RETURN] = TRACED_BRANCH | TRACED_RETURN,
	[BLOCK_RETPOLINE] = TRACED_BRANCH | TRACED_RETURN,
	[BLOCK_SYSCALL] = TRACED_BRANCH | TRACED_CALL | TRACED_SYSCALL,
	[BLOCK_SYSRET] = TRACED_BRANCH | TRACED_RETURN | TRACED_SYSCALL,
	[BLOCK_INTERRUPT] = TRACED_BRANCH | TRACED_CALL | TRACED_INTERRUPT,
	[BLOCK_INTERRUPT_RETURN] = TRACED_BRANCH | TRACED_RETURN | TRACED_INTERRUPT,
};

struct error *flow_start(struct flow *flow, const struct trace *trace, const struct piece *piece)
{
	*flow = (struct flow){
		.time_ns = piece->first_ns,
		.trace = trace,
		.piece = piece,
		.bytes = flow->bytes,
		.packets = flow->packets,
		.state = FLOW_OVER,
		.until_ns = UINT64_MAX,
		.cache = flow->cache ?: xcalloc(1 << CACHE_BITS, sizeof(*flow->cache)),
	};

	struct error *error = pieces_read(trace, piece->position, piece->size + piece->closing_size,
					  &flow->bytes);

	if (error)
		return error;
	packets_start(&flow->packets, trace->libipt, &trace->clock, flow->bytes.items,
		      flow->bytes.count, piece->size, piece->data->reference);
	flow->packets.gives_all_fups = trace->options.quick;
	flow->state = FLOW_STARTING;
	flow->ratio = flow->packets.ratio;
	flow->until_ns = 0;
	return NULL;
}

void flow_fini(struct flow *flow)
{
	packets_fini(&flow->packets);
	vector_fini(&flow->bytes);
	free(flow->cache);
}

static struct task task_at(const struct flow *flow, int32_t pid, int32_t tid, uint64_t time_ns)
{
	const struct trace *trace = flow->trace;

	return machine_task(trace->machine, pid, tid,
			    (struct moment){ trace->clock.is_timed ? time_ns : trace->untimed_ns,
					     UINT64_MAX - 1 });
}

/**
 * The trace's clock lags, and the kernel starts tracing before it notes a thread's arrival. So
 * tracing that starts when the last thread has left belongs to the next.
 */
static const struct turn *find_turn(const struct flow *flow, bool starts_tracing)
{
	const struct schedule *schedule = &flow->trace->schedule;
	const struct turn *turn = schedule_turn_at(schedule, flow->piece->data->cpu, flow->time_ns);

	if (!turn || !flow->trace->is_per_cpu || !flow->trace->clock.is_timed)
		return NULL;
	if (starts_tracing && turn->left_ns <= flow->time_ns)
		turn = schedule_turn_after(schedule, turn) ?: turn;
	return flow->turn && flow->turn > turn ? flow->turn : turn;
}

static void begin_run(struct flow *flow, bool starts_tracing, struct step *step)
{
	const struct schedule *schedule = &flow->trace->schedule;
	const struct turn *turn = flow->turn = find_turn(flow, starts_tracing);
	const struct turn *next = turn ? schedule_turn_after(schedule, turn) : NULL;
	int32_t tid = turn ? turn->tid : flow->piece->data->tid;
	int32_t pid =
		turn ? turn->pid
		     : (int32_t)u64_map_get(&schedule->pid_of_tid, (uint32_t)tid, (uint32_t)tid);

	flow->task = task_at(flow, pid, tid, flow->time_ns);
	flow->until_ns = UINT64_MAX;
	if (flow->trace->clock.is_timed)
		flow->until_ns = min_u64(
			min_u64(flow->task.until.time_ns, next ? next->since_ns : UINT64_MAX),
			schedule_next_birth(schedule, flow->time_ns));
	flow->block = NULL;
	step->kind = STEP_RUN;
}

static const struct mapping *mapping_at(const struct flow *flow, const struct task *task,
					uint64_t address)
{
	const struct machine *machine = flow->trace->machine;

	return address_is_kernel(address)
		       ? machine_kernel_mapping(machine, task->kernel_space, address)
		       : machine_user_mapping(machine, task->space, address);
}

const struct dso *flow_dso_at(const struct flow *flow, uint64_t address)
{
	const struct mapping *mapping = mapping_at(flow, &flow->task, address);

	return mapping ? mapping->dso : NULL;
}

static inline const struct block *find_block(struct flow *flow, uint64_t address)
{
	space_id space = address_is_kernel(address) ? flow->task.kernel_space : flow->task.space;
	uint64_t context = (uint64_t)space.n << 8 | (flow->mode + 1);
	struct cached_block *slot = &flow->cache[hash_u64(address) >> (64 - CACHE_BITS)];

	if (unlikely(slot->address != address || slot->context != context)) {
		const struct mapping *mapping = mapping_at(flow, &flow->task, address);

		*slot = (struct cached_block){ address, context, NULL };
		if (mapping)
			slot->block = blocks_find(flow->trace->blocks, mapping->dso,
						  mapping_offset_of(mapping, address), flow->mode);
	}
	return slot->block;
}

/** The block at @address, which follows @block or is its direct target. */
static const struct block *follow_link(struct flow *flow, const struct block *block, bool is_taken,
				       uint64_t address)
{
	const struct block *next =
		atomic_load_explicit(&block->links[is_taken], memory_order_acquire);

	if (likely(next))
		return next;
	next = find_block(flow, address);
	// A link must hold wherever the code is mapped, and a JIT moves each function on its own.
	if (next && next->dso == block->dso && next->mode == block->mode &&
	    next->offset == block->offset + block->size + (is_taken ? block->jump : 0) &&
	    (block->dso->kind != DSO_JITDUMP || blocks_share_function(block, next)))
		atomic_store_explicit(&((struct block *)block)->links[is_taken], next,
				      memory_order_release);
	return next;
}

static inline uint64_t packet_time(const struct flow *flow)
{
	return max_u64(flow->time_ns, min_u64(flow->packets.time_ns, flow->piece->limit_ns));
}

/** Returns its value. It tells of the last of so many @instructions. */
static inline uint64_t take_packet(struct flow *flow, uint64_t instructions)
{
	uint64_t value = flow->packets.packet.value;

	flow->time_ns = packet_time(flow);
	flow->ratio = flow->packets.ratio;
	flow->unguided = 0;
	if (flow->cycles != flow->packets.cycles) {
		flow->cycles = flow->packets.cycles;
		flow->timed_instructions = instructions;
	}
	packets_advance(&flow->packets);
	return value;
}

static inline void take_bits(struct flow *flow, uint64_t instructions)
{
	flow->bit_count = flow->packets.packet.bit_count;
	flow->bits = take_packet(flow, instructions);
}

static bool pop_bit(struct flow *flow)
{
	bool bit = flow->bits >> 63;

	flow->bits <<= 1;
	flow->bit_count--;
	flow->unguided = 0;
	return bit;
}

/** Takes a packet that says where the flow goes on. */
static uint64_t take_target(struct flow *flow, uint64_t instructions)
{
	flow->state = flow->packets.packet.kind == PACKET_DISABLE ? FLOW_OFF : FLOW_ON;
	flow->mode = flow->packets.mode;
	flow->block = NULL;
	return flow->ip = take_packet(flow, instructions);
}

static void lose(struct flow *flow, enum trace_error loss, struct step *step)
{
	*step = (struct step){ STEP_LOSS, loss, step->skipped, flow->ip,
			       .change = STACK_GAP_CHANGE };
	flow->loss = loss;
	flow->bit_count = flow->return_count = 0;
	flow->block = NULL;
	flow->state = loss == TRACE_NO_CODE    ? FLOW_LOST
		      : loss == TRACE_OVERFLOW ? FLOW_OVERFLOWED
					       : FLOW_OVER;
	if (loss == TRACE_OVERFLOW)
		take_packet(flow, flow->instructions);
	if (flow->state == FLOW_OVER)
		flow->lost_bytes[loss] +=
			flow->piece->size - min_u64(flow->packets.offset, flow->piece->size);
}

/** Returns whether the next packet is one that no code leads up to, which is then the step. */
static bool stop_at_break(struct flow *flow, struct step *step)
{
	const struct packet *packet = &flow->packets.packet;

	if (packet->kind == PACKET_OVERFLOW)
		lose(flow, TRACE_OVERFLOW, step);
	else if (packet->kind == PACKET_DAMAGE)
		lose(flow, TRACE_DAMAGED, step);
	else if (packet->kind == PACKET_END ||
		 (packet->kind == PACKET_PSB && flow->state != FLOW_ON))
		step->kind = STEP_END;
	else
		return false;
	return true;
}

static void lose_step(struct flow *flow, struct step *step)
{
	if (!stop_at_break(flow, step))
		lose(flow, TRACE_MISMATCH, step);
}

/** Code cannot run before it is mapped, so the trace's clock is then known to be behind. */
static bool wait_for_mapping(struct flow *flow)
{
	struct task task = flow->task;

	if (mapping_at(flow, &task, flow->ip) || !flow->trace->clock.is_timed)
		return false;
	for (int i = 0; i < MOST_LATER_SPACES && task.until.time_ns < flow->piece->limit_ns; i++) {
		uint64_t time_ns = task.until.time_ns;

		if (flow->turn && time_ns > flow->turn->left_ns)
			break;
		task = task_at(flow, task.pid, task.tid, time_ns);
		if (mapping_at(flow, &task, flow->ip)) {
			flow->time_ns = time_ns;
			return true;
		}
	}
	return false;
}

/** The flow was at @step->from when an interrupt came, or a PSB ended the piece. */
static void interrupt(struct flow *flow, struct step *step)
{
	const struct packet *packet = &flow->packets.packet;
	bool is_abort = packet->is_abort;

	flow->instructions += step->count;
	if (packet->kind == PACKET_PSB) {
		flow->state = FLOW_OVER;
		return;
	}
	flow->ip = step->from = take_packet(flow, flow->instructions);
	flow->block = NULL;
	if (packet->kind != PACKET_TIP && packet->kind != PACKET_DISABLE)
		return;
	step->to = take_target(flow, flow->instructions);
	step->flags = TRACED_BRANCH | (is_abort ? TRACED_ABORT : TRACED_ASYNC);
	if (flow->state == FLOW_OFF)
		step->flags |= TRACED_END;
	else if (!is_abort)
		step->flags |= TRACED_CALL | TRACED_INTERRUPT | TRACED_ENTERS;
	if (!is_abort)
		step->change = (struct stack_change){ .enter = step->from, .is_interrupt = true };
	flow->branches++;
}

/** Takes the packets that tell where the step's block went. False if there are none such. */
static bool resolve_branch(struct flow *flow, uint64_t end, struct step *step)
{
	const struct block *block = step->block;
	const struct packet *packet = &flow->packets.packet;
	uint64_t instructions = flow->instructions + block->count;
	struct remembered_call remembered = { 0 };
	bool is_return = block->kind == BLOCK_RETURN || block->kind == BLOCK_RETPOLINE;

	if (is_return && flow->return_count) {
		remembered = flow->returns[--flow->return_top % FLOW_RETURNS];
		flow->return_count--;
	}
	if (!flow->bit_count && packet->kind == PACKET_TNT)
		take_bits(flow, instructions);
	if (flow->bit_count && block->kind == BLOCK_CONDITIONAL) {
		bool is_taken = pop_bit(flow);

		flow->ip = is_taken ? end + block->jump : end;
		flow->block = follow_link(flow, block, is_taken, flow->ip);
		step->flags = is_taken ? step->flags : 0;
	} else if (flow->bit_count && is_return && flow->trace->compresses_returns) {
		if (!remembered.block || !pop_bit(flow))
			return false;
		flow->ip = remembered.end;
		flow->block = follow_link(flow, remembered.block, false, flow->ip);
	} else if (packet->kind == PACKET_TIP && block->kind != BLOCK_CONDITIONAL) {
		// Any bits that are left belong to later branches: the processor may hold a TIP
		// back.
		flow->block = find_block(flow, take_target(flow, instructions));
	} else if (packet->kind == PACKET_DISABLE && !flow->bit_count) {
		take_target(flow, instructions);
	} else {
		return false;
	}
	return true;
}

/** Says what the step's branch, which was taken and ends at @end, does to the stack. */
static void note_branch(struct flow *flow, uint64_t end, struct step *step)
{
	const struct block *block = step->block, *next = flow->block;
	struct stack_change *change = &step->change;

	step->to = flow->ip;
	step->flags |= flow->state == FLOW_OFF ? TRACED_END : 0;
	flow->branches++;
	if (step->flags & TRACED_CALL) {
		if (block->kind == BLOCK_CALL && !block->jump)	// which only asks for its address
			return;
		*change =
			(struct stack_change){ .enter = end, .is_chosen = next && next->is_chosen };
		// A retpoline calls into its own middle.
		if (flow->state == FLOW_ON &&
		    (!next || !next->function_at || !blocks_share_function(block, next)))
			step->flags |= TRACED_ENTERS;
		if (block->kind == BLOCK_CALL || block->kind == BLOCK_INDIRECT_CALL) {
			flow->returns[flow->return_top++ % FLOW_RETURNS] =
				(struct remembered_call){ end, block };
			flow->return_count += flow->return_count < FLOW_RETURNS;
		}
	} else if (block->kind == BLOCK_RETPOLINE) {
		change->leave_last = UINT64_MAX;
		step->flags |= next && next->starts_function ? TRACED_ENTERS : 0;
	} else if (step->flags & TRACED_RETURN) {
		change->leave_first = step->to;
		change->leave_last =
			step->to + (block->kind != BLOCK_RETURN && step->to ? SYSCALL_SIZE : 0);
	} else if (next && next->function_size && !blocks_share_function(block, next)) {
		if (next->starts_function) {
			step->flags |= TRACED_ENTERS;
		} else if (block->kind == BLOCK_INDIRECT_JUMP) {  // longjmp, or an exception
			change->leave_first = step->to - next->function_at + 1;
			change->leave_last = step->to - next->function_at + next->function_size;
			change->unwinds = true;
			step->flags |= TRACED_UNWINDS;
		}
	}
}

static void run_block(struct flow *flow, struct step *step)
{
	const struct block *block = step->block;
	const struct packet *packet = &flow->packets.packet;
	uint64_t end = flow->ip + block->size;

	step->flags = flags_of_kind[block->kind];
	step->from = end - block->sizes[block->count - 1];
	if (block->kind >= BLOCK_CONDITIONAL) {
		if (!resolve_branch(flow, end, step)) {
			// A return whose call lay in a stretch that was lost for want of code.
			if (flow->bit_count && block->kind == BLOCK_RETURN &&
			    flow->loss == TRACE_NO_CODE) {
				lose(flow, TRACE_NO_CODE, step);
				step->block = block;
			} else {
				lose_step(flow, step);
			}
			return;
		}
	} else if (++flow->unguided > MOST_UNGUIDED) {
		lose(flow, TRACE_MISMATCH, step);
		return;
	} else if (!flow->bit_count && packet->kind == PACKET_DISABLE &&
		   packet->value == end + block->jump) {  // it leaves the range of a filter
		take_target(flow, flow->instructions + block->count);
	} else {
		flow->ip = end + block->jump;
		flow->block = follow_link(flow, block, block->kind != BLOCK_PLAIN, flow->ip);
	}
	step->count = block->count;
	flow->instructions += block->count;
	if (step->flags)
		note_branch(flow, end, step);
}

static void walk(struct flow *flow, struct step *step)
{
	const struct packet *packet = &flow->packets.packet;
	uint64_t stop = UINT64_MAX;  // how far on the next packet interrupts

	step->ip = flow->ip;
	if (!flow->bit_count && packet->kind >= PACKET_FUP) {
		if (stop_at_break(flow, step))
			return;
		if (!packet->value) {
			lose(flow, TRACE_DAMAGED, step);
			return;
		}
		stop = packet->value - flow->ip;
	}

	const struct block *block = step->block =
		stop ? flow->block ?: find_block(flow, flow->ip) : NULL;

	if (stop && !block) {
		if (wait_for_mapping(flow))
			begin_run(flow, false, step);
		else
			lose(flow, TRACE_NO_CODE, step);
	} else if (block && stop >= block->size) {
		run_block(flow, step);
	} else {
		uint64_t at = 0;

		while (block && at < stop)
			at += block->sizes[step->count++];
		if (at == stop)
			interrupt(flow, step);
		else
			lose(flow, TRACE_MISMATCH, step);
	}
}

/** Nearly all of a trace is decoded here, so what changes is kept in registers. */
static uint64_t skim(struct flow *flow, uint64_t most, uint64_t until_ns)
{
	const struct block *block = flow->block;
	uint64_t ip = flow->ip, bits = flow->bits, skipped = 0, branches = 0;
	uint32_t bit_count = flow->bit_count, jumps = 0;

	while (block->count <= most - skipped) {
		bool is_conditional = block->kind == BLOCK_CONDITIONAL;

		if (!is_conditional && (block->kind != BLOCK_JUMP || ++jumps > MOST_UNGUIDED))
			break;
		if (!bit_count) {
			if (flow->packets.packet.kind != PACKET_TNT)
				break;
			if (is_conditional) {
				// A step has the time of its packet, which must be as for a jump.
				if (packet_time(flow) >= until_ns)
					break;
				take_bits(flow, flow->instructions + skipped + block->count);
				bits = flow->bits;
				bit_count = flow->bit_count;
				jumps = 0;
			}
		}

		uint64_t is_taken = bits >> 63 | !is_conditional;
		const struct block *next =
			atomic_load_explicit(&block->links[is_taken], memory_order_acquire);

		if (!next || next->starts_function)
			break;
		bits <<= is_conditional;
		bit_count -= is_conditional;
		ip += block->size + ((uint64_t)(int64_t)block->jump & -is_taken);
		skipped += block->count;
		branches += is_taken;
		block = next;
	}
	if (jumps > MOST_UNGUIDED)
		flow->unguided = jumps;
	else if (bit_count != flow->bit_count)
		flow->unguided = 0;
	flow->block = block;
	flow->ip = ip;
	flow->bits = bits;
	flow->bit_count = bit_count;
	flow->instructions += skipped;
	flow->branches += branches;
	return skipped;
}

static void begin_tracing(struct flow *flow, struct step *step)
{
	step->to = take_target(flow, flow->instructions);
	step->flags = TRACED_BRANCH | TRACED_BEGIN;
	step->change = (struct stack_change){ .leave_first = step->to,
					      .leave_last = step->to + SYSCALL_SIZE };
	flow->block = find_block(flow, flow->ip);
	step->flags |= flow->block && flow->block->starts_function ? TRACED_ENTERS : 0;
	flow->branches++;
}

/** Goes on from the address of the next packet, unless a run must begin first. */
static void resume(struct flow *flow, struct step *step)
{
	bool is_enabled = flow->packets.packet.kind == PACKET_ENABLE;

	flow->time_ns = packet_time(flow);
	if (flow->time_ns >= flow->until_ns ||
	    (is_enabled && find_turn(flow, true) != flow->turn)) {
		begin_run(flow, is_enabled, step);
	} else if (flow->trace->options.quick) {
		step->ip = take_packet(flow, ++flow->instructions);
		step->count = 1;
		flow->state = FLOW_OFF;
	} else if (is_enabled) {
		begin_tracing(flow, step);
	} else {
		take_target(flow, flow->instructions);
	}
}

static bool can_resume(struct flow *flow)
{
	const struct packet *packet = &flow->packets.packet;

	if (packet->kind == PACKET_TNT || packet->kind == PACKET_DISABLE || !packet->value)
		return false;
	if (flow->trace->options.quick || packet->kind == PACKET_ENABLE)
		return true;
	if (flow->state != FLOW_LOST)
		return packet->kind == PACKET_FUP && flow->state == FLOW_OVERFLOWED;
	flow->mode = flow->packets.mode;
	return packet->kind == PACKET_TIP && find_block(flow, packet->value);
}

/** Passes over packets until one says where the flow is. */
static void search(struct flow *flow, struct step *step)
{
	while (!stop_at_break(flow, step)) {
		size_t offset = flow->packets.offset;
		enum packet_kind kind = flow->packets.packet.kind;

		if (can_resume(flow)) {
			resume(flow, step);
			return;
		}
		if (flow->state == FLOW_OFF && !flow->trace->options.quick && kind <= PACKET_TIP) {
			lose(flow, TRACE_DAMAGED, step);
			return;
		}
		packets_advance(&flow->packets);
		if (flow->state == FLOW_LOST)
			flow->lost_bytes[TRACE_NO_CODE] += flow->packets.offset - offset;
	}
}

static void start(struct flow *flow, struct step *step)
{
	const struct packet *packet = &flow->packets.packet;

	flow->state = FLOW_OFF;
	if (packet->kind != PACKET_PSB) {
		begin_run(flow, true, step);
		return;
	}
	// Some processors give the address in a PSB although tracing is only about to begin.
	if (!take_target(flow, 0) || packet->kind == PACKET_ENABLE)
		flow->state = FLOW_OFF;
	begin_run(flow, flow->state == FLOW_OFF, step);
	if (!flow->trace->options.quick)
		return;
	flow->state = flow->trace->options.quick > 1 ? FLOW_OVER : FLOW_OFF;
	step->ip = flow->ip;
	flow->instructions = step->count = flow->ip != 0;
}

void flow_next(struct flow *flow, uint64_t skippable, uint64_t until_ns, struct step *step)
{
	*step = (struct step){ .kind = STEP_CODE };
	until_ns = min_u64(until_ns, flow->until_ns);
	if (likely(flow->state == FLOW_ON && flow->time_ns < flow->until_ns)) {
		if (flow->block && skippable && flow->time_ns < until_ns)
			step->skipped = skim(flow, skippable, until_ns);
		walk(flow, step);
	} else if (flow->state == FLOW_ON) {
		begin_run(flow, false, step);
	} else if (flow->state == FLOW_STARTING) {
		start(flow, step);
	} else if (flow->state == FLOW_OVER) {
		step->kind = STEP_END;
	} else {
		search(flow, step);
	}
}

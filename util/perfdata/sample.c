#include "util/perfdata/decode.h"

enum {
	WORDS_PER_BRANCH = 3
};

static uint64_t branch_field(uint64_t flags, bool big_endian, unsigned position, unsigned width)
{
	return bits_at(flags, big_endian ? 64 - position - width : position, width);
}

struct branch sample_branch(const struct sample *sample, size_t i)
{
	uint64_t flags = words_at(sample->branches, i * WORDS_PER_BRANCH + 2);
	bool big_endian = sample->branches.swap != HOST_IS_BIG_ENDIAN;

	return (struct branch){
		.from = words_at(sample->branches, i * WORDS_PER_BRANCH),
		.to = words_at(sample->branches, i * WORDS_PER_BRANCH + 1),
		.mispredicted = branch_field(flags, big_endian, 0, 1),
		.predicted = branch_field(flags, big_endian, 1, 1),
		.in_transaction = branch_field(flags, big_endian, 2, 1),
		.aborted = branch_field(flags, big_endian, 3, 1),
		.cycles = (uint16_t)branch_field(flags, big_endian, 4, 16),
		.type = (uint8_t)branch_field(flags, big_endian, 20, 4),
		.speculation = (uint8_t)branch_field(flags, big_endian, 24, 2),
		.new_type = (uint8_t)branch_field(flags, big_endian, 26, 4),
	};
}

static struct registers decode_registers(struct cursor *cursor, uint64_t mask)
{
	uint64_t abi = cursor_u64(cursor);

	if (!abi)
		return (struct registers){ 0 };
	return (struct registers){ abi, mask, words_take(cursor, __builtin_popcountll(mask)) };
}

static void decode_stack(struct sample *sample, struct cursor *cursor)
{
	uint64_t room = cursor_u64(cursor);

	sample->stack = room ? cursor_take(cursor, room) : NULL;
	sample->stack_room = (uint32_t)room;
	sample->stack_size = room ? (uint32_t)min_u64(cursor_u64(cursor), room) : 0;
}

static void decode_weights(struct sample *sample, uint64_t word)
{
	sample->weight = bits_at(word, 0, 32);
	sample->instruction_latency = (uint16_t)bits_at(word, 32, 16);
	sample->retire_latency = (uint16_t)bits_at(word, 48, 16);
}

static void decode_after_branches(struct sample *sample, const struct attr *attr,
				  struct cursor *cursor)
{
	uint64_t fields = attr->sample_type;

	if (fields & PERF_SAMPLE_REGS_USER)
		sample->user_registers = decode_registers(cursor, attr->sample_regs_user);
	if (fields & PERF_SAMPLE_STACK_USER)
		decode_stack(sample, cursor);
	if (fields & PERF_SAMPLE_WEIGHT)
		sample->weight = cursor_u64(cursor);
	else if (fields & PERF_SAMPLE_WEIGHT_STRUCT)
		decode_weights(sample, cursor_u64(cursor));
	if (fields & PERF_SAMPLE_DATA_SRC)
		sample->data_source = cursor_u64(cursor);
	if (fields & PERF_SAMPLE_TRANSACTION)
		sample->transaction = cursor_u64(cursor);
	if (fields & PERF_SAMPLE_REGS_INTR)
		sample->interrupt_registers = decode_registers(cursor, attr->sample_regs_intr);
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		sample->physical_addr = cursor_u64(cursor);
	if (fields & PERF_SAMPLE_CGROUP)
		sample->cgroup = cursor_u64(cursor);
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
		sample->data_page_size = cursor_u64(cursor);
	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
		sample->code_page_size = cursor_u64(cursor);
	if (fields & PERF_SAMPLE_AUX)
		cursor_take(cursor, cursor_u64(cursor));
}

/** A driver that has no branch stack to give writes no hardware index; only the length shows it. */
static bool ends_without_hardware_index(struct sample *sample, const struct attr *attr,
					struct cursor cursor)
{
	decode_after_branches(sample, attr, &cursor);
	return !cursor.overrun && !cursor_left(&cursor);
}

static void decode_branches(struct sample *sample, const struct event *event, struct cursor *cursor)
{
	size_t count = cursor_fit(cursor, cursor_u64(cursor), WORDS_PER_BRANCH * sizeof(uint64_t));

	if (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX &&
	    (count || !ends_without_hardware_index(sample, &event->attr, *cursor)))
		cursor_u64(cursor);
	sample->branches = words_take(cursor, (uint64_t)count * WORDS_PER_BRANCH);
	if (event->layout.has_branch_counters)
		words_take(cursor, count);
}

static bool decode_off_cpu(struct sample *sample, bool swap)
{
	struct cursor raw = cursor_over(sample->raw, sample->raw_size, swap);

	sample->head.pid = (int32_t)cursor_u32(&raw);
	sample->head.tid = (int32_t)cursor_u32(&raw);
	sample->period = cursor_u64(&raw);
	sample->chain = words_take(&raw, cursor_u64(&raw));
	sample->cgroup = cursor_u64(&raw);
	sample->ip = sample->chain.count > 1 ? words_at(sample->chain, 1) : 0;	// after the marker
	return !raw.overrun;
}

bool sample_decode_tail(struct sample *sample, const struct event *event, struct cursor *cursor)
{
	if (event->attr.sample_type & PERF_SAMPLE_RAW) {
		sample->raw_size = cursor_u32(cursor);
		sample->raw = cursor_take(cursor, sample->raw_size);
	}
	if (event->attr.sample_type & PERF_SAMPLE_BRANCH_STACK)
		decode_branches(sample, event, cursor);
	decode_after_branches(sample, &event->attr, cursor);
	if (cursor->overrun)
		return false;
	return !event->layout.sample_is_in_raw || decode_off_cpu(sample, cursor->swap);
}

#include "util/records/event.h"

/** A big-endian compiler hands out bit fields from the top of their word down. */
static uint64_t mirror_bits(uint64_t word, unsigned width)
{
	uint64_t mirrored = 0;

	for (unsigned i = 0; i < width; i++)
		mirrored |= bits_at(word, i, 1) << (width - 1 - i);
	return mirrored;
}

static void mirror_bit_fields(struct attr *attr)
{
	uint64_t precision = bits_at(attr->flags, 64 - ATTR_PRECISE_IP - 2, 2);

	// The bits within a field keep their order, and only precise_ip has more than one.
	attr->flags = mirror_bits(attr->flags, 64) & ~(UINT64_C(3) << ATTR_PRECISE_IP);
	attr->flags |= precision << ATTR_PRECISE_IP;
	attr->aux_action = (uint32_t)mirror_bits(attr->aux_action, 32);
}

struct attr attr_decode(struct cursor bytes)
{
	struct attr attr = { 0 };

	attr.type = cursor_u32(&bytes);
	attr.size = cursor_u32(&bytes);
	attr.config = cursor_u64(&bytes);
	attr.sample_period = cursor_u64(&bytes);
	attr.sample_type = cursor_u64(&bytes);
	attr.read_format = cursor_u64(&bytes);
	attr.flags = cursor_u64(&bytes);
	attr.wakeup_events = cursor_u32(&bytes);
	attr.bp_type = cursor_u32(&bytes);
	attr.config1 = cursor_u64(&bytes);
	attr.config2 = cursor_u64(&bytes);
	attr.branch_sample_type = cursor_u64(&bytes);
	attr.sample_regs_user = cursor_u64(&bytes);
	attr.sample_stack_user = cursor_u32(&bytes);
	attr.clockid = (int32_t)cursor_u32(&bytes);
	attr.sample_regs_intr = cursor_u64(&bytes);
	attr.aux_watermark = cursor_u32(&bytes);
	attr.sample_max_stack = cursor_u16(&bytes);
	cursor_u16(&bytes);
	attr.aux_sample_size = cursor_u32(&bytes);
	attr.aux_action = cursor_u32(&bytes);
	attr.sig_data = cursor_u64(&bytes);
	attr.config3 = cursor_u64(&bytes);
	attr.config4 = cursor_u64(&bytes);
	if (bytes.swap != HOST_IS_BIG_ENDIAN)
		mirror_bit_fields(&attr);
	return attr;
}

/** If @fields has @field, returns *@next and moves it on by a word. */
static uint8_t place(uint64_t fields, uint64_t field, uint8_t *next)
{
	if (!(fields & field))
		return 0;
	*next += sizeof(uint64_t);
	return *next - sizeof(uint64_t);
}

static void lay_out_sample(struct record_layout *layout, uint64_t fields)
{
	uint8_t next = sizeof(struct perf_event_header);
	uint8_t identifier = place(fields, PERF_SAMPLE_IDENTIFIER, &next);

	layout->sample.ip = place(fields, PERF_SAMPLE_IP, &next);
	layout->sample.tid = place(fields, PERF_SAMPLE_TID, &next);
	layout->sample.time = place(fields, PERF_SAMPLE_TIME, &next);
	layout->sample.addr = place(fields, PERF_SAMPLE_ADDR, &next);
	layout->sample.id = place(fields, PERF_SAMPLE_ID, &next);
	place(fields, PERF_SAMPLE_STREAM_ID, &next);
	layout->sample.cpu = place(fields, PERF_SAMPLE_CPU, &next);
	layout->sample.period = place(fields, PERF_SAMPLE_PERIOD, &next);
	layout->sample.rest = next;
	if (identifier)
		layout->sample.id = identifier;
}

static void lay_out_trailer(struct record_layout *layout, uint64_t fields)
{
	uint8_t next = sizeof(uint64_t);
	uint8_t identifier = place(fields, PERF_SAMPLE_IDENTIFIER, &next);

	layout->trailer.cpu = place(fields, PERF_SAMPLE_CPU, &next);
	place(fields, PERF_SAMPLE_STREAM_ID, &next);
	layout->trailer.id = place(fields, PERF_SAMPLE_ID, &next);
	layout->trailer.time = place(fields, PERF_SAMPLE_TIME, &next);
	layout->trailer.tid = place(fields, PERF_SAMPLE_TID, &next);
	layout->trailer.size = next - sizeof(uint64_t);
	if (identifier)
		layout->trailer.id = identifier;
}

struct record_layout record_layout_of(const struct attr *attr)
{
	struct record_layout layout = { 0 };

	lay_out_sample(&layout, attr->sample_type);
	if (attr_has(attr, ATTR_SAMPLE_ID_ALL))
		lay_out_trailer(&layout, attr->sample_type);
	return layout;
}

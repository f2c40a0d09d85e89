#include <sys/mman.h>

#include "util/perfdata/decode.h"

/** A record with an id that no event has is still of use, so it goes to the first event. */
static uint32_t find_event(const struct recording *recording, struct raw_record record)
{
	size_t distance = recording->events.items[0].layout.trailer.id;

	if (recording->events.count == 1 || !distance ||
	    distance + RECORD_HEADER_SIZE > record.size)
		return 0;

	uint64_t id = load_u64(record.bytes + record.size - distance, record.swap);

	return id ? (uint32_t)u64_map_get(&recording->event_of_id, id, 0) : 0;
}

static bool decode_trailer(struct record_head *head, const struct recording *recording,
			   struct raw_record record)
{
	head->event = find_event(recording, record);

	const struct record_layout *layout = &recording->events.items[head->event].layout;
	const uint8_t *end = record.bytes + record.size;

	if (layout->trailer.size + RECORD_HEADER_SIZE > record.size)
		return false;
	if (layout->trailer.tid) {
		head->pid = (int32_t)load_u32(end - layout->trailer.tid, record.swap);
		head->tid = (int32_t)load_u32(end - layout->trailer.tid + 4, record.swap);
	}
	if (layout->trailer.time)
		head->time_ns = load_u64(end - layout->trailer.time, record.swap);
	if (layout->trailer.cpu)
		head->cpu = (int32_t)load_u32(end - layout->trailer.cpu, record.swap);
	return true;
}

static void decode_thread(struct sideband *sideband, struct cursor *body)
{
	sideband->pid = (int32_t)cursor_u32(body);
	sideband->tid = (int32_t)cursor_u32(body);
}

static void decode_file_identity(struct sideband *sideband, struct cursor *body)
{
	if (sideband->head.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		const uint8_t *bytes = cursor_take(body, 4 + BUILD_ID_MAX_SIZE);

		if (bytes)
			sideband->mmap.build_id = build_id_from(bytes + 4, bytes[0]);
		return;
	}
	sideband->mmap.major = cursor_u32(body);
	sideband->mmap.minor = cursor_u32(body);
	sideband->mmap.inode = cursor_u64(body);
	sideband->mmap.generation = cursor_u64(body);
}

static void decode_mmap(struct sideband *sideband, struct cursor *body)
{
	decode_thread(sideband, body);
	sideband->mmap.start = cursor_u64(body);
	sideband->mmap.length = cursor_u64(body);
	sideband->mmap.file_offset = cursor_u64(body);
	if (sideband->head.type == PERF_RECORD_MMAP2) {
		decode_file_identity(sideband, body);
		sideband->mmap.protection = cursor_u32(body);
		sideband->mmap.flags = cursor_u32(body);
	} else {
		bool is_data = sideband->head.misc & PERF_RECORD_MISC_MMAP_DATA;

		sideband->mmap.protection = is_data ? PROT_READ : PROT_READ | PROT_EXEC;
	}
	sideband->name = cursor_string(body);
}

static void decode_task(struct sideband *sideband, struct cursor *body)
{
	sideband->pid = (int32_t)cursor_u32(body);
	sideband->task.parent_pid = (int32_t)cursor_u32(body);
	sideband->tid = (int32_t)cursor_u32(body);
	sideband->task.parent_tid = (int32_t)cursor_u32(body);
}

static void decode_ksymbol(struct sideband *sideband, struct cursor *body)
{
	sideband->ksymbol.start = cursor_u64(body);
	sideband->ksymbol.length = cursor_u32(body);
	sideband->ksymbol.kind = cursor_u16(body);
	sideband->ksymbol.removed = cursor_u16(body) & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	sideband->name = cursor_string(body);
}

static void decode_body(struct sideband *sideband, struct cursor *body)
{
	switch (sideband->head.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		decode_mmap(sideband, body);
		break;
	case PERF_RECORD_COMM:
		decode_thread(sideband, body);
		sideband->name = cursor_string(body);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		decode_task(sideband, body);
		break;
	case PERF_RECORD_KSYMBOL:
		decode_ksymbol(sideband, body);
		break;
	case PERF_RECORD_CGROUP:
		sideband->cgroup_id = cursor_u64(body);
		sideband->name = cursor_string(body);
		break;
	case PERF_RECORD_LOST:
		cursor_u64(body);  // the event's id
		sideband->lost = cursor_u64(body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		sideband->lost = cursor_u64(body);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		sideband->pid = sideband->head.pid;
		sideband->tid = sideband->head.tid;
		sideband->throttle.time_ns = cursor_u64(body);
		sideband->throttle.id = cursor_u64(body);
		sideband->throttle.stream_id = cursor_u64(body);
		break;
	case PERF_RECORD_AUX:
		sideband->pid = sideband->head.pid;
		sideband->tid = sideband->head.tid;
		sideband->aux.offset = cursor_u64(body);
		sideband->aux.size = cursor_u64(body);
		sideband->aux.flags = cursor_u64(body);
		break;
	case PERF_RECORD_READ:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_NAMESPACES:
		decode_thread(sideband, body);
		break;
	default:
		sideband->pid = sideband->head.pid;
		sideband->tid = sideband->head.tid;
	}
}

bool sideband_decode(struct sideband *sideband, const struct recording *recording,
		     struct raw_record record)
{
	struct cursor body = raw_record_body(record);

	*sideband = (struct sideband){
		.head = { .type = record.type,
			  .misc = record.misc,
			  .pid = -1,
			  .tid = -1,
			  .cpu = -1 },
		.pid = -1,
		.tid = -1,
		.name = "",
	};
	if (recording->events.count && !decode_trailer(&sideband->head, recording, record))
		return false;
	decode_body(sideband, &body);
	return !body.overrun;
}

#include "ui/script/script_output.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "util/records/record_type.h"

static void add_mmap(const struct sideband *record, struct text *text)
{
	uint32_t protection = record->mmap.protection;

	text_printf(text, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, record->pid,
		    record->tid, record->mmap.start, record->mmap.length, record->mmap.file_offset);
	if (record->head.type == PERF_RECORD_MMAP) {
		text_add(text, protection & PROT_EXEC ? "]: x " : "]: r ");
	} else {
		if (record->head.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			text_printf(text, " <%s>", build_id_format(&record->mmap.build_id).hex);
		else
			text_printf(text, " %02x:%02x %" PRIu64 " %" PRIu64, record->mmap.major,
				    record->mmap.minor, record->mmap.inode,
				    record->mmap.generation);
		text_printf(text, "]: %c%c%c%c ", protection & PROT_READ ? 'r' : '-',
			    protection & PROT_WRITE ? 'w' : '-', protection & PROT_EXEC ? 'x' : '-',
			    record->mmap.flags & MAP_SHARED ? 's' : 'p');
	}
	text_add_visible(text, record->name);
}

static void add_switch(const struct sideband *record, struct text *text)
{
	bool is_out = record->head.misc & PERF_RECORD_MISC_SWITCH_OUT;
	bool is_preempted = record->head.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	text_printf(text, " %-11s", !is_out ? "IN" : is_preempted ? "OUT preempt" : "OUT");
	if (record->head.type == PERF_RECORD_SWITCH_CPU_WIDE)
		text_printf(text, "  %s pid/tid: %5d/%-5d", is_out ? "next" : "prev", record->pid,
			    record->tid);
}

static void add_namespaces(struct cursor body, struct text *text)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	int32_t pid = (int32_t)cursor_u32(&body), tid = (int32_t)cursor_u32(&body);
	size_t count = cursor_fit(&body, cursor_u64(&body), 2 * sizeof(uint64_t));

	text_printf(text, " %d/%d - nr_namespaces: %zu\n\t\t[", pid, tid, count);
	for (size_t i = 0; i < count; i++) {
		uint64_t device = cursor_u64(&body), inode = cursor_u64(&body);

		text_printf(text, "%s%s%zu/%s: %" PRIu64 "/%#" PRIx64, i ? ", " : "",
			    i && i % 4 == 0 ? "\n\t\t " : "", i,
			    i < ARRAY_LEN(names) ? names[i] : "UNKNOWN", device, inode);
	}
	text_add_char(text, ']');
}

static void add_bpf_event(struct cursor body, struct text *text)
{
	unsigned type = cursor_u16(&body), flags = cursor_u16(&body);

	text_printf(text, " type %u, flags %u, id %u", type, flags, cursor_u32(&body));
}

static void add_code(const char *age, struct cursor *body, size_t size, struct text *text)
{
	const uint8_t *bytes = cursor_take(body, size);

	for (size_t i = 0; bytes && i < size; i++) {
		if (i % 16 == 0)
			text_printf(text, "\n            %s bytes:", age);
		text_printf(text, " %02x", bytes[i]);
	}
}

static void add_text_poke(struct cursor body, struct text *text)
{
	uint64_t address = cursor_u64(&body);
	unsigned old_size = cursor_u16(&body), new_size = cursor_u16(&body);

	text_printf(text, " %" PRIx64 " old len %u new len %u", address, old_size, new_size);
	add_code("Old", &body, old_size, text);
	add_code("New", &body, new_size, text);
}

/** Nothing else looks into these records, so they are not decoded for all readers. */
static void add_undecoded(const struct recording *recording, const struct record_head *head,
			  struct record_bytes *bytes, struct text *text)
{
	void (*add)(struct cursor body, struct text * text) =
		head->type == PERF_RECORD_NAMESPACES  ? add_namespaces
		: head->type == PERF_RECORD_BPF_EVENT ? add_bpf_event
		: head->type == PERF_RECORD_TEXT_POKE ? add_text_poke
						      : NULL;

	if (add && record_bytes_read(bytes, recording, head))
		add(raw_record_body(bytes->raw), text);
}

void sideband_text_add(const struct recording *recording, const struct sideband *record,
		       struct record_bytes *bytes, struct text *text)
{
	text_printf(text, "PERF_RECORD_%s", record_type_name(record->head.type) ?: "UNKNOWN");
	switch (record->head.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		add_mmap(record, text);
		break;
	case PERF_RECORD_COMM:
		text_add(text, record->head.misc & PERF_RECORD_MISC_COMM_EXEC ? " exec: " : ": ");
		text_add_visible(text, record->name);
		text_printf(text, ":%d/%d", record->pid, record->tid);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		text_printf(text, "(%d:%d):(%d:%d)", record->pid, record->tid,
			    record->task.parent_pid, record->task.parent_tid);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		add_switch(record, text);
		break;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		text_printf(text, " lost %" PRIu64, record->lost);
		break;
	case PERF_RECORD_CGROUP:
		text_printf(text, " cgroup: %" PRIu64 " ", record->cgroup_id);
		text_add_visible(text, record->name);
		break;
	case PERF_RECORD_KSYMBOL:
		text_printf(text, " addr %" PRIx64 " len %u type %u flags 0x%x name ",
			    record->ksymbol.start, record->ksymbol.length, record->ksymbol.kind,
			    record->ksymbol.removed);
		text_add_visible(text, record->name);
		break;
	default:
		add_undecoded(recording, &record->head, bytes, text);
	}
}

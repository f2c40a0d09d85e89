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

void sideband_text_add(const struct sideband *record, struct text *text)
{
	text_printf(text, "PERF_RECORD_%s", record_type_name(record->head.type));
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
	default:
		break;
	}
}

#include "ui/script/script_output.h"

#include "ui/script/sample_json.h"
#include "ui/script/sample_parts.h"
#include "ui/script/script_fields.h"

/** Adds a member if the `fields` in scope have @field. */
#define OPTIONAL(field, key, kind, value) \
	(fields & FIELD(field) ? JSON_MEMBER(json, key, kind, value) : (void)0)

static void add_frame(struct json *json, const struct json_frame *frame, uint32_t fields)
{
	const struct dso *dso = frame->named->place.dso;

	JSON_MEMBER(json, "ip", address, frame->address);
	OPTIONAL(SYM, "symbol", string, frame->symbol);
	if (frame->symbol && !frame->is_inlined && fields & FIELD(SYM))
		OPTIONAL(SYMOFF, "symoff", unsigned, named_frame_symbol_offset(frame->named));
	OPTIONAL(DSO, "dso", string, dso ? dso->path : NULL);
	if (frame->line && frame->line->file) {
		OPTIONAL(SRCLINE, "file", string, frame->line->file);
		OPTIONAL(SRCLINE, "line", unsigned, frame->line->line);
	}
	if (frame->is_inlined)
		JSON_MEMBER(json, "inlined", bool, true);
}

static void add_item(struct json *json, const struct trace_field *field, uint64_t value)
{
	if (field->is_signed)
		json_signed(json, (int64_t)value);
	else
		json_unsigned(json, value);
}

static void add_payload(struct sample_json *writer, const struct sample *sample)
{
	struct tracepoints *decoder = writer->view->tracepoints;
	const struct trace_format *format = tracepoints_format(decoder, sample->head.event);
	struct json *json = &writer->json;

	if (!format)
		return;
	JSON_MEMBER(json, "trace", string, tracepoints_print(decoder, sample));
	if (!trace_format_fits(format, sample))
		return;
	json_open_record(json, "fields");
	vector_each(field, &format->fields) {
		if (field->is_common)
			continue;
		json_string(json, field->name);
		if (field->kind == TRACE_INTEGER) {
			add_item(json, field, trace_field_number(field, sample));
		} else if (field->kind == TRACE_STRING) {
			json_string(json, tracepoints_print_field(decoder, field, sample));
		} else {
			json_open_array(json);
			for (size_t i = 0; i < trace_field_count(field, sample); i++)
				add_item(json, field, trace_field_item(field, sample, i));
			json_close_array(json);
		}
	}
	json_close_object(json);
}

static void add_registers(struct sample_json *writer, const char *key,
			  const struct registers *registers)
{
	const char *arch = writer->view->locator.replay->recording->features.arch;
	uint64_t mask = registers->mask;

	json_open_record(&writer->json, key);
	for (size_t i = 0; mask && i < registers->values.count; i++, mask &= mask - 1) {
		writer->scratch.count = 0;
		register_name_add(arch, __builtin_ctzll(mask), &writer->scratch);
		JSON_MEMBER(&writer->json, text_string(&writer->scratch), address,
			    words_at(registers->values, i));
	}
	json_close_object(&writer->json);
}

static void add_branch_end(struct sample_json *writer, const char *key, uint64_t address,
			   field_set fields)
{
	struct call call = sample_view_call_at(writer->view, address);
	struct json_frame frame = sample_json_frame(writer, call);

	json_open_record(&writer->json, key);
	add_frame(&writer->json, &frame,
		  (fields & FIELD(DSO)) |
			  (fields & FIELD(BRSTACKSYM) ? FIELD(SYM) | FIELD(SYMOFF) : 0));
	json_close_object(&writer->json);
}

static void add_branches(struct sample_json *writer, const struct sample *sample, field_set fields)
{
	struct json *json = &writer->json;

	json_open_list(json, "branches");
	for (size_t i = 0; i < sample_branch_count(sample); i++) {
		struct branch branch = sample_branch(sample, i);

		json_open_object(json);
		add_branch_end(writer, "from", branch.from, fields);
		add_branch_end(writer, "to", branch.to, fields);
		if (branch.mispredicted || branch.predicted)
			JSON_MEMBER(json, "mispredict", bool, branch.mispredicted);
		JSON_MEMBER(json, "cycles", unsigned, branch.cycles);
		json_close_object(json);
	}
	json_close_array(json);
}

static bool shows_stack(const struct script_style *style, const struct event *event,
			field_set fields)
{
	return fields & FIELD(IP) && !style->hides_stacks && event_has_stacks(event);
}

static void add_sample(struct sample_json *writer, const struct event *event,
		       const struct sample *sample, field_set fields)
{
	struct json *json = &writer->json;

	OPTIONAL(PERIOD, "period", unsigned, sample->period);
	OPTIONAL(EVENT, "event", string, event->name);
	if (fields & FIELD(TRACE))
		add_payload(writer, sample);
	OPTIONAL(ADDR, "addr", address, sample->addr);
	OPTIONAL(DATA_SRC, "data_src", unsigned, sample->data_source);
	OPTIONAL(WEIGHT, "weight", unsigned, sample->weight);
	OPTIONAL(INS_LAT, "ins_lat", unsigned, sample->instruction_latency);
	OPTIONAL(RETIRE_LAT, "retire_lat", unsigned, sample->retire_latency);
	if (fields & FIELD(IP)) {
		struct json_frame leaf = sample_json_frame(writer, writer->view->leaf);

		add_frame(json, &leaf, frame_fields(fields));
	}
	if (shows_stack(writer->format->context, event, fields)) {
		json_string(json, "stack");
		sample_json_add_stack(writer, frame_fields(fields));
		if (writer->view->walk.end.cause != STACK_WHOLE)
			JSON_MEMBER(json, "partial", bool, true);
	}
	if (fields & FIELD(IREGS))
		add_registers(writer, "iregs", &sample->interrupt_registers);
	if (fields & FIELD(UREGS))
		add_registers(writer, "uregs", &sample->user_registers);
	if (fields & (FIELD(BRSTACK) | FIELD(BRSTACKSYM)))
		add_branches(writer, sample, fields);
	OPTIONAL(PHYS_ADDR, "phys_addr", address, sample->physical_addr);
	OPTIONAL(DATA_PAGE_SIZE, "data_page_size", unsigned, sample->data_page_size);
	OPTIONAL(CODE_PAGE_SIZE, "code_page_size", unsigned, sample->code_page_size);
}

static void add_sideband(struct json *json, const struct sideband *record)
{
	uint32_t type = record->head.type;
	uint16_t misc = record->head.misc;

	json_open_record(json, "record");
	if (type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES) {
		JSON_MEMBER(json, "lost", unsigned, record->lost);
	} else if (type != PERF_RECORD_SWITCH) {
		JSON_MEMBER(json, "pid", signed, record->pid);
		JSON_MEMBER(json, "tid", signed, record->tid);
	}
	if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2) {
		JSON_MEMBER(json, "start", address, record->mmap.start);
		JSON_MEMBER(json, "length", unsigned, record->mmap.length);
		JSON_MEMBER(json, "offset", address, record->mmap.file_offset);
		JSON_MEMBER(json, "path", string, record->name);
	} else if (type == PERF_RECORD_COMM) {
		JSON_MEMBER(json, "comm", string, record->name);
		JSON_MEMBER(json, "exec", bool, (misc & PERF_RECORD_MISC_COMM_EXEC));
	} else if (type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT) {
		JSON_MEMBER(json, "parent_pid", signed, record->task.parent_pid);
		JSON_MEMBER(json, "parent_tid", signed, record->task.parent_tid);
	} else if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE) {
		JSON_MEMBER(json, "out", bool, (misc & PERF_RECORD_MISC_SWITCH_OUT));
		JSON_MEMBER(json, "preempted", bool, (misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT));
	}
	json_close_object(json);
}

static void add_record(struct sample_json *writer, const union record *record)
{
	const struct script_style *style = writer->format->context;
	const struct recording *recording = writer->view->locator.replay->recording;
	const struct record_head *head = &record->head;
	const struct task *task = writer->view->task;
	field_set fields = style->fields.items[head->event];
	uint64_t origin_ns = style->relative_time ? recording->first_sample_ns : 0;
	struct task_name_buffer buffer;
	struct json *json = &writer->json;

	if (head->type != PERF_RECORD_SAMPLE)
		JSON_MEMBER(json, "type", string, record_type_name(head->type));
	OPTIONAL(COMM, "comm", string, task_name(task->name, task->tid, &buffer));
	OPTIONAL(PID, "pid", signed, head->pid);
	OPTIONAL(TID, "tid", signed, head->tid);
	OPTIONAL(CPU, "cpu", signed, head->cpu);
	OPTIONAL(TIME, "time", unsigned, head->time_ns - min_u64(head->time_ns, origin_ns));
	if (head->type == PERF_RECORD_SAMPLE)
		add_sample(writer, &recording->events.items[head->event], &record->sample, fields);
	else
		add_sideband(json, &record->sideband);
}

struct error *script_jsonl_write(const struct answer *answer, const struct script_style *style,
				 struct output *output)
{
	struct sample_json_format format = { style->shown_records, false,     style,
					     add_record,	   add_frame, &style->choice };
	struct sample_needs needs = { .symbols = script_choice_needs_symbols(&style->choice),
				      .payloads = true };

	for (size_t i = 0; i < style->fields.count; i++) {
		field_set fields = style->fields.items[i];

		needs.stacks |=
			shows_stack(style, &answer->replay.recording->events.items[i], fields);
		needs.symbols |= fields & (FIELD(SYM) | FIELD(BRSTACKSYM));
		needs.shows_lines |= fields & FIELD(SRCLINE);
	}
	needs.lines = needs.shows_lines || (needs.stacks && answer->query->filter.sites.inlines);
	return sample_json_write(answer, needs, &format, output);
}

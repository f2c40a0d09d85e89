#include "ui/script/script_output.h"

#include <inttypes.h>

#include "ui/script/sample_parts.h"
#include "ui/script/script_code.h"
#include "ui/script/script_sequence.h"
#include "ui/script/script_trace.h"
#include "util/base/cache_line.h"

enum {
	COMM_WIDTH = 16,
	NARROW_COMM_WIDTH = 8,
	MISC_WIDTH = 6,
	ID_WIDTH = 7,
	WORD_WIDTH = 16
};

/** What is the same for every sample of an event. */
struct event_style {
	field_set fields;
	bool prints_stack;
	bool names_addr;
	bool prints_target;  // of a branch, after its ip, in place of addr
	struct text name;    // padded, with its colon
};

/** All that the start of a line depends on, which is mostly that of the line before. */
struct line_start {
	const char *name;
	field_set fields;
	int32_t task_tid, pid, tid, cpu;
	bool prints_stack;
};

struct worker {
	struct sample_view *view;
	struct script_frames frames;
	struct text text;
	struct line_start last_start;
	struct text start_text;
	struct insertions insertions;
	struct record_bytes bytes;
	GAP_BETWEEN_WORKERS;
};

struct script {
	const struct recording *recording;
	const struct script_style *style;
	struct script_sequence sequence;
	VECTOR(struct event_style) events;
	struct worker *workers;
};

static void add_id(int32_t id, int width, struct text *text)
{
	if (id < 0)
		text_printf(text, "%*" PRId32, width, id);
	else
		text_add_decimal(text, id, width, ' ');
}

static void add_ids(const struct record_head *head, field_set fields, struct text *text)
{
	if (!(fields & (FIELD(PID) | FIELD(TID))))
		return;
	add_id(fields & FIELD(PID) ? head->pid : head->tid, ID_WIDTH, text);
	if (fields & FIELD(PID) && fields & FIELD(TID)) {
		size_t end = text->count + 1 + ID_WIDTH;

		text_add_char(text, '/');
		add_id(head->tid, 0, text);
		text_repeat(text, ' ', (ptrdiff_t)end - (ptrdiff_t)text->count);
	}
	text_add_char(text, ' ');
}

static void add_misc(const struct record_head *head, struct text *text)
{
	static const char *const modes[PERF_RECORD_MISC_CPUMODE_MASK + 1] = { "",  "K", "U", "H",
									      "G", "g", "",  "" };
	bool is_switch =
		head->type == PERF_RECORD_SWITCH || head->type == PERF_RECORD_SWITCH_CPU_WIDE;
	size_t end = text->count + MISC_WIDTH;

	text_add(text, modes[record_cpumode(head)]);
	if (record_is_mmap(head) && head->misc & PERF_RECORD_MISC_MMAP_DATA)
		text_add_char(text, 'M');
	if (head->type == PERF_RECORD_COMM && head->misc & PERF_RECORD_MISC_COMM_EXEC)
		text_add_char(text, 'E');
	if (is_switch && head->misc & PERF_RECORD_MISC_SWITCH_OUT)
		text_add(text, head->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S");
	text_repeat(text, ' ', (ptrdiff_t)end - (ptrdiff_t)text->count);
}

static void add_time_of_day(const struct script *script, uint64_t time_ns, struct text *text)
{
	const struct clock_data *clock = &script->recording->features.clock_data;
	uint64_t wall_ns = clock->wall_ns + (time_ns - clock->event_ns);
	time_t seconds = (time_t)(wall_ns / NS_PER_SECOND);
	char date[64] = "";
	struct tm parts;

	if (localtime_r(&seconds, &parts))
		strftime(date, sizeof(date), "%F %T", &parts);
	text_add(text, date);
	script_add_fraction(script->style, wall_ns, text);
	text_add_char(text, ' ');
}

static void add_time(const struct script *script, struct worker *worker, uint64_t time_ns)
{
	if (script->style->relative_time)
		time_ns -= min_u64(time_ns, script->recording->first_sample_ns);
	if (script->style->delta_time)
		vector_push(
			&worker->insertions,
			(struct insertion){ worker->text.count, INSERT_DELTA, .time_ns = time_ns });
	else
		script_add_time(script->style, time_ns, &worker->text);
}

static void format_start(const struct event_style *event, const struct task *task,
			 const struct record_head *head, bool is_narrow, struct text *text)
{
	struct task_name_buffer buffer;

	text->count = 0;
	if (event->fields & FIELD(COMM)) {
		text_add_visible(text, task_name(task->name, task->tid, &buffer));
		if (is_narrow)
			text_clip(text, 0, NARROW_COMM_WIDTH);
		align_right(text, 0,
			    is_narrow		  ? NARROW_COMM_WIDTH
			    : event->prints_stack ? 0
						  : COMM_WIDTH);
		text_add_char(text, ' ');
	}
	add_ids(head, event->fields, text);
	if (event->fields & FIELD(CPU) && is_narrow) {
		text_printf(text, "%3d ", head->cpu);
	} else if (event->fields & FIELD(CPU)) {
		text_add_char(text, '[');
		if (head->cpu < 0)
			text_add(text, "-01");
		else
			text_add_decimal(text, head->cpu, 3, '0');
		text_add(text, "] ");
	}
}

static void add_head(const struct script *script, struct worker *worker,
		     const struct record_head *head)
{
	const struct task *task = worker->view->task;
	struct text *text = &worker->text;
	const struct event_style *event = &script->events.items[head->event];
	struct line_start *last = &worker->last_start;

	if (last->name != task->name || last->task_tid != task->tid || last->pid != head->pid ||
	    last->tid != head->tid || last->cpu != head->cpu || last->fields != event->fields ||
	    last->prints_stack != event->prints_stack) {
		*last = (struct line_start){ task->name,	 event->fields, task->tid,
					     head->pid,		 head->tid,	head->cpu,
					     event->prints_stack };
		format_start(event, task, head, script->style->is_narrow, &worker->start_text);
	}
	text_add_bytes(text, worker->start_text.items, worker->start_text.count);
	if (event->fields & FIELD(MISC))
		add_misc(head, text);
	if (event->fields & FIELD(TOD))
		add_time_of_day(script, head->time_ns, text);
	if (event->fields & FIELD(TIME))
		add_time(script, worker, head->time_ns);
}

static void add_addr(struct worker *worker, const struct event_style *event,
		     const struct sample *sample)
{
	text_add_hex(&worker->text, sample->addr, WORD_WIDTH, ' ');
	if (event->names_addr)
		script_frames_add_names(
			&worker->frames, sample_view_call_at(worker->view, sample->addr),
			frame_fields(event->fields & ~FIELD(SRCLINE)), &worker->text);
}

static void add_memory(struct worker *worker, const struct event_style *event,
		       const struct sample *sample)
{
	struct text *text = &worker->text;

	if (event->fields & FIELD(ADDR) && !event->prints_target)
		add_addr(worker, event, sample);
	if (event->fields & FIELD(DATA_SRC)) {
		text_add_hex(text, sample->data_source, WORD_WIDTH, ' ');
		text_add_char(text, ' ');
		data_source_add(sample->data_source, text);
	}
	if (event->fields & FIELD(WEIGHT))
		text_add_decimal(text, sample->weight, WORD_WIDTH, ' ');
	if (event->fields & FIELD(INS_LAT))
		text_add_decimal(text, sample->instruction_latency, WORD_WIDTH, ' ');
	if (event->fields & FIELD(RETIRE_LAT))
		text_add_decimal(text, sample->retire_latency, WORD_WIDTH, ' ');
}

static void add_registers(const struct script *script, const struct registers *registers,
			  struct text *text)
{
	if (registers->abi)
		text_printf(text, " ABI:%" PRIu64 " ", registers->abi);
	registers_add(script->recording->features.arch, registers, text);
}

static void add_tail(const struct script *script, struct worker *worker, field_set fields,
		     const struct sample *sample)
{
	struct text *text = &worker->text;

	if (fields & FIELD(IREGS))
		add_registers(script, &sample->interrupt_registers, text);
	if (fields & FIELD(UREGS))
		add_registers(script, &sample->user_registers, text);
	if (fields & (FIELD(BRSTACK) | FIELD(BRSTACKSYM) | FIELD(BRSTACKOFF)))
		script_frames_add_branches(&worker->frames, sample, fields, text);
	if (fields & INSTRUCTION_FIELDS)
		script_code_add_instruction(&worker->frames, fields, text);
	if (fields & BLOCK_FIELDS)
		script_code_add_blocks(&worker->frames, sample, fields, script->style->most_blocks,
				       text);
	if (fields & FIELD(PHYS_ADDR))
		text_add_hex(text, sample->physical_addr, WORD_WIDTH, ' ');
	if (fields & FIELD(DATA_PAGE_SIZE))
		page_size_add(sample->data_page_size, text);
	if (fields & FIELD(CODE_PAGE_SIZE))
		page_size_add(sample->code_page_size, text);
}

static void note_source(struct worker *worker)
{
	struct sample_view *view = worker->view;
	uint32_t frame = frame_namer_add(&view->namer, view->leaf);

	vector_push(&worker->insertions,
		    (struct insertion){ worker->text.count, INSERT_SOURCE,
					.source = { &view->namer, frame, view->task->tid } });
}

static void add_sample(const struct script *script, struct worker *worker,
		       const struct sample *sample)
{
	const struct event_style *event = &script->events.items[sample->head.event];
	struct text *text = &worker->text;

	add_head(script, worker, &sample->head);
	if (event->fields & FIELD(PERIOD)) {
		text_add_decimal(text, sample->period, 10, ' ');
		text_add_char(text, ' ');
	}
	if (event->fields & FIELD(EVENT))
		text_add_bytes(text, event->name.items, event->name.count);
	if (event->fields & FIELD(FLAGS))
		script_trace_add_flags(sample, text);
	if (event->fields & FIELD(CALLINDENT))
		script_trace_add_indent(&worker->frames, sample, event->fields,
					script->style->dso_width, text);
	if (event->fields & FIELD(SYNTH))
		script_trace_add_note(&script->recording->events.items[sample->head.event], sample,
				      text);
	if (event->fields & FIELD(TRACE))
		text_add_visible(text, tracepoints_print(worker->view->tracepoints, sample) ?: "");
	add_memory(worker, event, sample);
	if (event->fields & FIELD(CGROUP)) {
		text_add_char(text, ' ');
		text_add_visible(text, machine_cgroup(worker->view->locator.machine, sample->cgroup)
					       ?: "unknown");
	}
	if (event->prints_stack) {
		text_add_char(text, '\n');
		script_frames_add_stack(&worker->frames, frame_fields(event->fields), text);
	} else if (event->fields & FIELD(IP)) {
		text_add_char(text, ' ');
		text_add_hex(text, worker->view->leaf.address, WORD_WIDTH, ' ');
		script_frames_add_names(&worker->frames, worker->view->leaf,
					frame_fields(event->fields), text);
	}
	if (event->prints_target) {
		text_add(text, " => ");
		add_addr(worker, event, sample);
	}
	add_tail(script, worker, event->fields, sample);
	if (event->fields & FIELD(IPC))
		script_trace_add_ipc(sample, text);
	text_add_char(text, '\n');
	if (event->fields & FIELD(SRCCODE))
		note_source(worker);
}

static void add_sideband(const struct script *script, struct worker *worker,
			 const struct sideband *record)
{
	uint32_t type = record->head.type;

	if (type == RECORD_AUXTRACE_ERROR && record->trace_error.code)
		script_trace_add_error(record, &worker->text);
	if (type < RECORD_FIRST_USER_TYPE && script->style->shown_records & RECORD_BIT(type))
		add_head(script, worker, &record->head);
	else if (type != RECORD_FINISHED_ROUND || !script->style->shows_rounds)
		return;
	sideband_text_add(script->recording, record, &worker->bytes, &worker->text);
	text_add_char(&worker->text, '\n');
}

static bool peek(void *context, unsigned worker, const union record *record,
		 const union record *next)
{
	const struct script *script = context;

	if (next && next->head.type == PERF_RECORD_SAMPLE)
		script_frames_foresee(&script->workers[worker].frames, &next->sample);
	return record->head.type != PERF_RECORD_SAMPLE || script->style->dumps ||
	       script->events.items[record->head.event].fields;
}

static void add_record(void *context, unsigned worker_number, struct sample_view *view,
		       const union record *record)
{
	const struct script *script = context;
	const struct script_style *style = script->style;
	struct worker *worker = &script->workers[worker_number];
	bool is_sample = record->head.type == PERF_RECORD_SAMPLE;

	worker->view = worker->frames.view = view;
	if (is_sample && !script_choice_apply(&style->choice, view))
		return;
	if (style->event_outputs)
		vector_push(&worker->insertions,
			    (struct insertion){
				    worker->text.count, INSERT_OUTPUT,
				    .output = is_sample ? style->event_outputs[record->head.event]
							: script->sequence.main_output });
	if (style->dumps)
		record_dump_add(view, record, &worker->bytes, &worker->text);
	if (!is_sample)
		add_sideband(script, worker, &record->sideband);
	else if (script->events.items[record->head.event].fields)
		add_sample(script, worker, &record->sample);
}

static bool write_batch(void *context, unsigned worker_number)
{
	struct script *script = context;
	struct worker *worker = &script->workers[worker_number];

	script_sequence_write(&script->sequence, &worker->text, &worker->insertions);
	script_frames_restart(&worker->frames);
	return !script->sequence.main_output->stopped;
}

/** Also notes in @needs what the fields need. */
static void style_events(struct script *script, bool inlines, struct sample_needs *needs)
{
	size_t name_width = 0;

	vector_each(event, &script->recording->events)
		name_width = max_u64(name_width, strlen(event->name));
	vector_each(event, &script->recording->events) {
		field_set fields = script->style->fields.items[script->events.count];

		if (fields & IP_FOR_STACK_ONLY && script->style->hides_stacks)
			fields &= ~(FIELD(IP) | FIELD(SYM));

		if (event->made != MADE_BRANCHES)
			fields &= ~FIELD(CALLINDENT);

		struct event_style style = {
			.fields = fields,
			.prints_target = event->made == MADE_BRANCHES && fields & FIELD(ADDR),
			.prints_stack = fields & FIELD(IP) && !script->style->hides_stacks &&
					event_has_stacks(event),
			.names_addr = is_page_fault(&event->attr) || event->made == MADE_BRANCHES,
		};

		text_add_visible(&style.name, event->name);
		align_right(&style.name, 0, name_width);
		text_add(&style.name, ": ");
		vector_push(&script->events, style);
		needs->stacks |= style.prints_stack;
		needs->symbols |=
			(fields & (FIELD(SYM) | FIELD(BRSTACKSYM) | FIELD(SRCCODE) |
				   FIELD(CALLINDENT) | INSTRUCTION_FIELDS | BLOCK_FIELDS)) != 0;
		needs->shows_lines |= (fields & (FIELD(SRCLINE) | FIELD(SRCCODE))) != 0;
		needs->lines |= needs->shows_lines || (style.prints_stack && inlines);
	}
}

struct error *script_text_write(const struct answer *answer, const struct script_style *style,
				struct output *output)
{
	unsigned jobs = answer->subject.jobs;
	AUTO_FREE struct worker *workers = xcalloc(jobs, sizeof(*workers));
	struct script script = { answer->replay.recording,
				 style,
				 { style, output, .sources.symfs = answer->query->files.symfs },
				 .workers = workers };
	struct stream_consumer consumer = {
		style->dumps ? UINT64_MAX
			     : style->shown_records | RECORDS_OF_TRACE_ERRORS |
				       (style->shows_rounds ? RECORDS_OF_PERF : 0),
		{ .symbols = script_choice_needs_symbols(&style->choice), .payloads = true },
		&script,
		peek,
		add_record,
		write_batch,
		style->keeps_file_order
	};

	for (struct worker *worker = workers; worker < workers + jobs; worker++) {
		worker->frames.full_source_paths = style->full_source_paths;
		worker->frames.kernel_paths = style->kernel_paths;
	}
	style_events(&script, answer->query->filter.sites.inlines, &consumer.needs);

	struct error *error = query_stream(answer, &consumer);

	for (struct worker *worker = workers; worker < workers + jobs; worker++) {
		error = error_first(error, worker->frames.code.error);
		worker->frames.code.error = NULL;
		script_frames_fini(&worker->frames);
		vector_fini(&worker->insertions);
		record_bytes_fini(&worker->bytes);
		text_fini(&worker->text);
		text_fini(&worker->start_text);
	}

	vector_each(event, &script.events)
		text_fini(&event->name);
	vector_fini(&script.events);
	script_sequence_fini(&script.sequence);
	return error;
}

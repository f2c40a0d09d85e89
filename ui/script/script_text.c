#include "ui/script/script_output.h"

#include <inttypes.h>

#include "ui/script/register_names.h"
#include "ui/script/script_fields.h"
#include "ui/script/script_frames.h"
#include "util/base/cache_line.h"
#include "util/keys/data_source.h"

enum {
	COMM_WIDTH = 16,
	ID_WIDTH = 7,
	WORD_WIDTH = 16
};

/** What is the same for every sample of an event. */
struct event_style {
	uint32_t fields;
	bool prints_stack;
	bool names_addr;
	struct text name;  // padded, with its colon
};

struct worker {
	struct sample_view *view;
	struct script_frames frames;
	struct text text;
	GAP_BETWEEN_WORKERS;
};

struct script {
	const struct recording *recording;
	const struct script_style *style;
	struct output *output;
	VECTOR(struct event_style) events;
	struct worker *workers;
};

/** Moves what was added from @start on to the right, so that it takes @width columns. */
static void align_right(struct text *text, size_t start, size_t width)
{
	size_t size = text->count - start, columns = text_columns(text_string(text) + start, size);

	if (columns >= width)
		return;
	text_repeat(text, ' ', (ptrdiff_t)(width - columns));
	memmove(text->items + start + width - columns, text->items + start, size);
	memset(text->items + start, ' ', width - columns);
}

static void add_id(int32_t id, int width, struct text *text)
{
	if (id < 0)
		text_printf(text, "%*" PRId32, width, id);
	else
		text_add_decimal(text, id, width, ' ');
}

static void add_ids(const struct record_head *head, uint32_t fields, struct text *text)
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

static void add_time(const struct script *script, uint64_t time_ns, struct text *text)
{
	if (script->style->relative_time)
		time_ns -= min_u64(time_ns, script->recording->first_sample_ns);
	text_add_decimal(text, time_ns / NS_PER_SECOND, 5, ' ');
	text_add_char(text, '.');
	if (script->style->nanoseconds)
		text_add_decimal(text, time_ns % NS_PER_SECOND, 9, '0');
	else
		text_add_decimal(text, time_ns % NS_PER_SECOND / 1000, 6, '0');
	text_add(text, ": ");
}

static void add_head(const struct script *script, const struct record_head *head,
		     const struct task *task, struct text *text)
{
	const struct event_style *event = &script->events.items[head->event];
	struct task_name_buffer buffer;
	size_t start = text->count;

	if (event->fields & FIELD(COMM)) {
		text_add_visible(text, task_name(task->name, task->tid, &buffer));
		align_right(text, start, event->prints_stack ? 0 : COMM_WIDTH);
		text_add_char(text, ' ');
	}
	add_ids(head, event->fields, text);
	if (event->fields & FIELD(CPU)) {
		text_add_char(text, '[');
		if (head->cpu < 0)
			text_add(text, "-01");
		else
			text_add_decimal(text, head->cpu, 3, '0');
		text_add(text, "] ");
	}
	if (event->fields & FIELD(TIME))
		add_time(script, head->time_ns, text);
}

static void add_data_source(uint64_t source, struct text *text)
{
	static const struct {
		const char *title;
		void (*describe)(uint64_t source, struct text *text);
	} parts[] = {
		{ " |OP ", data_source_operation }, { "|LVL ", data_source_level },
		{ "|SNP ", data_source_snoop },	    { "|TLB ", data_source_tlb },
		{ "|LCK ", data_source_locked },    { "|BLK  ", data_source_blocked },
	};

	text_add_hex(text, source, WORD_WIDTH, ' ');
	for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
		text_add(text, parts[i].title);
		parts[i].describe(source, text);
	}
}

static void add_memory(struct worker *worker, const struct event_style *event,
		       const struct sample *sample)
{
	struct text *text = &worker->text;

	if (event->fields & FIELD(ADDR)) {
		struct call data = sample_view_call_at(worker->view, sample->addr);

		text_add_hex(text, sample->addr, WORD_WIDTH, ' ');
		if (event->names_addr)
			script_frames_add_names(&worker->frames, data,
						event->fields & ~FIELD(SRCLINE), text);
	}
	if (event->fields & FIELD(DATA_SRC))
		add_data_source(sample->data_source, text);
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
	uint64_t mask = registers->mask;

	if (!registers->abi)
		return;
	text_printf(text, " ABI:%" PRIu64 " ", registers->abi);
	for (size_t i = 0; mask && i < registers->values.count; i++, mask &= mask - 1) {
		size_t start = text->count;

		register_name_add(script->recording->features.arch, __builtin_ctzll(mask), text);
		align_right(text, start, 5);
		text_printf(text, ":0x%" PRIx64 " ", words_at(registers->values, i));
	}
}

static void add_page_size(uint64_t size, struct text *text)
{
	const char *unit = "BKMGT";

	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		text_printf(text, " %" PRIu64 "%c", size, *unit);
	else
		text_add(text, " N/A");
}

static void add_tail(const struct script *script, struct worker *worker, uint32_t fields,
		     const struct sample *sample)
{
	struct text *text = &worker->text;

	if (fields & FIELD(IREGS))
		add_registers(script, &sample->interrupt_registers, text);
	if (fields & FIELD(UREGS))
		add_registers(script, &sample->user_registers, text);
	if (fields & (FIELD(BRSTACK) | FIELD(BRSTACKSYM)))
		script_frames_add_branches(&worker->frames, sample, fields, text);
	if (fields & FIELD(PHYS_ADDR))
		text_add_hex(text, sample->physical_addr, WORD_WIDTH, ' ');
	if (fields & FIELD(DATA_PAGE_SIZE))
		add_page_size(sample->data_page_size, text);
	if (fields & FIELD(CODE_PAGE_SIZE))
		add_page_size(sample->code_page_size, text);
}

static void add_sample(const struct script *script, struct worker *worker,
		       const struct sample *sample)
{
	const struct event_style *event = &script->events.items[sample->head.event];
	struct text *text = &worker->text;

	add_head(script, &sample->head, worker->view->task, text);
	if (event->fields & FIELD(PERIOD)) {
		text_add_decimal(text, sample->period, 10, ' ');
		text_add_char(text, ' ');
	}
	if (event->fields & FIELD(EVENT))
		text_add_bytes(text, event->name.items, event->name.count);
	if (event->fields & FIELD(TRACE))
		text_add_visible(text, tracepoints_print(worker->view->tracepoints, sample) ?: "");
	add_memory(worker, event, sample);
	if (event->prints_stack) {
		text_add_char(text, '\n');
		script_frames_add_stack(&worker->frames, event->fields, text);
	} else if (event->fields & FIELD(IP)) {
		text_add_char(text, ' ');
		text_add_hex(text, worker->view->leaf.address, WORD_WIDTH, ' ');
		script_frames_add_names(&worker->frames, worker->view->leaf, event->fields, text);
	}
	add_tail(script, worker, event->fields, sample);
	text_add_char(text, '\n');
}

static void add_sideband(const struct script *script, struct worker *worker,
			 const struct sideband *record)
{

	add_head(script, &record->head, worker->view->task, &worker->text);
	sideband_text_add(record, &worker->text);
	text_add_char(&worker->text, '\n');
}

static bool peek(void *context, unsigned worker, const union record *record,
		 const union record *next)
{
	const struct script *script = context;

	if (next && next->head.type == PERF_RECORD_SAMPLE)
		script_frames_foresee(&script->workers[worker].frames, &next->sample);
	return record->head.type != PERF_RECORD_SAMPLE ||
	       script->events.items[record->head.event].fields;
}

static void add_record(void *context, unsigned worker_number, struct sample_view *view,
		       const union record *record)
{
	const struct script *script = context;
	struct worker *worker = &script->workers[worker_number];

	worker->view = worker->frames.view = view;
	if (record->head.type == PERF_RECORD_SAMPLE)
		add_sample(script, worker, &record->sample);
	else
		add_sideband(script, worker, &record->sideband);
}

static bool write_batch(void *context, unsigned worker_number)
{
	const struct script *script = context;
	struct worker *worker = &script->workers[worker_number];

	output_write(script->output, worker->text.items, worker->text.count);
	worker->text.count = 0;
	script_frames_restart(&worker->frames);
	return !script->output->stopped;
}

static bool is_page_fault(const struct attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
						    attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

/** Also notes in @needs what the fields need. */
static void style_events(struct script *script, bool inlines, struct sample_needs *needs)
{
	size_t name_width = 0;

	vector_each(event, &script->recording->events)
		name_width = max_u64(name_width, strlen(event->name));
	vector_each(event, &script->recording->events) {
		uint32_t fields = script->style->fields.items[script->events.count];

		if (fields & IP_FOR_STACK_ONLY && script->style->hides_stacks)
			fields &= ~(FIELD(IP) | FIELD(SYM));

		struct event_style style = {
			.fields = fields,
			.prints_stack = fields & FIELD(IP) && !script->style->hides_stacks &&
					event_has_stacks(event),
			.names_addr = is_page_fault(&event->attr),
		};

		text_add_visible(&style.name, event->name);
		align_right(&style.name, 0, name_width);
		text_add(&style.name, ": ");
		vector_push(&script->events, style);
		needs->stacks |= style.prints_stack;
		needs->symbols |= fields & (FIELD(SYM) | FIELD(BRSTACKSYM));
		needs->shows_lines |= fields & FIELD(SRCLINE);
		needs->lines |= fields & FIELD(SRCLINE) || (style.prints_stack && inlines);
	}
}

struct error *script_text_write(const struct answer *answer, const struct script_style *style,
				struct output *output)
{
	unsigned jobs = answer->subject.jobs;
	AUTO_FREE struct worker *workers = xcalloc(jobs, sizeof(*workers));
	struct script script = { answer->replay.recording, style, output, .workers = workers };
	struct stream_consumer consumer = {
		style->shown_records, { .payloads = true }, &script, peek, add_record, write_batch
	};

	style_events(&script, answer->query->filter.sites.inlines, &consumer.needs);

	struct error *error = query_stream(answer, &consumer);

	for (struct worker *worker = workers; worker < workers + jobs; worker++) {
		script_frames_fini(&worker->frames);
		text_fini(&worker->text);
	}

	vector_each(event, &script.events)
		text_fini(&event->name);
	vector_fini(&script.events);
	return error;
}

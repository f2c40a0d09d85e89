#include "ui/latency/latency_output.h"

#include "ui/write/json.h"

struct trace {
	struct output *output;
	struct json json;
	struct text number;
	bool is_keyed;	// so calls need not nest, and may end in another thread
	uint64_t calls;

	struct interner names;
	struct u64_map threads;	   // from pid and tid to the last name
	struct u64_map processes;  // from pid to the name of its main thread, or else of its first
};

/** Waits for the first call, so that a recording without any to pair leaves no output. */
static void open_trace(struct json *json)
{
	json_open_object(json);
	JSON_MEMBER(json, "displayTimeUnit", string, "ns");
	json_open_list(json, "traceEvents");
}

/** The format's unit is the microsecond. A double would round a late time's nanoseconds away. */
static void add_time(struct trace *trace, const char *key, uint64_t time_ns)
{
	trace->number.count = 0;
	text_add_decimal(&trace->number, time_ns / 1000, 0, ' ');
	text_add_char(&trace->number, '.');
	text_add_decimal(&trace->number, time_ns % 1000, 3, '0');
	json_string(&trace->json, key);
	json_verbatim(&trace->json, trace->number.items, trace->number.count);
}

static void open_event(struct json *json, const char *phase, const char *name, int32_t pid,
		       int32_t tid)
{
	json_open_object(json);
	JSON_MEMBER(json, "ph", string, phase);
	JSON_MEMBER(json, "name", string, name);
	JSON_MEMBER(json, "pid", signed, pid);
	JSON_MEMBER(json, "tid", signed, tid);
}

static void open_call(struct trace *trace, const char *phase, const struct callee *callee,
		      const struct paired_call *call, uint64_t time_ns)
{
	open_event(&trace->json, phase, callee->name, call->pid, call->tid);
	JSON_MEMBER(&trace->json, "cat", string, callee->is_syscall ? "syscall" : "call");
	if (trace->is_keyed)  // not the key itself, which may be used again at the same instant
		JSON_MEMBER(&trace->json, "id", unsigned, trace->calls);
	add_time(trace, "ts", time_ns);
}

static void add_counters(struct json *json, const struct pairing *pairing,
			 const struct paired_call *call)
{
	if (!pairing->counters.count)
		return;
	json_open_record(json, "args");
	for (size_t i = 0; i < pairing->counters.count; i++)
		JSON_MEMBER(json, pairing->counters.items[i], unsigned, call->inclusive[i + 1]);
	json_close_object(json);
}

static void note_names(struct trace *trace, const struct paired_call *call)
{
	uint32_t pid = (uint32_t)call->pid, name = interner_add_string(&trace->names, call->comm);
	struct u64_pair thread = { (uint64_t)pid << 32 | (uint32_t)call->tid, name };
	struct u64_pair *process =
		u64_map_upsert(&trace->processes, &(struct u64_pair){ pid, name });

	u64_map_upsert(&trace->threads, &thread)->value = name;
	if (call->tid == call->pid)
		process->value = name;
}

static void add_call(void *context, const struct pairing *pairing, const struct paired_call *call)
{
	const struct callee *callee = &pairing->callees.items[call->callee];
	struct trace *trace = context;

	if (!trace->calls++)
		open_trace(&trace->json);
	open_call(trace, trace->is_keyed ? "b" : "X", callee, call, call->start_ns);
	add_counters(&trace->json, pairing, call);
	if (trace->is_keyed) {
		json_close_object(&trace->json);
		open_call(trace, "e", callee, call, call->end_ns);
	} else {
		add_time(trace, "dur", call->inclusive[0]);
	}
	json_close_object(&trace->json);
	if (call->comm)
		note_names(trace, call);
	output_drain(trace->output);
}

static void add_name(struct trace *trace, const char *kind, int32_t pid, int32_t tid, uint32_t name)
{
	struct json *json = &trace->json;

	open_event(json, "M", kind, pid, tid);
	json_open_record(json, "args");
	JSON_MEMBER(json, "name", string, interner_get(&trace->names, name));
	json_close_object(json);
	json_close_object(json);
	output_drain(trace->output);
}

static void close_trace(struct trace *trace)
{
	if (!trace->calls)
		open_trace(&trace->json);
	vector_each(process, &trace->processes)
		add_name(trace, "process_name", (int32_t)process->key, (int32_t)process->key,
			 process->value);
	vector_each(thread, &trace->threads)
		add_name(trace, "thread_name", (int32_t)(thread->key >> 32), (int32_t)thread->key,
			 thread->value);
	json_close_array(&trace->json);
	json_close_object(&trace->json);
	json_next_line(&trace->json);
}

struct error *chrome_write(const struct answer *answer, const struct pairing_options *options,
			   struct output *output)
{
	struct trace trace = { .output = output, .is_keyed = options->key };
	AUTO(pairing_fini) struct pairing pairing = { 0 };

	json_init(&trace.json, &output->text, JSON_COMPACT);

	struct error *error = pairing_run(&pairing, answer, options, add_call, &trace);

	if (!error)
		close_trace(&trace);
	json_fini(&trace.json);
	text_fini(&trace.number);
	interner_fini(&trace.names);
	u64_map_fini(&trace.threads);
	u64_map_fini(&trace.processes);
	return error;
}

#include "ui/python/python.h"

#include "ui/python/python_values.h"
#include "ui/script/script_code.h"
#include "util/base/embed.h"
#include "util/symbols/symbolizer.h"
#include "util/tracepoint/trace_names.h"

EMBED(python_runner_source, "ui/python/runner.py");

enum {
	COMMON_ARGUMENTS = 8  // of a tracepoint's handler, before its fields
};

/** A function of the script. It is looked up for each sample, as a script may replace it. */
struct handler {
	PyObject *name, *function;
	long arity;
};

struct script_run {
	struct python_values values;
	const struct script_choice *choice;
	PyObject *runner, *globals, *context;
	struct handler general, unhandled;
	struct handler *handlers;     // for each event
	const struct sample *sample;  // while a handler runs
	struct frame_code code;
	struct source_files sources;
	bool has_ended;
	struct error *error;
};

/** Takes the @result of a call, and ends the run if that raised an exception. */
static bool succeeded(struct script_run *run, PyObject *result)
{
	const struct libpython *py = &run->values.py;
	PyObject *type, *exception, *traceback;

	if (result) {
		py->Py_DecRef(result);
		return true;
	}
	py->PyErr_Fetch(&type, &exception, &traceback);
	py->PyErr_NormalizeException(&type, &exception, &traceback);

	PyObject *reason = py->PyObject_CallMethod(run->runner, "explain", traceback ? "OO" : "(O)",
						   exception, traceback);
	const char *text = reason ? py->PyBytes_AsString(reason) : "the script failed";

	if (!reason)
		py->PyErr_Print();
	if (*text)
		run->error = error_first(run->error, error_new("%s", text));
	py->Py_DecRef(reason);
	py->Py_DecRef(type);
	py->Py_DecRef(exception);
	py->Py_DecRef(traceback);
	run->has_ended = true;
	return false;
}

/** Calls a function of runner.py, with arguments as for Py_BuildValue(). */
#define CALL(run, ...) \
	succeeded(run, (run)->values.py.PyObject_CallMethod((run)->runner, __VA_ARGS__))

static bool find_handler(struct script_run *run, struct handler *handler)
{
	const struct libpython *py = &run->values.py;
	PyObject *function = py->PyDict_GetItem(run->globals, handler->name);

	if (function && function != handler->function) {
		PyObject *arity = py->PyObject_CallMethod(run->runner, "arity", "(O)", function);

		handler->arity = arity ? py->PyLong_AsLong(arity) : 0;
		py->Py_IncRef(function);
		py->Py_DecRef(handler->function);
		handler->function = function;
		return succeeded(run, arity);
	}
	return function;
}

DEFINE_VECTOR(objects, PyObject *);

/** Uses up the references in @arguments. */
static void call_handler(struct script_run *run, const struct handler *handler,
			 PyObject *const *arguments, size_t count)
{
	const struct libpython *py = &run->values.py;
	PyObject *tuple = py->PyTuple_New((ssize_t)count);

	if (!tuple)
		alloc_fail();
	for (size_t i = 0; i < count; i++)
		py->PyTuple_SetItem(tuple, (ssize_t)i, arguments[i]);
	succeeded(run, py->PyObject_CallObject(handler->function, tuple));
	py->Py_DecRef(tuple);
}

void python_handler_name(const char *event, struct text *text)
{
	size_t system = strcspn(event, ":");
	const char *name = event + system + (event[system] != '\0');

	text_add_bytes(text, event, system);
	text_add(text, "__");
	text_add_bytes(text, name, strcspn(name, ":/"));
}

/** Also tells the script, as perf's Core module expects, what the values of fields are called. */
static void meet_tracepoint(struct script_run *run, uint32_t event)
{
	struct python_values *values = &run->values;
	AUTO_VECTOR struct trace_names names = { 0 };
	AUTO(text_fini) struct text name = { 0 };

	python_handler_name(values->view->locator.replay->recording->events.items[event].name,
			    &name);
	run->handlers[event].name = python_string(values, text_string(&name));
	trace_names_find(values->view->tracepoints, event, &names);
	vector_each(item, &names)
		if (!CALL(run, "define", "OyyKy", run->handlers[event].name, item->field,
			  item->delimiter, (unsigned long long)item->value, item->name))
			return;
}

static int64_t field_number(const struct trace_format *format, const char *name,
			    const struct sample *sample)
{
	const struct trace_field *field = format ? trace_format_find(format, name) : NULL;

	return field && field->kind == TRACE_INTEGER ? (int64_t)trace_field_number(field, sample)
						     : -1;
}

/** A tracepoint's own handler gets the fields as arguments, and trace_unhandled() a dictionary. */
static void handle_tracepoint(struct script_run *run, const struct trace_format *format,
			      const struct sample *sample)
{
	static const char *const common_keys[COMMON_ARGUMENTS] = {
		[2] = "common_cpu", "common_s",	   "common_ns",
		"common_pid",	    "common_comm", "common_callchain",
	};
	struct python_values *values = &run->values;
	struct handler *own = &run->handlers[sample->head.event];

	if (!own->name)
		meet_tracepoint(run, sample->head.event);

	bool is_handled = find_handler(run, own);
	const struct handler *handler = is_handled ? own : &run->unhandled;

	if (run->has_ended || (!is_handled && !find_handler(run, &run->unhandled)))
		return;

	PyObject *callchain = python_callchain(values, sample);
	PyObject *common[COMMON_ARGUMENTS] = {
		own->name,
		run->context,
		python_unsigned(values, (uint32_t)sample->head.cpu),
		python_unsigned(values, sample->head.time_ns / NS_PER_SECOND),
		python_unsigned(values, sample->head.time_ns % NS_PER_SECOND),
		python_signed(values, field_number(format, "common_pid", sample)),
		python_comm(values),
		callchain,
	};
	PyObject *fields = is_handled ? NULL : values->py.PyDict_New();
	AUTO_VECTOR struct objects arguments = { 0 };

	values->py.Py_IncRef(own->name);
	values->py.Py_IncRef(run->context);
	for (size_t i = 0; i < COMMON_ARGUMENTS; i++)
		if (fields && common_keys[i])
			python_put(values, fields, common_keys[i], common[i]);
		else
			vector_push(&arguments, common[i]);
	vector_each(field, &format->fields)
		if (!field->is_common && fields)
			python_put(values, fields, field->name,
				   python_trace_field(values, field, sample));
		else if (!field->is_common)
			vector_push(&arguments, python_trace_field(values, field, sample));
	if (fields)
		vector_push(&arguments, fields);
	if (handler->arity == (long)arguments.count + 1)
		vector_push(&arguments,
			    python_event(values, sample, python_callchain(values, sample)));
	call_handler(run, handler, arguments.items, arguments.count);
}

static void handle_sample(struct script_run *run, const struct sample *sample)
{
	struct python_values *values = &run->values;
	const struct trace_format *format =
		tracepoints_format(values->view->tracepoints, sample->head.event);

	run->sample = sample;
	if (format && trace_format_fits(format, sample)) {
		handle_tracepoint(run, format, sample);
	} else if (find_handler(run, &run->general)) {
		PyObject *event = python_event(values, sample, python_callchain(values, sample));

		call_handler(run, &run->general, &event, 1);
	}
	run->sample = NULL;
}

static void handle_sideband(struct script_run *run, const struct sideband *record)
{
	const struct record_head *head = &record->head;
	const struct libpython *py = &run->values.py;
	bool has_other = head->type == PERF_RECORD_SWITCH_CPU_WIDE;

	if (head->type == PERF_RECORD_THROTTLE || head->type == PERF_RECORD_UNTHROTTLE)
		CALL(run, "call", "sKKKiii",
		     head->type == PERF_RECORD_THROTTLE ? "throttle" : "unthrottle",
		     (unsigned long long)record->throttle.time_ns,
		     (unsigned long long)record->throttle.id,
		     (unsigned long long)record->throttle.stream_id, head->cpu, head->pid,
		     head->tid);
	else  // the machine and the virtual CPU are -1 outside guests
		CALL(run, "call", "sKiiiiiiNNii", "context_switch",
		     (unsigned long long)head->time_ns, head->cpu, head->pid, head->tid,
		     has_other ? record->pid : -1, has_other ? record->tid : -1, -1,
		     py->PyBool_FromLong(head->misc & PERF_RECORD_MISC_SWITCH_OUT),
		     py->PyBool_FromLong(head->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT), 0, -1);
}

static void take(void *context, UNUSED unsigned worker, struct sample_view *view,
		 const union record *record)
{
	struct script_run *run = context;

	run->values.view = view;
	if (run->has_ended)
		return;
	if (record->head.type != PERF_RECORD_SAMPLE)
		handle_sideband(run, &record->sideband);
	else if (script_choice_apply(run->choice, view))
		handle_sample(run, &record->sample);
}

static bool goes_on(void *context, UNUSED unsigned worker)
{
	return !((struct script_run *)context)->has_ended;
}

static PyObject *answer_source(struct script_run *run)
{
	struct frame_namer *namer = &run->values.view->namer;
	const struct named_frame *frame = frame_namer_get(namer, run->values.view->leaf);
	struct image *image = frame_image(namer, frame);
	struct source_line lines[MAX_INLINE_DEPTH];

	if (!image || !image_lines(image, frame->place.offset, lines))
		lines[0] = (struct source_line){ 0 };
	return run->values.py.Py_BuildValue("yIy", lines->file, lines->line,
					    script_code_source(&run->sources, namer, frame, lines));
}

/** What the functions of perf_trace_context ask of the sample in hand: see runner.py. */
static PyObject *answer_question(struct script_run *run, const char *question)
{
	struct sample_view *view = run->values.view;
	const struct sample *sample = run->sample;

	if (!sample)
		return run->values.py.Py_BuildValue("");
	if (!strcmp(question, "source"))
		return answer_source(run);
	if (!strcmp(question, "instruction")) {
		struct frame_instruction instruction =
			frame_code_at(&run->code, &view->namer, view->leaf);

		return run->values.py.PyBytes_FromStringAndSize(instruction.bytes,
								instruction.size);
	}

	const struct trace_format *format =
		tracepoints_format(view->tracepoints, sample->head.event);

	return python_signed(&run->values, format && trace_format_fits(format, sample)
						   ? field_number(format, question, sample)
						   : -1);
}

/** Python hands a C function only objects, and it takes the run's library to look into one. */
static struct script_run *current_run;

static PyObject *ask(UNUSED PyObject *self, PyObject *question)
{
	const char *text = current_run->values.py.PyUnicode_AsUTF8(question);

	return text ? answer_question(current_run, text) : NULL;
}

static bool start(struct script_run *run, const char *path, const struct string_vector *arguments,
		  struct output *output)
{
	static const struct python_method asking = { "ask", ask, PYTHON_ONE_ARGUMENT, NULL };
	const struct libpython *py = &run->values.py;
	PyObject *words = py->PyList_New(0);

	vector_each(word, arguments)
		python_append(&run->values, words, py->Py_BuildValue("y", *word));

	PyObject *started = py->PyObject_CallMethod(
		run->runner, "start", "yNiNN", path, words, output->fd,
		py->PyBytes_FromStringAndSize(output->text.items, (ssize_t)output->text.count),
		py->PyCFunction_NewEx(&asking, NULL, NULL));

	output->text.count = 0;
	if (started) {	// both outlive the tuple, in their modules
		run->globals = py->PyTuple_GetItem(started, 0);
		run->context = py->PyTuple_GetItem(started, 1);
	}
	run->general.name = python_constant(&run->values, "process_event");
	run->unhandled.name = python_constant(&run->values, "trace_unhandled");
	return succeeded(run, started) && CALL(run, "call", "(s)", "trace_begin");
}

static bool defines(struct script_run *run, const char *function)
{
	PyObject *name = python_string(&run->values, function);
	bool is_defined = run->values.py.PyDict_GetItem(run->globals, name);

	run->values.py.Py_DecRef(name);
	return is_defined;
}

static void stream(struct script_run *run, const struct answer *answer,
		   const struct script_style *style)
{
	bool stacks = answer->traits.has_stacks && !style->hides_stacks;
	struct stream_consumer consumer = {
		.needs = { stacks, .symbols = true, .payloads = true },
		.context = run,
		.take = take,
		.finish = goes_on,
	};

	vector_each(fields, &style->fields)
		consumer.needs.shows_lines |= (*fields & FIELD(SRCLINE)) != 0;
	consumer.needs.lines =
		consumer.needs.shows_lines || (stacks && answer->query->filter.sites.inlines);
	if (defines(run, "context_switch"))
		consumer.other_records |=
			RECORD_BIT(PERF_RECORD_SWITCH) | RECORD_BIT(PERF_RECORD_SWITCH_CPU_WIDE);
	if (defines(run, "throttle") || defines(run, "unthrottle"))
		consumer.other_records |=
			RECORD_BIT(PERF_RECORD_THROTTLE) | RECORD_BIT(PERF_RECORD_UNTHROTTLE);

	struct error *error = query_stream(answer, &consumer);

	run->error = error_first(run->error, error);
	if (!run->error && !run->has_ended)
		CALL(run, "call", "(s)", "trace_end");
}

static void drop_handler(const struct libpython *py, const struct handler *handler)
{
	py->Py_DecRef(handler->name);
	py->Py_DecRef(handler->function);
}

struct error *python_run(const struct answer *answer, const struct script_style *style,
			 const char *path, const struct string_vector *arguments,
			 struct output *output)
{
	size_t event_count = answer->replay.recording->events.count;
	AUTO_FREE struct handler *handlers = xcalloc(event_count + 1, sizeof(*handlers));
	struct script_run run = { .choice = &style->choice,
				  .handlers = handlers,
				  .sources.symfs = answer->query->files.symfs };
	const struct libpython *py = &run.values.py;
	struct error *error = libpython_load(&run.values.py);

	if (error)
		return error;
	assert(answer->subject.jobs == 1);
	current_run = &run;
	py->Py_InitializeEx(0);

	PyObject *code =
		py->Py_CompileString(python_runner_source, "<perfsift>", PYTHON_FILE_INPUT);

	run.runner = code ? py->PyImport_ExecCodeModule("perfsift_runner", code) : NULL;
	if (!run.runner) {
		py->PyErr_Print();
		run.error = error_new("Python could not be set up for scripts");
	} else if (start(&run, path, arguments, output)) {
		stream(&run, answer, style);
	}
	if (run.runner)
		CALL(&run, "finish", "");
	for (size_t i = 0; i < event_count; i++)
		drop_handler(py, &handlers[i]);
	drop_handler(py, &run.general);
	drop_handler(py, &run.unhandled);
	python_values_fini(&run.values);
	py->Py_DecRef(code);
	py->Py_DecRef(run.runner);
	if (py->Py_FinalizeEx() && !run.error)
		run.error = error_new("the output of the script could not be written");
	current_run = NULL;
	run.error = error_first(run.error, run.code.error);
	run.code.error = NULL;
	frame_code_fini(&run.code);
	source_files_fini(&run.sources);
	return run.error;
}

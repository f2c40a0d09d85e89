#include "ui/python/python_values.h"

#include <inttypes.h>

#include "ui/script/sample_parts.h"
#include "util/profile/partial_root.h"
#include "util/select/frame_code.h"
#include "util/symbols/image.h"

#define NO_DATA_SOURCE 0x5080021  // each of its parts is "N/A"

/** Adds a member of a @kind such as `unsigned`, for which there is a python_unsigned(). */
#define PUT(dictionary, key, kind, value) \
	python_put(values, dictionary, key, python_##kind(values, value))

/** None of the calls in this file fails but for lack of memory. */
static PyObject *made(PyObject *object)
{
	if (!object)
		alloc_fail();
	return object;
}

static PyObject **slot_of(struct u64_map *map, uint64_t key)
{
	return (PyObject **)u64_map_at(map, key);
}

static PyObject *shared(struct python_values *values, PyObject *object)
{
	values->py.Py_IncRef(object);
	return object;
}

static void release(struct python_values *values, struct u64_map *map)
{
	vector_each(pair, map)
		values->py.Py_DecRef(*slot_of(map, pair->key));
	u64_map_fini(map);
}

void python_values_fini(struct python_values *values)
{
	release(values, &values->constants);
	release(values, &values->data_sources);
	record_bytes_fini(&values->bytes);
	text_fini(&values->scratch);
}

PyObject *python_string(struct python_values *values, const char *text)
{
	return made(
		values->py.PyUnicode_DecodeUTF8(text, (ssize_t)strlen(text), "backslashreplace"));
}

static PyObject *borrow_constant(struct python_values *values, const char *text)
{
	PyObject **slot = slot_of(&values->constants, (uintptr_t)text);

	if (unlikely(!*slot)) {
		// A script's own literals are interned, so they are then found without a
		// comparison.
		PyObject *string = python_string(values, text);

		*slot = made(
			values->py.PyUnicode_InternFromString(values->py.PyUnicode_AsUTF8(string)));
		values->py.Py_DecRef(string);
	}
	return *slot;
}

PyObject *python_constant(struct python_values *values, const char *text)
{
	return shared(values, borrow_constant(values, text));
}

PyObject *python_unsigned(struct python_values *values, uint64_t number)
{
	return made(values->py.PyLong_FromUnsignedLongLong(number));
}

PyObject *python_signed(struct python_values *values, int64_t number)
{
	return made(values->py.PyLong_FromLongLong(number));
}

static PyObject *python_truth(struct python_values *values, bool truth)
{
	return values->py.PyBool_FromLong(truth);
}

static PyObject *python_scratch(struct python_values *values)
{
	PyObject *string = python_string(values, text_string(&values->scratch));

	values->scratch.count = 0;
	return string;
}

void python_put(struct python_values *values, PyObject *dictionary, const char *key,
		PyObject *value)
{
	if (values->py.PyDict_SetItem(dictionary, borrow_constant(values, key), made(value)))
		alloc_fail();
	values->py.Py_DecRef(value);
}

void python_append(struct python_values *values, PyObject *list, PyObject *value)
{
	if (values->py.PyList_Append(list, made(value)))
		alloc_fail();
	values->py.Py_DecRef(value);
}

static const struct recording *recording_of(const struct python_values *values)
{
	return values->view->locator.replay->recording;
}

PyObject *python_comm(struct python_values *values)
{
	const struct task *task = values->view->task;
	struct task_name_buffer buffer;

	return task->name ? python_constant(values, task->name)
			  : python_string(values, task_name(NULL, task->tid, &buffer));
}

static PyObject *python_frame(struct python_values *values, uint64_t address,
			      const struct named_frame *frame, const char *name, size_t level)
{
	PyObject *entry = made(values->py.PyDict_New());

	PUT(entry, "ip", unsigned, address);
	if (name) {
		PyObject *symbol = made(values->py.PyDict_New());

		PUT(symbol, "start", unsigned, frame->symbol.start);
		PUT(symbol, "end", unsigned, frame->symbol.start + frame->symbol.size);
		PUT(symbol, "binding", unsigned, frame->symbol.binding);
		PUT(symbol, "name", constant, name);
		python_put(values, entry, "sym", symbol);
		PUT(entry, "sym_off", unsigned,
		    frame->place.dso ? named_frame_symbol_offset(frame) : 0);
	}
	if (values->view->needs.shows_lines && level < frame->line_count &&
	    frame->lines[level].file) {
		text_printf(&values->scratch, "%s:%" PRIu32, base_name(frame->lines[level].file),
			    frame->lines[level].line);
		python_put(values, entry, "sym_srcline", python_scratch(values));
	}
	if (frame->place.dso)
		PUT(entry, "dso", constant, frame->place.dso->path);
	return entry;
}

PyObject *python_callchain(struct python_values *values, const struct sample *sample)
{
	struct sample_view *view = values->view;
	const struct site_options *sites = &view->filter->sites;
	PyObject *chain = made(values->py.PyList_New(0));

	if (!event_has_stacks(&recording_of(values)->events.items[sample->head.event]))
		return chain;
	for (const struct call *call = view->calls; call < view->calls + view->call_count; call++) {
		const struct named_frame *frame = frame_namer_get(&view->namer, *call);
		size_t levels = !frame->symbol.name ? !sites->hide_unresolved
				: sites->inlines    ? max_u64(frame->line_count, 1)
						    : 1;

		for (size_t level = 0; level < levels; level++)
			python_append(values, chain,
				      python_frame(values, call_is_gap(*call) ? 0 : call->address,
						   frame,
						   level + 1 < levels ? frame->lines[level].function
								      : frame->symbol.name,
						   level));
	}
	if (view->hangs_from_partial_root)
		python_append(
			values, chain,
			python_frame(values, 0, &(struct named_frame){ 0 }, PARTIAL_ROOT_NAME, 0));
	return chain;
}

PyObject *python_trace_field(struct python_values *values, const struct trace_field *field,
			     const struct sample *sample)
{
	if (field->kind == TRACE_INTEGER) {
		uint64_t number = trace_field_number(field, sample);

		return field->is_signed ? python_signed(values, (int64_t)number)
					: python_unsigned(values, number);
	}
	if (field->kind == TRACE_STRING) {
		trace_field_add_text(field, sample, &values->scratch);
		return python_scratch(values);
	}

	size_t size = trace_field_count(field, sample) * field->item_size;

	return made(values->py.PyByteArray_FromStringAndSize(trace_field_bytes(field, sample),
							     (ssize_t)size));
}

/** The bytes of a struct perf_event_attr of this machine. */
static PyObject *python_attr(struct python_values *values, const struct attr *attr)
{
	PyObject **slot = slot_of(&values->constants, (uintptr_t)attr);

	if (*slot)
		return shared(values, *slot);

	struct perf_event_attr whole = {
		.type = attr->type,
		.size = attr->size,
		.config = attr->config,
		.sample_period = attr->sample_period,
		.sample_type = attr->sample_type,
		.read_format = attr->read_format,
		.wakeup_events = attr->wakeup_events,
		.bp_type = attr->bp_type,
		.config1 = attr->config1,
		.config2 = attr->config2,
		.branch_sample_type = attr->branch_sample_type,
		.sample_regs_user = attr->sample_regs_user,
		.sample_stack_user = attr->sample_stack_user,
		.clockid = attr->clockid,
		.sample_regs_intr = attr->sample_regs_intr,
		.aux_watermark = attr->aux_watermark,
		.sample_max_stack = attr->sample_max_stack,
		.aux_sample_size = attr->aux_sample_size,
		.sig_data = attr->sig_data,
	};

	memcpy((char *)&whole + offsetof(struct perf_event_attr, read_format) + sizeof(uint64_t),
	       &attr->flags, sizeof(attr->flags));
	*slot = made(values->py.PyBytes_FromStringAndSize(&whole, sizeof(whole)));
	return shared(values, *slot);
}

static void put_times(struct python_values *values, PyObject *numbers, uint64_t format,
		      struct cursor *cursor)
{
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		PUT(numbers, "time_enabled", unsigned, cursor_u64(cursor));
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		PUT(numbers, "time_running", unsigned, cursor_u64(cursor));
}

/** The running totals of counters. As in perf, they are zeros if the sample has none. */
static void put_readings(struct python_values *values, PyObject *numbers, const struct event *event,
			 const struct sample *sample)
{
	uint64_t format = event->attr.read_format;
	struct cursor cursor = cursor_over("", 0, false);
	PyObject *list = made(values->py.PyList_New(0));
	size_t count = 1;

	if (event->attr.sample_type & PERF_SAMPLE_READ &&
	    record_bytes_read(&values->bytes, recording_of(values), &sample->head) &&
	    values->bytes.raw.size >= event->layout.sample.rest)
		cursor = raw_record_from(values->bytes.raw, event->layout.sample.rest);
	if (format & PERF_FORMAT_GROUP) {
		count = cursor_fit(&cursor, cursor_u64(&cursor), sizeof(uint64_t));
		put_times(values, numbers, format, &cursor);
	}
	while (count--) {
		unsigned long long total = cursor_u64(&cursor);

		if (!(format & PERF_FORMAT_GROUP))
			put_times(values, numbers, format, &cursor);

		unsigned long long id = format & PERF_FORMAT_ID ? cursor_u64(&cursor) : 0;
		unsigned long long lost = format & READ_FORMAT_LOST ? cursor_u64(&cursor) : 0;

		python_append(values, list,
			      values->py.Py_BuildValue(format & READ_FORMAT_LOST ? "KKK" : "KK", id,
						       total, lost));
	}
	python_put(values, numbers, "values", list);
}

static PyObject *python_data_source(struct python_values *values, uint64_t source)
{
	PyObject **slot = slot_of(&values->data_sources, source);

	if (!*slot) {
		data_source_add(source, &values->scratch);
		*slot = python_scratch(values);
	}
	return shared(values, *slot);
}

static PyObject *python_build_id(struct python_values *values, const struct build_id *id)
{
	PyObject **slot = slot_of(&values->constants, (uintptr_t)id);

	*slot = *slot ?: python_string(values, build_id_format(id).hex);
	return shared(values, *slot);
}

/** The one that was recorded, or else that of the file which gives the names. */
static const struct build_id *build_id_of(const struct dso *dso, const struct image *image)
{
	const struct elf_file *file = dso->build_id.size || !image ? NULL : image->files.runtime;

	return file ? &file->build_id : &dso->build_id;
}

#define PLACE_KEYS(prefix)                                                              \
	((const char *const[]){ prefix "dso", prefix "dso_bid", prefix "dso_map_start", \
				prefix "dso_map_end", prefix "symbol", prefix "symoff" })

static void put_place(struct python_values *values, PyObject *dictionary, struct call call,
		      const char *const *keys)
{
	struct sample_view *view = values->view;
	const struct named_frame *frame = frame_namer_get(&view->namer, call);
	const struct mapping *mapping = locator_mapping(&view->locator, call.cpumode, call.address);

	if (mapping) {
		PUT(dictionary, keys[0], constant, mapping->dso->path);
		PUT(dictionary, keys[1], build_id,
		    build_id_of(mapping->dso, frame_image(&view->namer, frame)));
		PUT(dictionary, keys[2], unsigned, mapping->start);
		PUT(dictionary, keys[3], unsigned, mapping->end);
	}
	if (frame->symbol.name) {
		PUT(dictionary, keys[4], constant, frame->symbol.name);
		PUT(dictionary, keys[5], unsigned, named_frame_symbol_offset(frame));
	}
}

static PyObject *python_numbers(struct python_values *values, const struct sample *sample)
{
	const struct event *event = &recording_of(values)->events.items[sample->head.event];
	uint64_t source = event->attr.sample_type & PERF_SAMPLE_DATA_SRC ? sample->data_source
									 : NO_DATA_SOURCE;
	PyObject *numbers = made(values->py.PyDict_New());

	PUT(numbers, "id", unsigned, sample->id);
	PUT(numbers, "pid", signed, sample->head.pid);
	PUT(numbers, "tid", signed, sample->head.tid);
	PUT(numbers, "cpu", unsigned, (uint32_t)sample->head.cpu);
	PUT(numbers, "ip", unsigned, sample->ip);
	PUT(numbers, "time", unsigned, sample->head.time_ns);
	PUT(numbers, "period", unsigned, sample->period);
	PUT(numbers, "phys_addr", unsigned, sample->physical_addr);
	PUT(numbers, "addr", unsigned, sample->addr);
	if (event->attr.read_format)
		put_readings(values, numbers, event, sample);
	PUT(numbers, "weight", unsigned, sample->weight);
	PUT(numbers, "ins_lat", unsigned, sample->instruction_latency);
	PUT(numbers, "transaction", unsigned, sample->transaction);
	PUT(numbers, "datasrc", unsigned, source);
	PUT(numbers, "datasrc_decode", data_source, source);
	PUT(numbers, "cpumode", unsigned, record_cpumode(&sample->head));
	if (event->attr.sample_type & PERF_SAMPLE_ADDR && is_page_fault(&event->attr)) {
		PUT(numbers, "addr_correlates_sym", truth, true);
		put_place(values, numbers, sample_view_call_at(values->view, sample->addr),
			  PLACE_KEYS("addr_"));
	}
	return numbers;
}

static PyObject *python_dso_at(struct python_values *values, uint64_t address)
{
	const struct dso *dso =
		frame_namer_get(&values->view->namer, sample_view_call_at(values->view, address))
			->place.dso;

	return python_constant(values, dso ? dso->path : "[unknown]");
}

static PyObject *python_symbol_at(struct python_values *values, uint64_t address)
{
	const struct named_frame *frame =
		frame_namer_get(&values->view->namer, sample_view_call_at(values->view, address));

	if (!frame->symbol.name)
		return python_constant(values, "[unknown]");
	text_add(&values->scratch, frame->symbol.name);
	text_add(&values->scratch, "+0x");
	text_add_hex(&values->scratch, named_frame_symbol_offset(frame), 0, '0');
	return python_scratch(values);
}

static void put_branches(struct python_values *values, PyObject *event, const struct sample *sample)
{
	PyObject *by_address = made(values->py.PyList_New(0));
	PyObject *by_name = made(values->py.PyList_New(0));

	for (size_t i = 0; i < sample_branch_count(sample); i++) {
		struct branch branch = sample_branch(sample, i);
		PyObject *raw = made(values->py.PyDict_New()),
			 *named = made(values->py.PyDict_New());

		PUT(raw, "from", unsigned, branch.from);
		PUT(raw, "to", unsigned, branch.to);
		PUT(raw, "mispred", truth, branch.mispredicted);
		PUT(raw, "predicted", truth, branch.predicted);
		PUT(raw, "in_tx", truth, branch.in_transaction);
		PUT(raw, "abort", truth, branch.aborted);
		PUT(raw, "cycles", unsigned, branch.cycles);
		PUT(raw, "from_dsoname", dso_at, branch.from);
		PUT(raw, "to_dsoname", dso_at, branch.to);
		python_append(values, by_address, raw);
		PUT(named, "from", symbol_at, branch.from);
		PUT(named, "to", symbol_at, branch.to);
		PUT(named, "pred", constant,
		    branch.mispredicted ? "M"
		    : branch.predicted	? "P"
					: "-");
		PUT(named, "in_tx", constant, branch.in_transaction ? "X" : "-");
		PUT(named, "abort", constant, branch.aborted ? "A" : "-");
		PUT(named, "cycles", unsigned, branch.cycles);
		python_append(values, by_name, named);
	}
	python_put(values, event, "brstack", by_address);
	python_put(values, event, "brstacksym", by_name);
}

static PyObject *python_registers(struct python_values *values, const struct registers *registers)
{
	registers_add(recording_of(values)->features.arch, registers, &values->scratch);
	return python_scratch(values);
}

PyObject *python_event(struct python_values *values, const struct sample *sample,
		       PyObject *callchain)
{
	const struct event *event = &recording_of(values)->events.items[sample->head.event];
	PyObject *dictionary = made(values->py.PyDict_New());

	PUT(dictionary, "ev_name", constant, event->name);
	PUT(dictionary, "attr", attr, &event->attr);
	PUT(dictionary, "sample", numbers, sample);
	python_put(values, dictionary, "raw_buf",
		   values->py.PyBytes_FromStringAndSize(sample->raw, sample->raw_size));
	python_put(values, dictionary, "comm", python_comm(values));
	put_place(values, dictionary, values->view->leaf, PLACE_KEYS(""));
	python_put(values, dictionary, "callchain", callchain);
	put_branches(values, dictionary, sample);
	PUT(dictionary, "iregs", registers, &sample->interrupt_registers);
	PUT(dictionary, "uregs", registers, &sample->user_registers);
	return dictionary;
}

#include "ui/script/script_output.h"

static void add_headers(struct json *json, const struct recording *recording)
{
	const struct features *features = &recording->features;
	char captured[64] = "";
	struct tm parts;

	if (gmtime_r(&recording->modified, &parts))
		strftime(captured, sizeof(captured), "%FT%TZ", &parts);
	json_open_object(json);
	JSON_MEMBER(json, "header-version", unsigned, !recording->has_old_magic);
	JSON_MEMBER(json, "captured-on", string, captured);
	JSON_MEMBER(json, "data-offset", unsigned, recording->data_offset);
	JSON_MEMBER(json, "data-size", unsigned, recording->data_size);
	JSON_MEMBER(json, "feat-offset", unsigned, recording->data_offset + recording->data_size);
	JSON_MEMBER(json, "hostname", string, features->hostname);
	JSON_MEMBER(json, "os-release", string, features->os_release);
	JSON_MEMBER(json, "arch", string, features->arch);
	JSON_MEMBER(json, "cpu-desc", string, features->cpu_description);
	JSON_MEMBER(json, "cpuid", string, features->cpu_id);
	JSON_MEMBER(json, "nrcpus-online", unsigned, features->cpus_online);
	JSON_MEMBER(json, "nrcpus-avail", unsigned, features->cpus_available);
	JSON_MEMBER(json, "perf-version", string, features->perf_version);
	json_open_list(json, "cmdline");
	vector_each(word, &features->command_line)
		json_string(json, *word);
	json_close_array(json);
	json_close_object(json);
}

static void add_frame(struct json *json, const struct json_frame *frame, UNUSED uint32_t fields)
{
	JSON_MEMBER(json, "ip", address, frame->address);
	if (frame->symbol)
		JSON_MEMBER(json, "symbol", string, frame->symbol);
	if (frame->symbol && frame->named->place.dso)
		JSON_MEMBER(json, "dso", string, frame->named->place.dso->name);
	if (frame->is_inlined)
		JSON_MEMBER(json, "inlined", bool, true);
}

/** perf writes such a field under the same key, and so hides the sample's own value. */
static bool is_taken(const char *name)
{
	static const char *const keys[] = { "timestamp", "pid", "tid", "cpu", "comm", "callchain" };

	for (size_t i = 0; i < ARRAY_LEN(keys); i++)
		if (!strcmp(keys[i], name))
			return true;
	return false;
}

static void add_sample(struct sample_json *writer, const union record *record)
{
	const struct sample *sample = &record->sample;
	struct sample_view *view = writer->view;
	const struct trace_format *format =
		tracepoints_format(view->tracepoints, sample->head.event);
	struct json *json = &writer->json;
	struct task_name_buffer buffer;

	JSON_MEMBER(json, "timestamp", unsigned, sample->head.time_ns);
	JSON_MEMBER(json, "pid", signed, sample->head.pid);
	JSON_MEMBER(json, "tid", signed, sample->head.tid);
	if (sample->head.cpu >= 0)
		JSON_MEMBER(json, "cpu", signed, sample->head.cpu);
	JSON_MEMBER(json, "comm", string, task_name(view->task->name, view->task->tid, &buffer));
	json_string(json, "callchain");
	sample_json_add_stack(writer, 0);
	if (!format || !trace_format_fits(format, sample))
		return;
	vector_each(field, &format->fields) {
		if (field->is_common)
			continue;
		writer->scratch.count = 0;
		text_add(&writer->scratch, is_taken(field->name) ? "field_" : "");
		text_add(&writer->scratch, field->name);
		JSON_MEMBER(json, text_string(&writer->scratch), string,
			    tracepoints_print_field(view->tracepoints, field, sample));
	}
}

struct error *perf_json_write(const struct answer *answer, struct output *output)
{
	struct sample_json_format format = { .is_list = true,
					     .add_record = add_sample,
					     .add_frame = add_frame };
	bool stacks = answer->traits.has_stacks;
	struct sample_needs needs = { stacks, .symbols = true,
				      .lines = stacks && answer->query->filter.sites.inlines,
				      .payloads = true };
	AUTO(json_fini) struct json json;

	json_init(&json, &output->text, JSON_INDENTED);
	json_open_object(&json);
	JSON_MEMBER(&json, "linux-perf-json-version", unsigned, 1);
	json_string(&json, "headers");
	add_headers(&json, answer->replay.recording);
	json_open_list(&json, "samples");

	struct error *error = sample_json_write(answer, needs, &format, output);

	json_close_array(&json);
	json_close_object(&json);
	return error;
}

#include "util/tracepoint/tracepoints.h"

#include <event-parse.h>
#include <pthread.h>

#include "util/system/file.h"
#include "util/tracepoint/trace_guard.h"
#include "util/tracepoint/trace_syntax.h"
#include "util/tracepoint/trace_template.h"

struct tracepoint {
	struct tep_event *parsed;  // NULL for other kinds of event
	struct trace_format format;
	struct trace_template template;
	struct trace_guard guard;
};

struct tracepoints {
	struct tep_handle *handle;
	struct tep_plugin_list *plugins;
	VECTOR(struct tracepoint) events;  // as in the recording
	struct trace_seq printed;
	uint8_t *payload;  // TRACE_REACH bytes, all zero between samples
	struct text text;
	kernel_function_namer *namer;
	void *namer_context;
};

// The library keeps the state of its parser and of its plugins in globals.
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static char *name_function(void *context, unsigned long long *address, char **module)
{
	struct tracepoints *decoder = context;
	uint64_t start = 0;
	const char *name = decoder->namer(decoder->namer_context, *address, &start);

	*address = start;
	*module = NULL;
	return (char *)name;
}

/** Registers each line of @text that is a number, @separator, and something to call it. */
static void register_lines(struct tep_handle *handle, struct tracing_text text, int base,
			   const char *separator)
{
	AUTO_FREE char *copy = xstrdup(text.text ?: "");

	for (char *rest = copy, *line; (line = file_next_line(&rest));) {
		unsigned long long number = strtoull(line, &line, base);

		if (!starts_with(line, separator) || strlen(line) < strlen(separator) + 1)
			continue;
		line += strlen(separator);
		if (base == 10)
			tep_register_comm(handle, line, (int)number);
		else if (strlen(line) >
			 strlen("\"\\n\""))  // the library trims those without looking
			tep_register_print_string(handle, line, number);
	}
}

/** A 32-bit perf can record a 64-bit kernel, whose word size only the header page gives. */
static int kernel_long_size(const struct tracing_data *data)
{
	const char *commit = strstr(data->header_page.text ?: "", " commit;");
	const char *size = commit ? strstr(commit, "size:") : NULL;

	return (size ? strtoul(size + strlen("size:"), NULL, 10) : data->long_size) == 4 ? 4 : 8;
}

static struct tep_handle *new_handle(const struct tracing_data *data)
{
	struct tep_handle *handle = tep_alloc();

	if (!handle)
		alloc_fail();
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(handle, data->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(handle, HOST_IS_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(handle, kernel_long_size(data));
	tep_set_page_size(handle, (int)data->page_size);
	register_lines(handle, data->printk_formats, 16, " : ");
	register_lines(handle, data->comms, 10, " ");
	return handle;
}

/** The library prints an event that is marked as failed as a list of its fields. */
static void parse_sound_part(struct tep_handle *handle, const struct tracepoint_format *format)
{
	const char *source = format->source.text;
	size_t size = trace_syntax_of_fields(source);

	if (!size)
		return;

	AUTO_FREE char *print = trace_syntax_rewrite_print(source + size);
	bool is_whole = trace_syntax_of_print(print);
	AUTO_FREE char *text =
		xasprintf("%.*s%s", (int)size, source, is_whole ? print : "print fmt: \"\"\n");
	struct tep_event *event = NULL;

	tep_parse_format(handle, &event, text, strlen(text), format->system);
	if (event && !is_whole)
		event->flags |= TEP_EVENT_FL_FAILED;
}

static struct tep_event *parse_format(struct tep_handle *handle, const struct tracing_data *data,
				      const struct attr *attr)
{
	const struct tracepoint_format *format =
		attr->type == PERF_TYPE_TRACEPOINT ? tracing_data_find(data, attr->config) : NULL;

	if (!format)
		return NULL;
	if (!tep_find_event(handle, (int)attr->config))
		parse_sound_part(handle, format);

	struct tep_event *event = tep_find_event(handle, (int)attr->config);

	// The scheduler's plugin has the task states of old kernels built in, and so loses the + of
	// R+. The recording's own format is right for its kernel. The function plugin indents by
	// the calls that it has been shown, and so by how the samples are dealt among workers.
	if (event && (!strcmp(format->system, "sched") ||
		      (!strcmp(format->system, "ftrace") && !strcmp(event->name, "function"))))
		event->handler = NULL;
	return event;
}

struct tracepoints *tracepoints_new(const struct recording *recording, kernel_function_namer *namer,
				    void *context)
{
	const struct tracing_data *data = &recording->features.tracing_data;

	if (!data->formats.count)
		return NULL;

	struct tracepoints *decoder = xcalloc(1, sizeof(*decoder));

	pthread_mutex_lock(&library_lock);
	*decoder = (struct tracepoints){ .handle = new_handle(data),
					 .namer = namer,
					 .namer_context = context };
	decoder->plugins = tep_load_plugins(decoder->handle);
	if (namer)
		tep_set_function_resolver(decoder->handle, name_function, decoder);
	vector_each(event, &recording->events) {
		struct tracepoint tracepoint = { .parsed = parse_format(decoder->handle, data,
									&event->attr) };

		if (tracepoint.parsed) {
			trace_format_init(&tracepoint.format, tracepoint.parsed,
					  data->big_endian != HOST_IS_BIG_ENDIAN);
			if (!trace_guard_init(&tracepoint.guard, tracepoint.parsed)) {
				tracepoint.parsed->flags |= TEP_EVENT_FL_FAILED;
				vector_fini(&tracepoint.guard);
			}
			trace_template_init(&tracepoint.template, tracepoint.parsed,
					    &tracepoint.format);
		}
		vector_push(&decoder->events, tracepoint);
	}
	pthread_mutex_unlock(&library_lock);
	trace_seq_init(&decoder->printed);
	return decoder;
}

void tracepoints_free(struct tracepoints *decoder)
{
	if (!decoder)
		return;
	trace_seq_destroy(&decoder->printed);
	pthread_mutex_lock(&library_lock);
	tep_unload_plugins(decoder->plugins, decoder->handle);
	tep_free(decoder->handle);
	pthread_mutex_unlock(&library_lock);
	vector_each(event, &decoder->events) {
		trace_format_fini(&event->format);
		vector_fini(&event->template);
		vector_fini(&event->guard);
	}
	vector_fini(&decoder->events);
	text_fini(&decoder->text);
	free(decoder->payload);
	free(decoder);
}

const struct trace_format *tracepoints_format(const struct tracepoints *decoder, uint32_t event)
{
	return decoder && decoder->events.items[event].parsed ? &decoder->events.items[event].format
							      : NULL;
}

const struct tep_event *tracepoints_parsed(const struct tracepoints *decoder, uint32_t event)
{
	return decoder->events.items[event].parsed;
}

/**
 * Prints one @field, or the whole sample if that is NULL. The library reads wherever a format
 * sends it, and expects strings to end, so it is given a copy that zeros follow.
 */
static void print_by_library(struct tracepoints *decoder, const struct sample *sample,
			     const struct trace_field *field)
{
	const struct tracepoint *event = &decoder->events.items[sample->head.event];
	int flags = event->parsed->flags;

	decoder->payload = decoder->payload ?: xcalloc(TRACE_REACH, 1);

	struct tep_record record = { .data = memcpy(decoder->payload, sample->raw,
						    sample->raw_size),
				     .size = (int)sample->raw_size,
				     .cpu = sample->head.cpu };

	if (!trace_guard_admits(&event->guard, &event->format, sample))
		event->parsed->flags |= TEP_EVENT_FL_FAILED;
	trace_seq_reset(&decoder->printed);
	if (event->parsed->handler)
		pthread_mutex_lock(&library_lock);
	if (field)
		tep_print_field_content(&decoder->printed, record.data, record.size,
					tep_find_any_field(event->parsed, field->name));
	else
		tep_print_event(decoder->handle, &decoder->printed, &record, "%s", TEP_PRINT_INFO);
	if (event->parsed->handler)
		pthread_mutex_unlock(&library_lock);
	if (decoder->printed.state != TRACE_SEQ__GOOD)
		alloc_fail();
	text_add_bytes(&decoder->text, decoder->printed.buffer, decoder->printed.len);
	memset(decoder->payload, 0, sample->raw_size);
	event->parsed->flags = flags;  // or one sample would change how the next is printed
}

const char *tracepoints_print_field(struct tracepoints *decoder, const struct trace_field *field,
				    const struct sample *sample)
{
	decoder->text.count = 0;
	if (field->kind == TRACE_STRING)  // the library reads past one that fills its array
		trace_field_add_text(field, sample, &decoder->text);
	else
		print_by_library(decoder, sample, field);
	return text_string(&decoder->text);
}

const char *tracepoints_print(struct tracepoints *decoder, const struct sample *sample)
{
	if (!tracepoints_format(decoder, sample->head.event))
		return NULL;

	const struct tracepoint *event = &decoder->events.items[sample->head.event];

	if (!trace_format_fits(&event->format, sample))	 // which the library takes on trust
		return "[does not fit its format]";
	decoder->text.count = 0;
	if (event->template.count)
		trace_template_print(&event->template, sample, &decoder->text);
	else
		print_by_library(decoder, sample, NULL);
	while (decoder->text.count && vector_last(&decoder->text) == '\n')
		decoder->text.count--;
	return text_string(&decoder->text);
}

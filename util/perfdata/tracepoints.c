#include "util/perfdata/tracepoints.h"

#include <event-parse.h>

#include "util/base/file.h"

struct tracepoints {
	struct tep_handle *handle;
	struct tep_plugin_list *plugins;
	VECTOR(struct tep_event *)
		formats;  // for each event of the recording; NULL for other kinds
	struct trace_seq printed;
	kernel_function_namer *namer;
	void *namer_context;
};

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

static struct tep_handle *new_handle(const struct tracing_data *data)
{
	struct tep_handle *handle = tep_alloc();

	if (!handle)
		alloc_fail();
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(handle, data->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(handle, HOST_IS_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(handle, data->long_size);
	tep_set_page_size(handle, (int)data->page_size);
	// A 32-bit perf can record a 64-bit kernel, whose word size only the header page gives.
	if (!tep_parse_header_page(handle, (char *)data->header_page.text, data->header_page.size,
				   data->long_size) &&
	    tep_get_header_page_size(handle))
		tep_set_long_size(handle, tep_get_header_page_size(handle));
	register_lines(handle, data->printk_formats, 16, " : ");
	register_lines(handle, data->comms, 10, " ");
	return handle;
}

static struct tep_event *parse_format(struct tep_handle *handle, const struct tracing_data *data,
				      const struct attr *attr)
{
	const struct tracepoint_format *format =
		attr->type == PERF_TYPE_TRACEPOINT ? tracing_data_find(data, attr->config) : NULL;

	if (!format)
		return NULL;
	if (!tep_find_event(handle, (int)attr->config))
		tep_parse_event(handle, format->source.text, format->source.size, format->system);

	struct tep_event *event = tep_find_event(handle, (int)attr->config);

	// The scheduler's plugin has the task states of old kernels built in, and so loses the + of
	// R+. The recording's own format is right for its kernel.
	if (event && !strcmp(format->system, "sched"))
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

	*decoder = (struct tracepoints){ .handle = new_handle(data),
					 .namer = namer,
					 .namer_context = context };
	decoder->plugins = tep_load_plugins(decoder->handle);
	if (namer)
		tep_set_function_resolver(decoder->handle, name_function, decoder);
	vector_each(event, &recording->events)
		vector_push(&decoder->formats, parse_format(decoder->handle, data, &event->attr));
	trace_seq_init(&decoder->printed);
	return decoder;
}

void tracepoints_free(struct tracepoints *decoder)
{
	if (!decoder)
		return;
	trace_seq_destroy(&decoder->printed);
	tep_unload_plugins(decoder->plugins, decoder->handle);
	tep_free(decoder->handle);
	vector_fini(&decoder->formats);
	free(decoder);
}

/** Whether the sample holds all that its format describes, which the library takes on trust. */
static bool fits_format(const struct tep_event *format, const struct sample *sample)
{
	const struct tep_format_field *lists[] = { format->format.common_fields,
						   format->format.fields };

	for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
		for (const struct tep_format_field *field = lists[i]; field; field = field->next) {
			uint64_t end = (uint64_t)(uint32_t)field->offset + (uint32_t)field->size;

			if (end > sample->raw_size)
				return false;
			if (!(field->flags & TEP_FIELD_IS_DYNAMIC))
				continue;

			uint64_t location = tep_read_number(
				format->tep, sample->raw + field->offset, field->size);
			uint64_t base = field->flags & TEP_FIELD_IS_RELATIVE ? end : 0;

			if (base + (location & 0xffff) + (location >> 16) > sample->raw_size)
				return false;
		}
	}
	return sample->raw_size >= sizeof(uint64_t) &&
	       tep_read_number(format->tep, sample->raw, sizeof(uint16_t)) == (unsigned)format->id;
}

const char *tracepoints_print(struct tracepoints *decoder, const struct sample *sample)
{
	const struct tep_event *format =
		decoder ? decoder->formats.items[sample->head.event] : NULL;
	struct tep_record record = { .data = (void *)sample->raw,
				     .size = (int)sample->raw_size,
				     .cpu = sample->head.cpu };

	if (!format)
		return NULL;
	if (!fits_format(format, sample))
		return "[does not fit its format]";
	trace_seq_reset(&decoder->printed);
	tep_print_event(decoder->handle, &decoder->printed, &record, "%s", TEP_PRINT_INFO);
	while (decoder->printed.len && decoder->printed.buffer[decoder->printed.len - 1] == '\n')
		decoder->printed.len--;
	trace_seq_terminate(&decoder->printed);
	return decoder->printed.buffer;
}

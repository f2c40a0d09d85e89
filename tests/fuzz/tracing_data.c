/** Tracing data, and after it the payload of a sample, which is printed in each of its formats. */
#include "tests/fuzz/frame/fuzz.h"
#include "util/tracepoint/tracepoints.h"

static const char *name_function(void *context, uint64_t address, uint64_t *start)
{
	*start = address & ~0xffULL;
	return address & 1 ? context : NULL;
}

static void print(struct tracepoints *decoder, uint32_t event, struct cursor payload)
{
	const struct trace_format *format = tracepoints_format(decoder, event);
	size_t size = cursor_left(&payload);

	if (!format || size < sizeof(uint16_t) || size > UINT16_MAX)
		return;

	AUTO_FREE uint8_t *raw = memcpy(xmalloc(size), cursor_take(&payload, size), size);
	AUTO(text_fini) struct text text = { 0 };
	struct sample sample = { .head.event = event, .raw = raw, .raw_size = size };
	uint16_t id = format->swap ? __builtin_bswap16(format->id) : format->id;

	memcpy(raw, &id, sizeof(id));
	text_add(&text, tracepoints_print(decoder, &sample));
	if (!trace_format_fits(format, &sample))
		return;
	vector_each(field, &format->fields) {
		trace_field_add_text(field, &sample, &text);
		text_add(&text, tracepoints_print_field(decoder, field, &sample));
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct recording recording = { 0 };
	struct tracing_data *tracing = &recording.features.tracing_data;
	struct cursor input = cursor_over(data, size, false);

	tracing_data_decode(tracing, &input, &recording.arena);
	vector_each(format, &tracing->formats) {
		const char *id = strstr(format->source.text, "\nID: ") + strlen("\nID: ");

		vector_push(&recording.events,
			    (struct event){ .attr = { .type = PERF_TYPE_TRACEPOINT,
						      .config = strtoull(id, NULL, 10) } });
	}

	struct tracepoints *decoder = tracepoints_new(&recording, name_function, "function");

	for (uint32_t event = 0; event < recording.events.count; event++)
		print(decoder, event, input);
	tracepoints_free(decoder);
	vector_fini(&recording.events);
	tracing_data_fini(tracing);
	arena_fini(&recording.arena);
	return 0;
}

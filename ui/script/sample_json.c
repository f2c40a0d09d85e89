#include "ui/script/sample_json.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/profile/partial_root.h"

struct writing {
	struct sample_json *writers;
	struct output *output;
	bool has_begun;
};

void json_address(struct json *json, uint64_t address)
{
	char digits[sizeof("0x") + 16];

	snprintf(digits, sizeof(digits), "0x%" PRIx64, address);
	json_string(json, digits);
}

struct json_frame sample_json_frame(struct sample_json *writer, struct call call)
{
	const struct named_frame *named = frame_namer_get(&writer->view->namer, call);

	return (struct json_frame){ named, call_is_gap(call) ? 0 : call.address, named->symbol.name,
				    named->line_count ? named->lines : NULL, false };
}

/** The objects of a call and of those inlined in it, with commas between them. */
static struct interned format_call(struct sample_json *writer, struct call call, uint32_t fields)
{
	struct json_frame frame = sample_json_frame(writer, call);
	const struct named_frame *named = frame.named;
	const struct site_options *sites = &writer->view->filter->sites;
	size_t levels = !frame.symbol	 ? !sites->hide_unresolved
			: sites->inlines ? max_u64(named->line_count, 1)
					 : 1;
	struct text *text = &writer->scratch;

	text->count = 0;
	for (size_t level = 0; level < levels; level++) {
		AUTO(json_fini) struct json json;

		frame.is_inlined = level + 1 < levels;
		frame.line = named->line_count ? &named->lines[level] : NULL;
		frame.symbol = frame.is_inlined ? named->lines[level].function : named->symbol.name;
		text_add(text, level ? "," : "");
		json_init(&json, text, JSON_COMPACT);
		json_open_object(&json);
		writer->format->add_frame(&json, &frame, fields);
		json_close_object(&json);
	}
	return (struct interned){ arena_copy(&writer->arena, text->items, text->count),
				  text->count };
}

static void add_partial_root(struct sample_json *writer, uint32_t fields)
{
	const struct named_frame nowhere = { .symbol.name = PARTIAL_ROOT_NAME };
	const struct json_frame root = { &nowhere, .symbol = nowhere.symbol.name };

	json_open_object(&writer->json);
	writer->format->add_frame(&writer->json, &root, fields);
	json_close_object(&writer->json);
}

void sample_json_add_stack(struct sample_json *writer, uint32_t fields)
{
	struct sample_view *view = writer->view;
	const struct call *calls = view->call_count ? view->calls : &view->leaf;

	json_open_array(&writer->json);
	for (size_t i = 0; i < max_u64(view->call_count, 1); i++) {
		uint64_t key[] = { calls[i].address,
				   (uint64_t)fields << 32 |
					   frame_namer_add(&view->namer, calls[i]) };
		uint32_t number = interner_add(&writer->frame_keys, key, sizeof(key));

		if (number == writer->frame_texts.count)
			vector_push(&writer->frame_texts, format_call(writer, calls[i], fields));

		struct interned known = writer->frame_texts.items[number];

		if (known.size)
			json_verbatim(&writer->json, known.bytes, known.size);
	}
	if (view->hangs_from_partial_root)
		add_partial_root(writer, fields);
	json_close_array(&writer->json);
}

static void add_record(void *context, unsigned worker, struct sample_view *view,
		       const union record *record)
{
	struct sample_json *writer = &((struct writing *)context)->writers[worker];

	if (writer->format->choice && record->head.type == PERF_RECORD_SAMPLE &&
	    !script_choice_apply(writer->format->choice, view))
		return;
	writer->view = view;
	text_add(&writer->text, writer->format->is_list ? "," : "");
	json_open_object(&writer->json);
	writer->format->add_record(writer, record);
	json_close_object(&writer->json);
	json_next_line(&writer->json);
}

static bool write_batch(void *context, unsigned worker)
{
	struct writing *writing = context;
	struct sample_json *writer = &writing->writers[worker];
	size_t first_comma = writer->format->is_list && !writing->has_begun;

	if (writer->text.count) {
		output_write(writing->output, writer->text.items + first_comma,
			     writer->text.count - first_comma);
		writing->has_begun = true;
	}
	writer->text.count = 0;
	return !writing->output->stopped;
}

struct error *sample_json_write(const struct answer *answer, struct sample_needs needs,
				const struct sample_json_format *format, struct output *output)
{
	AUTO_FREE struct sample_json *writers = xcalloc(answer->subject.jobs, sizeof(*writers));
	struct writing writing = { writers, output, false };
	struct stream_consumer consumer = { format->shown_records, needs, &writing,
					    .take = add_record, .finish = write_batch };

	for (unsigned i = 0; i < answer->subject.jobs; i++) {
		writers[i] = (struct sample_json){ .format = format };
		json_init(&writers[i].json, &writers[i].text, JSON_COMPACT);
	}

	struct error *error = query_stream(answer, &consumer);

	for (struct sample_json *writer = writers; writer < writers + answer->subject.jobs;
	     writer++) {
		json_fini(&writer->json);
		text_fini(&writer->scratch);
		text_fini(&writer->text);
		interner_fini(&writer->frame_keys);
		vector_fini(&writer->frame_texts);
		arena_fini(&writer->arena);
	}

	return error;
}

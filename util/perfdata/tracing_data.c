#include "util/perfdata/tracing_data.h"

#include "util/base/text.h"

static struct tracing_text take_text(struct cursor *blob, uint64_t size, struct arena *arena)
{
	const char *text = (const char *)cursor_take(blob, size);

	if (!text)
		return (struct tracing_text){ "", 0 };
	return (struct tracing_text){ arena_string(arena, text, size), size };
}

static void take_formats(struct tracing_data *data, struct cursor *blob, const char *system,
			 struct arena *arena)
{
	static const char name_label[] = "name: ", id_label[] = "\nID: ";

	for (uint32_t left = cursor_u32(blob); left && !blob->overrun; left--) {
		struct tracing_text source = take_text(blob, cursor_u64(blob), arena);
		const char *id = strstr(source.text, id_label);

		if (!id || !starts_with(source.text, name_label))
			continue;

		const char *name = source.text + strlen(name_label);

		*u64_map_at(&data->format_of_id, strtoull(id + strlen(id_label), NULL, 10)) =
			data->formats.count;
		vector_push(
			&data->formats,
			(struct tracepoint_format){
				system, arena_string(arena, name, strcspn(name, "\n")), source });
	}
}

void tracing_data_decode(struct tracing_data *data, struct cursor *blob, struct arena *arena)
{
	static const char magic[] = "\x17\x08\x44tracing";
	const uint8_t *start = cursor_take(blob, strlen(magic));

	if (!start || memcmp(start, magic, strlen(magic)) != 0) {
		cursor_fail(blob);
		return;
	}

	bool has_comms = strcmp(cursor_string(blob), "0.5") != 0;

	data->big_endian = cursor_u8(blob);
	blob->swap = data->big_endian != HOST_IS_BIG_ENDIAN;
	data->long_size = cursor_u8(blob);
	data->page_size = cursor_u32(blob);
	cursor_string(blob);  // "header_page"
	data->header_page = take_text(blob, cursor_u64(blob), arena);
	cursor_string(blob);  // "header_event"
	cursor_take(blob, cursor_u64(blob));

	take_formats(data, blob, "ftrace", arena);
	for (uint32_t left = cursor_u32(blob); left && !blob->overrun; left--)
		take_formats(data, blob, arena_strdup(arena, cursor_string(blob)), arena);

	cursor_take(blob, cursor_u32(blob));  // kallsyms
	data->printk_formats = take_text(blob, cursor_u32(blob), arena);
	data->comms = take_text(blob, has_comms ? cursor_u64(blob) : 0, arena);
}

const struct tracepoint_format *tracing_data_find(const struct tracing_data *data, uint64_t id)
{
	uint64_t position = u64_map_get(&data->format_of_id, id, UINT64_MAX);

	return position < data->formats.count ? &data->formats.items[position] : NULL;
}

void tracing_data_fini(struct tracing_data *data)
{
	vector_fini(&data->formats);
	u64_map_fini(&data->format_of_id);
}

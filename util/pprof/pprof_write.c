#include "util/pprof/pprof_write.h"

#include "util/base/cache_line.h"
#include "util/pprof/pprof_tables.h"
#include "util/system/parallel.h"

enum {
	ENTRIES_PER_TASK = 4096
};

struct worker {
	struct u64_vector locations, values;
	struct text sample, samples;
	GAP_BETWEEN_WORKERS;
};

struct writer {
	const struct pprof_content *content;
	struct pprof_tables tables;
	struct u32_vector pair_of_event;
	// Many samples share their labels, so each set is packed once. The last is the partial
	// mark.
	struct text packed_labels;
	struct u64_vector set_starts;
	struct worker *workers;
	struct text *bytes;
};

static void mark_stack(struct writer *writer, stack_id stack, bool *is_marked)
{
	const struct pprof_content *content = writer->content;
	bool is_cut = content->max_stack != UINT64_MAX;

	for (uint64_t left = content->max_stack; stack.n && left && !is_marked[stack.n]; left--) {
		struct stack_node node = profile_stack(content->profile, stack);

		is_marked[stack.n] = !is_cut;
		writer->tables.location_of_frame[node.frame.n] |=
			!content->hides_frame[node.frame.n];
		stack = node.caller;
	}
}

static void mark_labels(struct writer *writer, labels_id set)
{
	const struct profile *profile = writer->content->profile;

	vector_each(label, &profile->labels) {
		uint64_t value = profile_label(profile, set, label - profile->labels.items);

		if (value != LABEL_ABSENT && label->type == LABEL_STRING)
			pprof_tables_string(&writer->tables,
					    interner_get(&profile->strings, value));
		else if (value != LABEL_ABSENT && label->type == LABEL_FRAME)
			writer->tables.location_of_frame[value] = 1;
	}
}

/** Only what the entries use is written, so that a filter leaves no trace of the rest. */
static void mark_used(struct writer *writer, bool *uses_set)
{
	const struct pprof_content *content = writer->content;
	AUTO_FREE bool *is_marked = xcalloc(content->profile->stacks.count, sizeof(*is_marked));

	pprof_tables_string(&writer->tables, PPROF_PARTIAL_LABEL);
	pprof_tables_string(&writer->tables, "yes");
	pprof_tables_string(&writer->tables, "nanoseconds");
	for (size_t i = 0; i < content->entry_count; i++) {
		const struct entry *entry = &content->entries[i];

		writer->tables.location_of_frame[entry->leaf.n] = 1;
		mark_stack(writer, entry->stack, is_marked);
		if (!uses_set[entry->labels.n])
			mark_labels(writer, entry->labels);
		uses_set[entry->labels.n] = true;
	}
}

static void pack_label(struct writer *writer, struct label label, uint64_t value, const char *text)
{
	struct pprof_tables *tables = &writer->tables;
	Pprof__Label stored = PPROF__LABEL__INIT, *labels[] = { &stored };
	Pprof__Sample sample = PPROF__SAMPLE__INIT;

	stored.key = pprof_tables_string(tables, label.name);
	if (text) {
		stored.text = pprof_tables_string(tables, text);
	} else {
		stored.number =
			label.type == LABEL_FRAME ? tables->location_of_frame[value] : value;
		// pprof drops a 0 that has no unit, and takes the key for the unit by default.
		stored.unit = strcmp(label.name, "time") != 0
				      ? stored.key
				      : pprof_tables_string(tables, "nanoseconds");
	}
	sample.labels = labels;
	sample.n_labels = 1;
	pprof_pack(&sample.base, &writer->packed_labels);
}

static void pack_label_sets(struct writer *writer, const bool *uses_set)
{
	const struct profile *profile = writer->content->profile;

	for (labels_id set = { 0 }; set.n < interner_count(&profile->label_sets); set.n++) {
		vector_push(&writer->set_starts, writer->packed_labels.count);
		for (size_t i = 0; uses_set[set.n] && i < profile->labels.count; i++) {
			struct label label = profile->labels.items[i];
			uint64_t value = profile_label(profile, set, (ptrdiff_t)i);

			if (value != LABEL_ABSENT)
				pack_label(writer, label, value,
					   label.type == LABEL_STRING
						   ? interner_get(&profile->strings, value)
						   : NULL);
		}
	}
	vector_push(&writer->set_starts, writer->packed_labels.count);
	pack_label(writer, (struct label){ PPROF_PARTIAL_LABEL, LABEL_STRING }, 0, "yes");
	vector_push(&writer->set_starts, writer->packed_labels.count);
}

static void add_label_set(const struct writer *writer, size_t set, struct text *sample)
{
	const uint64_t *start = &writer->set_starts.items[set];

	text_add_bytes(sample, writer->packed_labels.items + start[0], start[1] - start[0]);
}

static bool in_one_function(const struct profile *profile, frame_id first, frame_id second)
{
	const struct frame *a = profile_frame(profile, first), *b = profile_frame(profile, second);

	return a->dso.n == b->dso.n && a->function.n == b->function.n;
}

/**
 * Readers charge a sample to its first location, so that is always the leaf. A precise event's
 * stack begins a few instructions further on, which beside the leaf would look like recursion.
 */
static void list_locations(const struct writer *writer, const struct entry *entry,
			   struct u64_vector *locations, Pprof__Sample *sample)
{
	const struct pprof_content *content = writer->content;
	const uint32_t *location_of_frame = writer->tables.location_of_frame;
	frame_id top = profile_stack(content->profile, entry->stack).frame;
	stack_id stack = entry->stack;
	uint64_t left = content->max_stack;

	locations->count = 0;
	vector_push(locations, location_of_frame[entry->leaf.n]);
	sample->leaf_is_apart = !stack.n || content->hides_frame[top.n] ||
				!in_one_function(content->profile, top, entry->leaf);
	if (!sample->leaf_is_apart) {
		sample->stack_top = top.n == entry->leaf.n ? 0 : location_of_frame[top.n];
		stack = profile_stack(content->profile, stack).caller;
		left--;
	}
	for (; stack.n && left; left--) {
		struct stack_node node = profile_stack(content->profile, stack);

		if (!content->hides_frame[node.frame.n])
			vector_push(locations, location_of_frame[node.frame.n]);
		stack = node.caller;
	}
	sample->locations = locations->items;
	sample->n_locations = locations->count;
}

static void pack_entry(const struct writer *writer, struct worker *worker,
		       const struct entry *entry)
{
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	size_t pair = writer->pair_of_event.items[entry->event];

	list_locations(writer, entry, &worker->locations, &sample);
	worker->values.count = 0;
	vector_resize(&worker->values, 2 * writer->tables.events.count);
	worker->values.items[2 * pair] = entry->weight.samples;
	worker->values.items[2 * pair + 1] = entry->weight.period;
	sample.values = worker->values.items;
	sample.n_values = worker->values.count;
	worker->sample.count = 0;
	pprof_pack(&sample.base, &worker->sample);
	add_label_set(writer, entry->labels.n, &worker->sample);
	if (entry->is_partial)
		add_label_set(writer, writer->set_starts.count - 2, &worker->sample);

	Pprof__PackedSample field = PPROF__PACKED_SAMPLE__INIT;

	field.sample =
		(ProtobufCBinaryData){ worker->sample.count, (uint8_t *)worker->sample.items };
	pprof_pack(&field.base, &worker->samples);
}

static void pack_entries(void *context, unsigned worker, size_t task)
{
	const struct writer *writer = context;
	size_t end = min_u64((task + 1) * ENTRIES_PER_TASK, writer->content->entry_count);

	writer->workers[worker].samples.count = 0;
	for (size_t i = task * ENTRIES_PER_TASK; i < end; i++)
		pack_entry(writer, &writer->workers[worker], &writer->content->entries[i]);
}

static bool gather_entries(void *context, unsigned worker, UNUSED size_t task)
{
	const struct writer *writer = context;
	const struct text *samples = &writer->workers[worker].samples;

	text_add_bytes(writer->bytes, samples->items, samples->count);
	return writer->bytes->count <= PPROF_MAX_SIZE;
}

struct error *pprof_write(const struct pprof_content *content, unsigned jobs, struct text *bytes)
{
	const struct profile *profile = content->profile;
	AUTO_FREE struct worker *workers = xcalloc(jobs, sizeof(*workers));
	AUTO_FREE bool *uses_set = xcalloc(interner_count(&profile->label_sets), sizeof(*uses_set));
	struct writer writer = { .content = content, .workers = workers, .bytes = bytes };

	pprof_tables_init(&writer.tables, content);
	vector_resize(&writer.pair_of_event, profile->events.count);
	vector_each(event, &writer.tables.events)
		writer.pair_of_event.items[*event] = event - writer.tables.events.items;
	mark_used(&writer, uses_set);
	pprof_tables_pack(&writer.tables, bytes);
	pack_label_sets(&writer, uses_set);
	parallel_in_order(jobs, (content->entry_count + ENTRIES_PER_TASK - 1) / ENTRIES_PER_TASK,
			  pack_entries, gather_entries, &writer);
	for (struct worker *worker = workers; worker < workers + jobs; worker++) {
		vector_fini(&worker->locations);
		vector_fini(&worker->values);
		text_fini(&worker->sample);
		text_fini(&worker->samples);
	}
	pprof_tables_fini(&writer.tables);
	vector_fini(&writer.pair_of_event);
	text_fini(&writer.packed_labels);
	vector_fini(&writer.set_starts);
	if (bytes->count > PPROF_MAX_SIZE)
		return error_new(
			"the profile would take more than %d bytes; narrow it with --max-stack or a filter",
			PPROF_MAX_SIZE);
	return NULL;
}

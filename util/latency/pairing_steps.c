#include "util/latency/pairing_steps.h"

/** Low addresses alone prove nothing, but the kernel puts its own pages high if it can. */
static bool has_32_bit_tasks(const struct recording *recording)
{
	vector_each(record, &recording->sideband)
		if (record_is_mmap(&record->head) && record->mmap.start <= UINT32_MAX &&
		    (!strcmp(record->name, "[vdso]") || !strcmp(record->name, "[sigpage]")))
			return true;
	return false;
}

struct step_decoder *step_decoders_new(const struct answer *answer,
				       const struct pairing_sources *sources,
				       const struct pairing_options *options)
{
	const struct replay *replay = &answer->replay;
	struct sample_view *views =
		sample_views_new(replay, &answer->query->filter, answer->events,
				 (struct sample_needs){ .stacks = options->wants_stacks });
	struct step_decoder *decoders = xcalloc(replay->jobs, sizeof(*decoders));
	bool may_have_32_bit_tasks = has_32_bit_tasks(replay->recording);

	for (struct step_decoder *each = decoders; each < decoders + replay->jobs; each++) {
		each->sources = sources;
		each->wants_stacks = options->wants_stacks;
		each->cpus = &answer->window.cpus;
		each->may_have_32_bit_tasks = may_have_32_bit_tasks;
		each->view = &views[each - decoders];
	}
	return decoders;
}

void step_decoders_free(struct step_decoder *decoders)
{
	unsigned jobs = decoders->view->locator.replay->jobs;

	for (struct step_decoder *each = decoders; each < decoders + jobs; each++) {
		vector_fini(&each->steps);
		vector_fini(&each->places);

		text_fini(&each->text);
	}
	sample_views_free(decoders->view);
	free(decoders);
}

/** Few keys are open at once, so 64 bits of hash tell them apart. */
static uint64_t hash_key(struct step_decoder *decoder, const struct pairing_source *source,
			 const struct sample *sample)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < source->key.count; i++) {
		const struct trace_field *field = source->key.items[i];

		if (field->kind == TRACE_INTEGER) {
			hash = hash_pair(hash, trace_field_number(field, sample));
			continue;
		}
		decoder->text.count = 0;
		trace_field_add_text(field, sample, &decoder->text);
		hash = hash_pair(hash, hash_string(text_string(&decoder->text)));
	}
	return hash;
}

static void keep_stack(struct step_decoder *decoder, struct pairing_step *step)
{
	struct sample_view *view = decoder->view;

	step->first_place = (uint32_t)decoder->places.count;
	step->place_count = (uint32_t)view->call_count;
	for (size_t i = 0; i < view->call_count; i++)
		vector_push(&decoder->places, call_place(&view->calls[i], &view->locator));
}

/** Describes an entry or an exit. False if the sample lacks the fields that it should have. */
static bool describe(struct step_decoder *decoder, struct pairing_step *step)
{
	const struct sample *sample = &step->record->sample;
	const struct pairing_source *source = step->source;

	if ((source->number || source->key.count) && !trace_format_fits(source->format, sample))
		return false;

	struct sample_view *view = decoder->view;
	bool is_entry = source->role == CALL_ENTRY;
	uint32_t cpu = sample->head.cpu;

	step->is_shown = (is_entry ? sample_view_take(view, sample)
				   : sample_view_take_task(view, &sample->head)) &&
			 intervals_touch(decoder->cpus, cpu, cpu);
	step->comm = view->task->name;
	if (source->key.count)
		step->lane = hash_key(decoder, source, sample);
	if (source->number) {
		step->number = (int32_t)trace_field_number(source->number, sample);
		step->is_32_bit_task =
			decoder->may_have_32_bit_tasks &&
			machine_is_below_4_gib(view->locator.machine, view->task->space);
	}
	if (decoder->wants_stacks && step->is_shown && is_entry)
		keep_stack(decoder, step);
	return true;
}

static void add_sample(struct step_decoder *decoder, const union record *record)
{
	struct pairing_step step = { record, &decoder->sources->events.items[record->head.event],
				     .lane = (uint32_t)record->head.tid };
	bool is_counter = step.source->role == CALL_COUNTER;

	if (!step.source->role || (!is_counter && !describe(decoder, &step)))
		return;
	vector_push(&decoder->steps, step);

	struct pairing_step *last = &vector_last(&decoder->steps);

	if (is_counter && decoder->steps.count > 1 &&
	    last[-1].record->head.moment.position == record->head.moment.position) {
		last[0] = last[-1];
		last[-1] = step;
	}
}

void step_decoder_run(struct step_decoder *decoder, const struct batch *batch)
{
	decoder->steps.count = decoder->places.count = 0;
	for (size_t i = 0; i < batch->count; i++) {
		const union record *record = batch->items[i];

		if (record->head.type == PERF_RECORD_SAMPLE)
			add_sample(decoder, record);
		else
			vector_push(&decoder->steps,
				    (struct pairing_step){
					    record, .lane = (uint32_t)record->sideband.tid });
	}
}

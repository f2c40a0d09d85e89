#include "util/query/stream.h"

#include "util/replay/ordered_stream.h"

struct streaming {
	const struct stream_consumer *consumer;
	struct sample_view *views;
};

static void take_batch(void *context, unsigned worker, const struct batch *batch)
{
	const struct stream_consumer consumer = *((struct streaming *)context)->consumer;
	struct sample_view *view = &((struct streaming *)context)->views[worker];

	for (size_t i = 0; i < batch->count; i++) {
		const union record *record = batch->items[i], *next = batch_look_ahead(batch, i);

		if (consumer.peek && !consumer.peek(consumer.context, worker, record, next))
			continue;
		if (record->head.type == PERF_RECORD_SAMPLE
			    ? sample_view_take(view, &record->sample)
			    : sample_view_take_sideband(view, &record->sideband))
			consumer.take(consumer.context, worker, view, record);
	}
}

static bool finish_batch(void *context, unsigned worker, UNUSED const struct batch *batch)
{
	const struct stream_consumer *consumer = ((struct streaming *)context)->consumer;

	return consumer->finish(consumer->context, worker);
}

struct error *query_stream(const struct answer *answer, const struct stream_consumer *consumer)
{
	struct streaming stream = { consumer,
				    sample_views_new(&answer->replay, &answer->query->filter,
						     answer->events, consumer->needs) };
	struct ordered_consumer ordered = { RECORD_BIT(PERF_RECORD_SAMPLE) |
						    consumer->other_records,
					    &stream, take_batch, finish_batch,
					    consumer->keeps_file_order };

	source_warn_if_empty(answer->only);

	struct error *error = ordered_stream_run(&answer->replay, &answer->window, &ordered);

	sample_views_warn(stream.views);
	sample_views_free(stream.views);
	return error;
}

#include "util/replay/on_off.h"

#include "util/replay/ordered_stream.h"

struct search {
	int64_t on, off;  // positions among the events; or -1
	bool are_shown;
	struct window *window;
};

/** The name may lack the event's modifiers. */
static struct error *find_event(const struct recording *recording, const char *name,
				int64_t *position)
{
	AUTO(text_fini) struct text known = { 0 };

	*position = -1;
	if (!name)
		return NULL;
	vector_each(event, &recording->events) {
		bool is_exact = !strcmp(event->name, name);

		if (is_exact || (*position < 0 && starts_with(event->name, name) &&
				 strchr(":/", event->name[strlen(name)])))
			*position = event - recording->events.items;
		if (is_exact)
			break;
		text_printf(&known, " %s", event->name);
	}
	return *position < 0 ? error_new("%s has no event '%s'; choose from:%s", recording->path,
					 name, text_string(&known))
			     : NULL;
}

static bool note_flips(void *context, UNUSED unsigned worker, const struct batch *batch)
{
	const struct search *search = context;
	struct window *window = search->window;

	vector_each(record, batch) {
		bool is_on = window->flips.count % 2 == 0;
		struct moment flip = (*record)->head.moment;

		if ((*record)->head.event != (is_on ? search->off : search->on))
			continue;
		flip.position += is_on == search->are_shown;
		vector_push(&window->flips, flip);
	}
	return true;
}

struct error *on_off_narrow(const struct replay *replay, struct on_off_events events,
			    struct window *window)
{
	struct search search = { .are_shown = events.are_shown, .window = window };
	struct ordered_consumer consumer = { RECORD_BIT(PERF_RECORD_SAMPLE), &search,
					     .finish = note_flips };

	if (!events.on && !events.off)
		return events.are_shown
			       ? error_new("--show-on-off-events needs --switch-on or --switch-off")
			       : NULL;
	if (events.on)
		vector_push(&window->flips, (struct moment){ 0, 0 });
	return error_wrap(find_event(replay->recording, events.on, &search.on), "--switch-on")
		       ?: error_wrap(find_event(replay->recording, events.off, &search.off), "--switch-off")
		       ?: ordered_stream_run(replay, &(struct window){ 0 }, &consumer);
}

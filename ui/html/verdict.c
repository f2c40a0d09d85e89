/** The gate's verdict as a page: its phrases for verdict_view.js, and its runs as two sides. */
#include <math.h>

#include "ui/gate/gate_words.h"
#include "ui/html/html.h"
#include "ui/html/page_json.h"

/** Adds the member @key, with what @say writes. */
#define SAY(json, key, writer, say, ...)               \
	do {                                           \
		(writer)->text->count = 0;             \
		say(writer, ##__VA_ARGS__);            \
		add_phrase(json, key, (writer)->text); \
	} while (0)

static void add_phrase(struct json *json, const char *key, struct text *phrase)
{
	json_string(json, key);
	json_string(json, text_string(phrase));
}

static void add_costs(struct json *json, const struct gate_writer *writer, const double costs[2])
{
	static const char *const keys[] = { "before", "after" };

	for (int side = BASE; side <= CANDIDATE; side++)
		if (!isnan(costs[side]))
			SAY(json, keys[side], writer, say_cost, costs[side]);
}

static void add_origin(struct json *json, const struct gate_writer *writer,
		       const struct gate_origin *origin)
{
	JSON_MEMBER(json, "symbol", name, origin->symbol ?: "");
	json_open_record(json, "path");
	json_open_list(json, "names");
	vector_each(name, &origin->path)
		json_name(json, *name);
	json_close_array(json);
	JSON_MEMBER(json, "isCut", bool, origin->is_path_cut);
	add_costs(json, writer, origin->path_costs);
	json_close_object(json);
	JSON_MEMBER(json, "haveLinesMoved", bool, origin->have_lines_moved);
	json_open_list(json, "lines");
	vector_each(line, &origin->lines) {
		json_open_object(json);
		JSON_MEMBER(json, "name", name, line->name);
		add_costs(json, writer, line->costs);
		json_close_object(json);
	}
	json_close_array(json);
}

static void add_row(struct json *json, const struct gate_writer *writer, const struct gate *gate,
		    const struct judged_row *row)
{
	static const char *const outcomes[] = {
		[UNCHANGED] = "", [REGRESSED] = "regressed", [IMPROVED] = "improved"
	};

	json_open_object(json);
	JSON_MEMBER(json, "name", name, row->name);
	JSON_MEMBER(json, "event", name, writer->event->name);
	JSON_MEMBER(json, "outcome", string, outcomes[row->outcome]);
	SAY(json, "summary", writer, say_row, row);
	if (!row->keys && row->outcome != REGRESSED)
		SAY(json, "remark", writer, say_outcome, gate, row);
	JSON_MEMBER(json, "low", real, row->change.is_tested ? row->change.low : NAN);
	JSON_MEMBER(json, "change", real, row->change.change);
	JSON_MEMBER(json, "high", real, row->change.is_tested ? row->change.high : NAN);
	add_origin(json, writer, &row->origin);
	json_close_object(json);
}

static void add_event(struct json *json, const struct gate_writer *writer, const struct gate *gate)
{
	const struct judged_event *event = writer->event;
	struct detection_limits limits = detection_limits_of(event);

	json_open_object(json);
	SAY(json, "title", writer, say_event);
	SAY(json, "machine", writer, say_machine, gate);
	json_open_list(json, "rows");
	vector_each(row, &event->rows)
		if (row->outcome != UNCHANGED)
			add_row(json, writer, gate, row);
	add_row(json, writer, gate, &event->total);
	vector_each(row, &event->timings)
		add_row(json, writer, gate, row);
	json_close_array(json);
	json_open_list(json, "budgets");
	vector_each(judged, &event->budgets) {
		json_open_object(json);
		JSON_MEMBER(json, "glob", name, judged->budget.glob);
		JSON_MEMBER(json, "isExceeded", bool, judged->is_exceeded);
		SAY(json, "summary", writer, say_budget, judged);
		json_close_object(json);
	}
	json_close_array(json);
	json_open_list(json, "limits");
	for (size_t i = 0; i < limits.count; i++) {
		json_open_object(json);
		JSON_MEMBER(json, "name", name, limits.items[i].row->name);
		JSON_MEMBER(json, "growth", string,
			    growth_text(limits.items[i].row->change.detectable).string);
		json_close_object(json);
	}
	json_close_array(json);
	json_close_object(json);
}

void verdict_add(struct json *json, const struct gate *gate)
{
	AUTO(text_fini) struct text phrase = { 0 };
	struct gate_writer writer = { &phrase, .add_name = text_add_visible };

	json_open_record(json, "verdict");
	SAY(json, "headline", &writer, say_verdict, gate);
	if (gate->events.count)
		SAY(json, "terms", &writer, say_terms, gate);
	JSON_MEMBER(json, "threshold", real, gate->options->threshold);
	JSON_MEMBER(json, "limitsTitle", string, DETECTION_HEADING);
	json_open_list(json, "caveats");
	vector_each(caveat, &gate->caveats) {
		AUTO_FREE char *sentence = caveat_sentence(caveat);

		if (caveat != gate_obstacle(gate))
			json_name(json, sentence);
	}
	json_close_array(json);
	json_open_list(json, "events");
	vector_each(event, &gate->events) {
		writer.event = event;
		add_event(json, &writer, gate);
	}
	json_close_array(json);
	json_close_object(json);
}

/** In a comparison each run has its own events. In a subject, each side has. */
static uint32_t event_of_side(const struct comparison *comparison, uint32_t event)
{
	return event / comparison->runs.count * 2 +
	       comparison->runs.items[event % comparison->runs.count].side;
}

/** Of the profile, @sides owns only the events. */
static void sum_runs(struct subject *sides, const struct answer *answer)
{
	const struct comparison *comparison = &answer->comparison;
	const struct selection *runs = &answer->subject.selection;
	struct selection *selection = &sides->selection;
	size_t count = 2 * comparison->event_count;

	assert(count);
	// The runs of bench are in a file that has no name.
	sides->title = answer->inputs.items->name ? "candidate" : answer->subject.title;
	sides->base_title = answer->inputs.items->name ? "baseline" : answer->subject.base_title;
	sides->profile = comparison->profile;
	memset(&sides->profile.events, 0, sizeof(sides->profile.events));
	vector_resize(&sides->profile.events, count);
	vector_resize(&selection->totals, count);
	vector_resize(&selection->shown, count);
	for (uint32_t i = 0; i < comparison->profile.events.count; i++) {
		const struct profile_event *own = &comparison->profile.events.items[i];
		uint32_t side = event_of_side(comparison, i);
		struct profile_event *sum = &sides->profile.events.items[side];

		sum->name = own->name;
		sum->lost_samples += own->lost_samples;
		sum->has_stacks |= own->has_stacks;
		weight_add(&selection->totals.items[side], runs->totals.items[i]);
		weight_add(&selection->shown.items[side], runs->shown.items[i]);
	}
	vector_extend(&selection->entries, runs->entries.items, runs->entries.count);
	vector_each(entry, &selection->entries)
		entry->event = event_of_side(comparison, entry->event);
	routines_init(&sides->routines, &sides->profile, answer->query->filter.sites);
}

void html_write_verdict(const struct gate *gate, const struct answer *answer,
			struct diagnostics *diagnostics, struct text *text)
{
	struct subject sides = { .title = "gate", .diagnostics = diagnostics };
	const struct listing_options listings = {
		.absence = "A verdict has no code. For that, export one of the recordings."
	};

	if (answer)
		sum_runs(&sides, answer);
	// Only a timeline can fail, and this has none.
	error_free(html_write(&(struct page){ &sides, &listings, .gate = gate }, text));
	routines_fini(&sides.routines);
	selection_fini(&sides.selection);
	vector_fini(&sides.profile.events);
}

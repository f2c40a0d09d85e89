#include "ui/gate/gate_output.h"

#include "ui/gate/gate_words.h"
#include "ui/write/json.h"

static void add_strings(struct json *json, const char *key, const struct string_vector *strings)
{
	json_open_list(json, key);
	vector_each(string, strings)
		json_string(json, *string);
	json_close_array(json);
}

static void add_costs(struct json *json, const double costs[2])
{
	JSON_MEMBER(json, "before", real, costs[BASE]);
	JSON_MEMBER(json, "after", real, costs[CANDIDATE]);
}

static void add_percent(struct json *json, const char *key, double fraction)
{
	JSON_MEMBER(json, key, real, 100 * fraction);
}

static void add_row_members(struct json *json, const struct gate *gate,
			    const struct judged_row *row)
{
	const struct change *change = &row->change;

	JSON_MEMBER(json, "name", string, row->name);
	json_open_record(json, "keys");
	for (size_t key = 0; row->keys && key < gate->keys.count; key++)
		JSON_MEMBER(json, gate->keys.items[key], string, row->keys[key]);
	json_close_object(json);
	add_costs(json, (double[]){ change->before, change->after });
	add_percent(json, "before_share_percent", row->shares[BASE]);
	add_percent(json, "after_share_percent", row->shares[CANDIDATE]);
	add_percent(json, "change_percent", change->change);
	add_percent(json, "low_percent", change->low);
	add_percent(json, "high_percent", change->high);
	JSON_MEMBER(json, "new", bool, !change->before && !change->is_of_whole_run);
	JSON_MEMBER(json, "judged", bool, change->is_tested);
	JSON_MEMBER(json, "significant", bool, change->is_tested && change->is_significant);
	add_percent(json, "detectable_percent", change->detectable);
	add_percent(json, "detectable_with_4x_samples_percent", change->with_4x_samples);
	add_percent(json, "detectable_with_2x_runs_percent", change->with_2x_runs);
}

static void add_origin_members(struct json *json, const struct gate_origin *origin)
{
	json_string(json, "path");
	if (origin->path.count) {
		json_open_object(json);
		add_strings(json, "functions", &origin->path);
		JSON_MEMBER(json, "cut", bool, origin->is_path_cut);
		add_costs(json, origin->path_costs);
		json_close_object(json);
	} else {
		json_string(json, NULL);
	}
	JSON_MEMBER(json, "lines_moved", bool, origin->have_lines_moved);
	json_open_list(json, "lines");
	vector_each(line, &origin->lines) {
		json_open_object(json);
		JSON_MEMBER(json, "line", string, line->name);
		add_costs(json, line->costs);
		json_close_object(json);
	}
	json_close_array(json);
}

static void add_finding(struct json *json, const struct gate *gate,
			const struct judged_event *event, const struct judged_row *row)
{
	json_open_object(json);
	JSON_MEMBER(json, "symbol", string, row->origin.symbol);
	JSON_MEMBER(json, "dso", string, row->origin.dso);
	JSON_MEMBER(json, "event", string, event->name);
	JSON_MEMBER(json, "unit", string, event->unit);
	add_row_members(json, gate, row);
	add_origin_members(json, &row->origin);
	json_close_object(json);
}

static void add_findings(struct json *json, const char *key, const struct gate *gate,
			 enum outcome outcome)
{
	json_open_list(json, key);
	vector_each(event, &gate->events) {
		vector_each(row, &event->rows)
			if (row->outcome == outcome)
				add_finding(json, gate, event, row);
		vector_each(row, &event->timings)
			if (row->outcome == outcome)
				add_finding(json, gate, event, row);
		if (event->total.outcome == outcome)
			add_finding(json, gate, event, &event->total);
	}
	json_close_array(json);
}

static void add_budgets(struct json *json, const struct gate *gate)
{
	json_open_list(json, "budgets");
	vector_each(event, &gate->events) {
		vector_each(judged, &event->budgets) {
			json_open_object(json);
			JSON_MEMBER(json, "glob", string, judged->budget.glob);
			JSON_MEMBER(json, "event", string, event->name);
			JSON_MEMBER(json, "exceeded", bool, judged->is_exceeded);
			add_percent(json, "limit_percent", judged->budget.limit);
			add_percent(json, "before_share_percent", judged->shares[BASE]);
			add_percent(json, "after_share_percent", judged->shares[CANDIDATE]);
			add_percent(json, "low_percent", judged->low);
			add_percent(json, "high_percent", judged->high);
			json_close_object(json);
		}
	}
	json_close_array(json);
}

static void add_row(struct json *json, const struct gate *gate, const struct judged_row *row)
{
	json_open_object(json);
	add_row_members(json, gate, row);
	json_close_object(json);
}

static void add_event(struct json *json, const struct gate *gate, const struct judged_event *event)
{
	json_open_object(json);
	JSON_MEMBER(json, "name", string, event->name);
	JSON_MEMBER(json, "unit", string, event->unit);
	JSON_MEMBER(json, "base_samples", unsigned, event->samples[BASE]);
	JSON_MEMBER(json, "candidate_samples", unsigned, event->samples[CANDIDATE]);
	JSON_MEMBER(json, "machine_ratio", real, event->machine_ratio);
	JSON_MEMBER(json, "machine_ratio_guessed", bool, event->is_machine_guessed);
	json_string(json, "total");
	add_row(json, gate, &event->total);
	json_open_list(json, "timings");
	vector_each(row, &event->timings)
		add_row(json, gate, row);
	json_close_array(json);
	json_open_list(json, "rows");
	vector_each(row, &event->rows)
		add_row(json, gate, row);
	json_close_array(json);
	json_close_object(json);
}

static void add_caveats(struct json *json, const struct gate *gate)
{
	json_open_list(json, "caveats");
	vector_each(caveat, &gate->caveats) {
		AUTO_FREE char *sentence = caveat_sentence(caveat);

		json_string(json, sentence);
	}
	json_close_array(json);
}

void gate_json_write(const struct gate *gate, const struct diagnostics *diagnostics,
		     struct text *text)
{
	AUTO(json_fini) struct json json;
	const struct caveat *obstacle = gate_obstacle(gate);
	AUTO_FREE char *reason = obstacle ? caveat_sentence(obstacle) : NULL;

	json_init(&json, text, JSON_INDENTED);
	json_open_object(&json);
	JSON_MEMBER(&json, "schema", unsigned, 1);
	JSON_MEMBER(&json, "verdict", string,
		    obstacle	       ? "none"
		    : gate_fails(gate) ? "fail"
				       : "pass");
	JSON_MEMBER(&json, "reason", string, reason);
	add_strings(&json, "not_judged", &gate->blind_spots);
	add_caveats(&json, gate);
	add_findings(&json, "regressions", gate, REGRESSED);
	add_findings(&json, "improvements", gate, IMPROVED);
	add_budgets(&json, gate);
	add_percent(&json, "threshold_percent", gate->options->threshold);
	add_percent(&json, "min_share_percent", gate->options->min_share);
	JSON_MEMBER(&json, "children", bool, gate->has_children);
	JSON_MEMBER(&json, "pairs", unsigned, gate->pair_count);
	add_strings(&json, "base", &gate->runs[BASE]);
	add_strings(&json, "candidate", &gate->runs[CANDIDATE]);
	json_open_list(&json, "events");
	vector_each(event, &gate->events)
		add_event(&json, gate, event);
	json_close_array(&json);
	json_open_list(&json, "warnings");
	vector_each(warning, &diagnostics->warnings)
		json_string(&json, warning->message);
	json_close_array(&json);
	json_warnings(&json, "warning_details", diagnostics);
	json_close_object(&json);
}

#include "ui/html/page.h"

#include <inttypes.h>

#include "ui/html/page_json.h"
#include "ui/html/postings.h"
#include "ui/html/stack_tree.h"
#include "ui/write/routine_fields.h"

static void add_events(struct json *json, const struct subject *subject)
{
	const struct profile *profile = &subject->profile;
	AUTO_FREE uint64_t *partial = xcalloc(profile->events.count, sizeof(*partial));

	vector_each(entry, &subject->selection.entries)
		partial[entry->event] += entry->is_partial ? entry->weight.samples : 0;
	json_open_list(json, "events");
	for (uint32_t i = 0; i < profile->events.count; i++) {
		const struct profile_event *event = &profile->events.items[i];

		json_open_object(json);
		JSON_MEMBER(json, "name", name, event->name);
		JSON_MEMBER(json, "samples", unsigned, subject->selection.shown.items[i].samples);
		JSON_MEMBER(json, "allSamples", unsigned,
			    subject->selection.totals.items[i].samples);
		JSON_MEMBER(json, "allPeriod", unsigned, subject->selection.totals.items[i].period);
		JSON_MEMBER(json, "lost", unsigned, event->lost_samples);
		JSON_MEMBER(json, "partial", unsigned, partial[i]);
		JSON_MEMBER(json, "hasStacks", bool, event->has_stacks);
		json_close_object(json);
	}
	json_close_array(json);
}

static void add_label(struct json *json, const char *key, const struct profile *profile,
		      uint64_t value)
{
	if (value == LABEL_ABSENT)
		return;
	json_string(json, key);
	json_name(json, interner_get(&profile->strings, value));
}

static void add_strands(struct json *json, const struct profile *profile,
			const struct postings *postings)
{
	json_open_list(json, "strands");
	for (uint32_t i = 0; i < interner_count(&postings->strands); i++) {
		const struct strand *strand = interner_get(&postings->strands, i);

		json_open_object(json);
		JSON_MEMBER(json, "tid", signed, (int32_t)strand->tid);
		JSON_MEMBER(json, "comm", name,
			    strand->comm == LABEL_ABSENT
				    ? "[unknown]"
				    : interner_get(&profile->strings, strand->comm));
		JSON_MEMBER(json, "latest", unsigned, postings->latest_ns.items[i]);
		add_label(json, "state", profile, strand->state);
		add_label(json, "cause", profile, strand->cause);
		add_label(json, "waker", profile, strand->waker);
		if (strand->waker_tid != LABEL_ABSENT)
			JSON_MEMBER(json, "wakerTid", signed, (int32_t)strand->waker_tid);
		json_close_object(json);
	}
	json_close_array(json);
}

/** As --time takes it. A number of JavaScript's cannot hold every nanosecond. */
static void add_time(struct json *json, const char *key, uint64_t ns)
{
	AUTO_FREE char *seconds =
		xasprintf("%" PRIu64 ".%09" PRIu64, ns / 1000000000, ns % 1000000000);

	json_string(json, key);
	json_string(json, seconds);
}

static void add_words(struct json *json, const char *key, const struct string_vector *words)
{
	json_open_list(json, key);
	vector_each(word, words)
		if (*word)
			json_name(json, *word);
		else
			json_string(json, NULL);
	json_close_array(json);
}

static void add_command(struct json *json, const struct page_command *command)
{
	json_open_record(json, "command");
	add_words(json, "base", &command->inputs[0]);
	add_words(json, "inputs", &command->inputs[1]);
	add_words(json, "options", &command->options);
	add_words(json, "withheld", &command->withheld);
	JSON_MEMBER(json, "prefersBranches", bool, command->prefers_branches);
	json_close_object(json);
}

static void add_names(struct json *json, const struct subject *subject,
		      const struct stack_tree *tree)
{
	json_open_list(json, "routines");
	vector_each(position, &tree->routines) {
		const struct routine *routine = &subject->routines.all.items[*position];

		json_open_object(json);
		JSON_MEMBER(json, "name", name, routine->name);
		JSON_MEMBER(json, "dso", name, routine->dso);
		JSON_MEMBER(json, "file", name, base_name(routine->file ?: ""));
		JSON_MEMBER(json, "kind", string,
			    routine->is_inlined ? "inlined" : routine_kind_name(routine->kind));
		json_close_object(json);
	}
	json_close_array(json);
	json_open_list(json, "files");
	for (uint32_t i = 0; i < interner_count(&tree->files); i++)
		json_name(json, interner_get(&tree->files, i));
	json_close_array(json);
}

static void add_head(struct text *payload, const struct page *page, const struct stack_tree *tree,
		     const struct postings *postings)
{
	const struct subject *subject = page->subject;
	AUTO(json_fini) struct json json;

	json_init(&json, payload, JSON_COMPACT);
	json_open_object(&json);
	JSON_MEMBER(&json, "title", name, subject->title);
	JSON_MEMBER(&json, "baseTitle", name, subject->base_title ?: "");
	JSON_MEMBER(&json, "codeCount", unsigned, tree->codes.count);
	JSON_MEMBER(&json, "nodeCount", unsigned, tree->code.count + 1);
	JSON_MEMBER(&json, "postingCount", unsigned, postings->all.count);
	JSON_MEMBER(&json, "sliceCount", unsigned, postings->slice_count);
	JSON_MEMBER(&json, "sliceMs", unsigned, postings->slice_ns / SLICE_QUANTUM_NS);
	JSON_MEMBER(&json, "startMs", unsigned, postings->start_ns / SLICE_QUANTUM_NS);
	add_time(&json, "firstTime", postings->first_ns);
	add_time(&json, "lastTime", postings->last_ns);
	if (page->command)
		add_command(&json, page->command);
	if (page->gate)
		verdict_add(&json, page->gate);
	add_events(&json, subject);
	add_strands(&json, &subject->profile, postings);
	add_names(&json, subject, tree);
	listings_add(&json, subject, tree, page->listings);
	diagnostics_sort(subject->diagnostics);
	json_open_list(&json, "warnings");
	vector_each(warning, &subject->diagnostics->warnings)
		json_name(&json, warning->message);
	json_close_array(&json);
	json_close_object(&json);
	json_next_line(&json);
}

static void add_number(struct text *payload, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		text_add_char(payload, (char)(number | 0x80));
	text_add_char(payload, (char)number);
}

static void add_tree(struct text *payload, const struct stack_tree *tree)
{
	vector_each(code, &tree->codes)
		add_number(payload, code->routine);
	vector_each(code, &tree->codes)
		add_number(payload, code->file);
	vector_each(code, &tree->code)
		add_number(payload, *code);
	vector_each(rise, &tree->rise)
		add_number(payload, *rise);
}

static void add_postings(struct text *payload, const struct postings *postings)
{
	uint32_t previous = 0;

	vector_each(posting, &postings->all) {
		add_number(payload, posting->node - previous);
		previous = posting->node;
	}
	vector_each(posting, &postings->all)
		add_number(payload, posting->slice);
	vector_each(posting, &postings->all)
		add_number(payload, posting->event);
	vector_each(posting, &postings->all)
		add_number(payload, posting->strand);
	vector_each(posting, &postings->all)
		add_number(payload, posting->weight.samples);
	vector_each(posting, &postings->all)
		add_number(payload, posting->weight.period);
}

void payload_add(struct text *payload, const struct page *page)
{
	const struct subject *subject = page->subject;
	AUTO(stack_tree_fini) struct stack_tree tree;
	AUTO(postings_fini) struct postings postings;

	stack_tree_init(&tree, subject);
	postings_init(&postings, subject, tree.node_of_entry.items);
	add_head(payload, page, &tree, &postings);
	add_tree(payload, &tree);
	add_postings(payload, &postings);
}

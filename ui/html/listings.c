#include "ui/html/listings.h"

#include <inttypes.h>

#include "ui/html/page_json.h"
#include "ui/write/short_name.h"
#include "util/annotate/annotation.h"

enum {
	// Lines around those that have code, in the function's own file and in others.
	OWN_CONTEXT = 3,
	OTHER_CONTEXT = 1,
	TAB_WIDTH = 4,
	OWN_FACTOR = 16,
	MAX_LINE_BYTES = 400,
	MAX_FUNCTION_BYTES = 256 << 10,
};

/** A step of a chain of inlined calls. Instructions share these, as C++ makes the chains long. */
struct inline_step {
	uint64_t outer;	 // a position among the places, plus 1; or 0
	const char *function;
	const struct annotated_line *line;
};

/** A routine whose code the page lacks. */
struct gap {
	uint32_t routine;
	struct error *reason;
};

DEFINE_VECTOR(gaps, struct gap);

static void add_source_text(struct json *json, const char *line)
{
	AUTO(text_fini) struct text text = { 0 };

	for (; *line && text.count < MAX_LINE_BYTES; line++)
		if (*line == '\t')
			text_printf(&text, "%*s", (int)(TAB_WIDTH - text.count % TAB_WIDTH), "");
		else
			text_add_char(&text, *line);
	text_add(&text, *line ? "…" : "");
	json_name(json, text_string(&text));
}

/** Adds those of the lines around @line that are not before *@next, which it moves past them. */
static void add_excerpt(struct json *json, const struct annotated_line *line, uint64_t context,
			uint64_t *next)
{
	uint64_t number = max_u64(*next, line->line > context ? line->line - context : 0);

	for (*next = line->line + context + 1; number < *next; number++) {
		const char *text = source_file_line(line->source, number);

		if (!text)
			continue;
		json_open_array(json);
		json_unsigned(json, number);
		add_source_text(json, text);
		json_close_array(json);
	}
}

/** Numbers the files' names in @files. */
static void add_files(struct json *json, const struct annotation *annotation, struct u64_map *files)
{
	struct annotated_line *const *lines = annotation->lines.items;

	json_open_list(json, "files");
	for (size_t i = 0; i < annotation->lines.count;) {
		const char *file = lines[i]->file;
		uint64_t context = i ? OTHER_CONTEXT : OWN_CONTEXT, next = 0;

		u64_map_intern(files, &(struct u64_pair){ .key = (uintptr_t)file });
		json_open_object(json);
		JSON_MEMBER(json, "path", name, file);
		json_open_list(json, "texts");
		for (; i < annotation->lines.count && lines[i]->file == file; i++)
			add_excerpt(json, lines[i], context, &next);
		json_close_array(json);
		json_close_object(json);
	}
	json_close_array(json);
}

static void add_places(struct json *json, const struct interner *places, struct u64_map *files)
{
	AUTO(interner_fini) struct interner names = { 0 };
	AUTO(text_fini) struct text scratch = { 0 };

	json_open_list(json, "places");
	for (uint32_t i = 0; i < interner_count(places); i++) {
		const struct inline_step *place = interner_get(places, i);
		struct u64_pair file = { .key = (uintptr_t)place->line->file };

		json_open_array(json);
		json_signed(json, (int64_t)place->outer - 1);
		json_unsigned(json, interner_add_string(&names, place->function ?: ""));
		json_unsigned(json, u64_map_intern(files, &file));
		json_unsigned(json, place->line->line);
		json_close_array(json);
	}
	json_close_array(json);
	json_open_list(json, "names");
	for (uint32_t i = 0; i < interner_count(&names); i++)
		json_name(json, interner_get(&names, i));
	json_close_array(json);
	json_open_list(json, "shortNames");
	for (uint32_t i = 0; i < interner_count(&names); i++)
		json_name(json, short_name(interner_get(&names, i), &scratch));
	json_close_array(json);
}

/** Jumps within a function are many, and its name may be very long, so they go without it. */
static const char *brief_target(const struct annotation *annotation, const char *target)
{
	const char *own = annotation->function->name;

	return starts_with(target, own) && starts_with(target + strlen(own), "+0x")
		       ? target + strlen(own)
		       : target;
}

static void add_instructions(struct json *json, const struct annotation *annotation,
			     struct interner *places)
{
	uint64_t start = annotation->instructions.items->address;

	json_open_list(json, "instructions");
	vector_each(instruction, &annotation->instructions) {
		struct inline_step place = { 0 };

		for (size_t i = 0; i < instruction->place_count; i++) {
			place.function = instruction->places[i].function;
			place.line = instruction->places[i].line;
			place.outer = interner_add(places, &place, sizeof(place)) + 1;
		}
		json_open_array(json);
		json_unsigned(json, instruction->address - start);
		json_name(json, instruction->text);
		json_signed(json, (int64_t)place.outer - 1);
		if (instruction->target_name) {
			json_signed(json, (int64_t)(instruction->target - start));
			json_name(json, brief_target(annotation, instruction->target_name));
		}
		json_close_array(json);
	}
	json_close_array(json);
}

/** Adds a row for each event that @weights has a total of, beginning with the @keys. */
static void add_costs(struct json *json, const struct annotation *annotation,
		      const struct weight *weights, const uint64_t *keys, size_t key_count)
{
	const struct u32_vector *events = &annotation->hot->events;
	const struct weight *totals = annotation_totals(annotation, weights);

	for (size_t i = 0; i < events->count; i++) {
		if (!totals[i].samples)
			continue;
		json_open_array(json);
		json_unsigned(json, events->items[i]);
		json_unsigned(json, weights[i].samples);
		json_unsigned(json, weights[i].period);
		json_unsigned(json, totals[i].samples);
		json_unsigned(json, totals[i].period);
		for (size_t key = 0; key < key_count; key++)
			json_unsigned(json, keys[key]);
		json_close_array(json);
	}
}

static void add_hits(struct json *json, const struct annotation *annotation, struct u64_map *files)
{
	json_open_list(json, "costs");
	add_costs(json, annotation, annotation->weights, NULL, 0);
	json_close_array(json);
	json_open_list(json, "hits");
	for (uint64_t i = 0; i < annotation->instructions.count; i++)
		add_costs(json, annotation, annotation->instructions.items[i].weights, &i, 1);
	json_close_array(json);
	json_open_list(json, "lineHits");
	vector_each(line, &annotation->lines) {
		struct u64_pair file = { .key = (uintptr_t)(*line)->file };
		uint64_t keys[] = { u64_map_intern(files, &file), (*line)->line };

		add_costs(json, annotation, (*line)->weights, keys, ARRAY_LEN(keys));
	}
	json_close_array(json);
}

static void add_listing(struct json *json, uint32_t routine, const struct annotation *annotation,
			const struct diagnostics *notes)
{
	AUTO_FREE char *start = xasprintf("0x%" PRIx64, annotation->instructions.items->address);
	AUTO(interner_fini) struct interner places = { 0 };
	AUTO(u64_map_fini) struct u64_map files = { 0 };

	json_open_object(json);
	JSON_MEMBER(json, "routine", unsigned, routine);
	JSON_MEMBER(json, "start", string, start);
	add_files(json, annotation, &files);
	add_instructions(json, annotation, &places);
	add_places(json, &places, &files);
	add_hits(json, annotation, &files);
	json_open_list(json, "loops");
	vector_each(loop, &annotation->loops) {
		json_open_object(json);
		JSON_MEMBER(json, "head", unsigned, loop->head);
		JSON_MEMBER(json, "tail", unsigned, loop->tail);
		JSON_MEMBER(json, "lane", unsigned, loop->lane);
		json_close_object(json);
	}
	json_close_array(json);
	json_open_list(json, "notes");
	vector_each(note, &notes->warnings)
		json_name(json, note->message);
	json_close_array(json);
	json_close_object(json);
}

static void list_files(const struct annotation *annotation, const struct listing_options *options)
{
	interner_add_string(options->included, annotation->binary);
	vector_each(line, &annotation->lines) {
		const struct source_file *source = (*line)->source;

		if (source->path)
			interner_add_string(options->included, source->path);
		else if (source->refused_path && !source->contradiction)
			interner_add_string(options->left_out, source->refused_path);
	}
}

/** What annotating warns of goes beside the function, as the user did not ask for it by name. */
static struct error *add_function(struct json *json, struct annotator *annotator,
				  const struct hot_function *function, uint32_t routine,
				  const struct listing_options *options)
{
	if (function->function->size > MAX_FUNCTION_BYTES)
		return error_new("it is over %d KiB; 'perfsift annotate' shows it",
				 MAX_FUNCTION_BYTES >> 10);

	struct diagnostics notes;
	struct annotation annotation;

	diagnostics_init(&notes);
	annotator->diagnostics = &notes;

	struct error *error = annotation_init(&annotation, annotator, function);

	if (!error) {
		add_listing(json, routine, &annotation, &notes);
		list_files(&annotation, options);
		annotation_fini(&annotation);
	}
	annotator->diagnostics = NULL;
	diagnostics_fini(&notes);
	return error;
}

static const struct routine *find_routine(const struct subject *subject,
					  const struct function *function)
{
	struct routine wanted = {
		.name = function->name,
		.dso = subject->profile.dsos.items[function->dso.n].name,
	};

	return routine_table_find(&subject->routines.all, &wanted);
}

/** Whatever is on a hot path has a high total, so a function's own samples count for more. */
static int compare_interest(const void *left, const void *right, UNUSED void *context)
{
	const struct hot_function *a = left, *b = right;

	return COMPARE(OWN_FACTOR * b->heat + b->total_heat, OWN_FACTOR * a->heat + a->total_heat)
		       ?: COMPARE(a->function, b->function);
}

static void add_hottest(struct json *json, const struct subject *subject,
			const struct stack_tree *tree, const struct listing_options *options,
			struct gaps *gaps)
{
	const struct routine_table *routines = &subject->routines.all;
	// Each routine's position in the page, plus 1, until it has had its turn.
	AUTO_FREE uint32_t *waiting = xcalloc(routines->count, sizeof(*waiting));
	AUTO(hot_functions_fini) struct hot_functions hot;
	AUTO(annotator_fini)
	struct annotator annotator = {
		.replay = options->replay,
		.images = options->images,
		.hot = &hot,
		.is_intel = options->is_intel,
		.sources = { .prefixes = options->prefixes,
			     .symfs = options->symfs,
			     .is_passed_on = true },
	};

	hot_functions_rank(&hot, &subject->profile, &subject->selection);
	vector_sort(&hot.all, compare_interest, NULL);
	for (uint32_t i = 0; i < tree->routines.count; i++)
		waiting[tree->routines.items[i]] = i + 1;
	for (size_t i = 0, count = 0, ready = 0; i < hot.all.count && count < options->limit; i++) {
		// Some will have no code, so take more than are wanted, and more again each time.
		if (i == ready) {
			ready += min_u64(hot.all.count - i,
					 2 * min_u64(options->limit, hot.all.count) + i);
			hot_functions_add_hits(&hot, i, ready - i);
		}

		const struct routine *routine = find_routine(subject, hot.all.items[i].function);

		if (!routine || !waiting[routine - routines->items])
			continue;

		uint32_t position = waiting[routine - routines->items] - 1;
		struct error *error =
			add_function(json, &annotator, &hot.all.items[i], position, options);

		waiting[routine - routines->items] = 0;
		if (error)
			vector_push(gaps, (struct gap){ position, error });
		else
			count++;
	}
	for (uint32_t i = 0; i < interner_count(&annotator.left_out); i++)
		interner_add_string(options->left_out, interner_get(&annotator.left_out, i));
}

static void find_unnamed(const struct subject *subject, const struct stack_tree *tree,
			 struct gaps *gaps)
{
	for (uint32_t i = 0; i < tree->routines.count; i++) {
		const struct routine *routine =
			&subject->routines.all.items[tree->routines.items[i]];

		if (routine->is_named || routine->is_inlined)
			continue;

		struct error *reason = error_new(
			"no symbol covers it, as in a binary that is stripped or missing; see 'perfsift info'");

		vector_push(gaps, (struct gap){ i, reason });
	}
}

void listings_add(struct json *json, const struct subject *subject, const struct stack_tree *tree,
		  const struct listing_options *options)
{
	AUTO_VECTOR struct gaps gaps = { 0 };

	JSON_MEMBER(json, "absence", string, options->absence ?: "");
	json_open_list(json, "listings");
	if (!options->absence) {
		add_hottest(json, subject, tree, options, &gaps);
		find_unnamed(subject, tree, &gaps);
	}
	json_close_array(json);
	json_open_list(json, "gaps");
	vector_each(gap, &gaps) {
		json_open_array(json);
		json_unsigned(json, gap->routine);
		json_name(json, gap->reason->message);
		json_close_array(json);
		error_free(gap->reason);
	}
	json_close_array(json);
}

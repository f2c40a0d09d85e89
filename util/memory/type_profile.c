#include "util/memory/type_profile.h"

enum {
	OFFSET_BITS = 48,   // in a key of the offsets; the rest is how much further it may be
	MAX_ROWS = 1 << 16  // of one type; unions of unions could have more than memory holds
};

static bool is_in_functions(const struct profile *profile, const struct entry *entry,
			    const struct string_vector *names)
{
	const struct function *function =
		frame_function(profile, profile_frame(profile, entry->leaf));

	vector_each(name, names)
		if (function && (glob_matches(*name, function->name) ||
				 glob_matches(*name, profile_bare_name(profile, function->name))))
			return true;
	return !names->count;
}

/** The keyword may be left out. */
static bool is_named(const struct data_type *type, const char *name)
{
	bool has_keyword = starts_with(type->name, "struct ") ||
			   starts_with(type->name, "union ") || starts_with(type->name, "enum ");

	return !*name || !strcmp(name, type->name) ||
	       (has_keyword && !strcmp(name, strchr(type->name, ' ') + 1));
}

static void add_sample(struct type_profile *types, struct u64_map *positions, size_t column,
		       const struct entry *entry, struct spot spot)
{
	const struct profile *profile = types->profile;
	size_t columns = types->events.count;
	// Each binary has its own copy of a name.
	uint64_t *position = u64_map_at(
		positions, hash_pair(hash_pair((uintptr_t)spot.type->name, spot.type->size),
				     spot.type->member_count));

	if (!*position) {
		vector_push(
			&types->types,
			(struct hot_type){
				spot.type,
				.dso = frame_dso(profile, profile_frame(profile, entry->leaf)) });
		vector_resize(&vector_last(&types->types).samples, columns);
		*position = types->types.count;
	}

	struct hot_type *type = &types->types.items[*position - 1];
	uint64_t *first =
		u64_map_at(&type->offsets, spot.offset | (uint64_t)spot.or_further << OFFSET_BITS);

	if (!*first) {
		*first = type->samples.count;
		vector_resize(&type->samples, *first + columns);
	}
	weight_add(&type->samples.items[column], entry->weight);
	weight_add(&type->samples.items[*first + column], entry->weight);
}

static void add_rows(struct hot_type *hot, const struct data_type *type, struct type_row row)
{
	row.has_members = type->member_count;
	vector_push(&hot->rows, row);
	for (size_t i = 0; i < type->member_count && hot->rows.count < MAX_ROWS; i++) {
		const struct member *member = &type->members[i];

		add_rows(hot, member->type,
			 (struct type_row){ member->type_name, member->name,
					    row.offset + member->offset, member->size,
					    .depth = row.depth + 1 });
	}
}

static int compare_types(const void *left, const void *right, void *context)
{
	const struct type_profile *types = context;
	const struct hot_type *a = left, *b = right;

	for (size_t i = 0; i < types->events.count; i++)
		if (a->samples.items[i].period != b->samples.items[i].period)
			return COMPARE(b->samples.items[i].period, a->samples.items[i].period);
	return strcmp(a->type->name, b->type->name) ?: COMPARE(a->dso, b->dso) ?: COMPARE(a->type->size, b->type->size);
}

static void hot_type_fini(struct hot_type *type)
{
	u64_map_fini(&type->offsets);
	vector_fini(&type->samples);
	vector_fini(&type->rows);
}

static bool reaches(const struct type_profile *types, const struct hot_type *type, double percent)
{
	for (size_t i = 0; i < types->events.count; i++)
		if (100 * (double)type->samples.items[i].period >=
		    percent * (double)types->totals.items[i].period)
			return true;
	return false;
}

static void keep_hottest(struct type_profile *types, const struct type_choice *choice)
{
	size_t kept = 0;

	vector_sort(&types->types, compare_types, types);
	vector_each(hot, &types->types) {
		if (kept == choice->limit || !reaches(types, hot, choice->percent_limit)) {
			hot_type_fini(hot);
			continue;
		}
		add_rows(hot, hot->type,
			 (struct type_row){ hot->type->name, .size = hot->type->size });
		types->types.items[kept++] = *hot;
	}
	types->types.count = kept;
}

struct error *type_profile_init(struct type_profile *types, const struct answer *answer,
				const struct type_choice *choice)
{
	const struct selection *selection = &answer->subject.selection;
	AUTO_FREE size_t *columns = xcalloc(selection->shown.count + 1, sizeof(*columns));
	AUTO(u64_map_fini) struct u64_map positions = { 0 };
	uint64_t samples = 0;

	*types = (struct type_profile){ .profile = answer->profile };

	struct error *error = typing_init(&types->typing, &answer->replay, answer->profile,
					  selection->entries.items, selection->entries.count);

	if (error)
		return error;
	for (uint32_t event = 0; event < selection->shown.count; event++) {
		columns[event] = types->events.count;
		if (selection->shown.items[event].samples) {
			vector_push(&types->events, event);
			vector_push(&types->totals, selection->totals.items[event]);
		}
	}
	vector_each(entry, &selection->entries) {
		const struct data_access *access = typing_of(&types->typing, entry);

		if (!entry->weight.samples ||
		    !is_in_functions(types->profile, entry, choice->functions))
			continue;
		samples += entry->weight.samples;
		types->outcomes[access->outcome] += entry->weight.samples;
		if (access->outcome == DATA_TYPED && is_named(access->spot.type, choice->name))
			add_sample(types, &positions, columns[entry->event], entry, access->spot);
	}
	if (!samples && choice->functions->count)
		return error_new("no sample is in the function '%s'", choice->functions->items[0]);
	typing_warn_of(types->outcomes, answer->replay.diagnostics);
	if (!types->types.count && *choice->name)
		return error_new(
			"no sample touched the type '%s'; 'perfsift report -s type' lists those that any did",
			choice->name);
	keep_hottest(types, choice);
	return NULL;
}

void type_profile_fini(struct type_profile *types)
{
	vector_each(type, &types->types)
		hot_type_fini(type);
	vector_fini(&types->types);
	vector_fini(&types->events);
	vector_fini(&types->totals);
	typing_fini(&types->typing);
}

static bool row_has(const struct hot_type *type, const struct type_row *row, uint64_t offset)
{
	// An array without a bound lies past the end of its type, as far as samples go.
	return !row->depth ||
	       (offset >= row->offset &&
		(row->size ? offset - row->offset < row->size : row == &vector_last(&type->rows)));
}

struct weight hot_type_weight(const struct hot_type *type, const struct type_row *row,
			      size_t column)
{
	struct weight sum = { 0 };

	vector_each(place, &type->offsets) {
		uint64_t offset = bits_at(place->key, 0, OFFSET_BITS);

		if (row_has(type, row, offset) ||
		    row_has(type, row, offset + (place->key >> OFFSET_BITS)))
			weight_add(&sum, type->samples.items[place->value + column]);
	}
	return sum;
}

static void annotate(struct typing *typing, struct annotation *annotation)
{
	AUTO(text_fini) struct text text = { 0 };

	vector_each(instruction, &annotation->instructions) {
		uint64_t within = instruction->address - annotation->instructions.items[0].address;
		struct data_access access = typing_of_instruction(
			typing, annotation->function, annotation->function->start + within);

		if (access.outcome == DATA_NONE || access.outcome >= DATA_FIRST_UNKNOWN)
			continue;
		text.count = 0;
		text_printf(&text, "%s  # data-type: ", instruction->text);
		if (access.outcome == DATA_TYPED && access.spot.type->kind == TYPE_RECORD)
			data_access_add_offset(&access, &text);
		else
			text_add(&text, data_access_type_name(&access));
		instruction->text = arena_string(&annotation->arena, text.items, text.count);
	}
}

struct error *type_profile_annotate(const struct answer *answer, struct annotation *annotations,
				    size_t count)
{
	AUTO(typing_fini) struct typing typing;
	struct error *error = typing_init(&typing, &answer->replay, answer->profile, NULL, 0);

	for (size_t i = 0; !error && i < count; i++)
		annotate(&typing, &annotations[i]);
	return error;
}

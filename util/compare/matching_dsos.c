/** Matches programs and libraries: by name less version, then by build id, then by content. */
#include "util/compare/matching_names.h"
#include "util/compare/matching_plan.h"

enum {
	COMM_LENGTH = 15,  // to which the kernel cuts the name of a program
	MAX_HOLDERS = 8,   // a function's name is compared among this many DSOs, to bound the work
};

#define JIT_NAME "[JIT]"

/** The DSOs, as positions among the aliases of names, that have a function of some name. */
struct holders {
	uint32_t count, dsos[MAX_HOLDERS];
};

struct evidence {
	struct interner functions;  // (name, is in a library)
	VECTOR(struct holders) holders;
	struct u64_map sizes;	// how many functions a DSO has
	struct u64_map shared;	// how many two have in common, by both positions
};

static bool is_named_by_pid(const struct profile_dso *dso)
{
	return dso->kind == DSO_JIT || dso->kind == DSO_JITDUMP ||
	       (starts_with(dso->name, "jitted-") && ends_with(dso->name, ".so")) ||
	       (starts_with(dso->name, "perf-") && ends_with(dso->name, ".map"));
}

static void merge_jit_dsos(struct matching_plan *plan)
{
	struct profile *profile = plan->profile;
	AUTO(aliases_fini) struct aliases names = { 0 };
	bool differ = false;

	for (size_t i = 0; i < profile->dsos.count; i++)
		if (is_named_by_pid(&profile->dsos.items[i]))
			aliases_add(&names, profile->dsos.items[i].name, plan->dso_sides[i]);
	vector_each(name, &names)
		differ |= name->sides && name->sides != plan->all_sides;
	vector_each(dso, &profile->dsos) {
		if (differ && is_named_by_pid(dso)) {
			dso->name = dso->path = profile_string(profile, JIT_NAME);
			dso->kind = DSO_JIT;
		}
	}
}

static void join_versions(struct matching_plan *plan, struct aliases *names)
{
	AUTO_VECTOR struct string_vector keys = { 0 };

	vector_each(alias, names) {
		AUTO(text_fini) struct text plain = { 0 };

		add_plain_dso_name(&plain, alias->name);
		vector_push(&keys, profile_string(plan->profile, text_string(&plain)));
	}
	aliases_join_by_key(names, keys.items, plan->all_sides);
}

static void join_copies(const struct profile *profile, struct aliases *names)
{
	AUTO(interner_fini) struct interner builds = { 0 };
	AUTO_FREE const char **firsts = xcalloc(profile->dsos.count, sizeof(*firsts));

	vector_each(dso, &profile->dsos) {
		if (!dso->build_id.size)
			continue;

		uint32_t build = interner_add(&builds, dso->build_id.bytes, dso->build_id.size);

		firsts[build] = firsts[build] ?: dso->name;
		aliases_join(names, firsts[build], dso->name);
	}
}

/** Whether any program might have a function of this name, which is then no evidence. */
static bool is_commonplace(const char *name)
{
	static const char *const names[] = { "main",  "_start",	     "_init",
					     "_fini", "frame_dummy", "__libc_csu_init" };

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return ends_with(name, "@plt");
}

static void add_evidence(struct evidence *evidence, const char *name, uint32_t dso, bool is_library)
{
	uint32_t function = tuple_number(&evidence->functions, (uintptr_t)name, is_library, 0);

	vector_resize(&evidence->holders, interner_count(&evidence->functions));

	struct holders *holders = &evidence->holders.items[function];

	for (uint32_t i = 0; i < holders->count; i++)
		if (holders->dsos[i] == dso)
			return;
	if (holders->count == MAX_HOLDERS)
		return;
	for (uint32_t i = 0; i < holders->count; i++)
		++*u64_map_at(&evidence->shared, min_u64(dso, holders->dsos[i]) << 32 |
							 max_u64(dso, holders->dsos[i]));
	++*u64_map_at(&evidence->sizes, dso);
	holders->dsos[holders->count++] = dso;
}

static void gather_evidence(struct matching_plan *plan, const struct aliases *names,
			    const struct frame *frame, struct evidence *evidence)
{
	struct profile *profile = plan->profile;
	const struct profile_dso *dso = frame_dso(profile, frame);
	const struct alias *alias = aliases_newest(names, dso->name);

	if (!frame->dso.n || dso->kind != DSO_FILE || alias->sides == plan->all_sides ||
	    !frame_is_named(profile, frame))
		return;
	for (size_t level = 0; level < max_u64(frame->line_count, 1); level++) {
		const char *name = frame_name_at(profile, frame, level);
		const char *file =
			frame->line_count ? frame_line(profile, frame, level)->file : NULL;

		name = name ? matching_plain_name(plan, name) : NULL;
		// A program may be all main(), which is then known by the file that it is in.
		if (name && file && !strcmp(name, "main"))
			name = profile_string(profile, base_name(file));
		if (name && !is_commonplace(name))
			add_evidence(evidence, name, alias - names->items,
				     library_suffix(dso->name) != NULL);
	}
}

static int compare_shared(const void *left, const void *right, UNUSED void *context)
{
	const struct u64_pair *a = left, *b = right;

	return COMPARE(b->value, a->value) ?: COMPARE(a->key, b->key);
}

/** Joins two DSOs if at least half of the smaller one's functions are the other's too. */
static void join_by_content(struct matching_plan *plan, struct aliases *names)
{
	const struct profile *profile = plan->profile;
	struct evidence evidence = { 0 };

	for (size_t id = 1; id < profile->frames.count; id++)
		if (profile->frames.items[id].function.n && plan->frames[id].sides)
			gather_evidence(plan, names, &profile->frames.items[id], &evidence);
	vector_sort(&evidence.shared, compare_shared, NULL);
	vector_each(pair, &evidence.shared) {
		uint32_t a = pair->key >> 32, b = (uint32_t)pair->key;

		if (2 * pair->value >=
		    min_u64(u64_map_get(&evidence.sizes, a, 0), u64_map_get(&evidence.sizes, b, 0)))
			aliases_join(names, names->items[a].name, names->items[b].name);
	}
	interner_fini(&evidence.functions);
	vector_fini(&evidence.holders);
	u64_map_fini(&evidence.sizes);
	u64_map_fini(&evidence.shared);
}

bool is_comm_label(const struct label *label)
{
	return label->type == LABEL_STRING &&
	       (!strcmp(label->name, "comm") || !strcmp(label->name, "thread_name") ||
		!strcmp(label->name, "process_name"));
}

static const char *comm_of(struct profile *profile, const char *program)
{
	AUTO_FREE char *comm = xstrndup(program, COMM_LENGTH);

	return profile_string(profile, comm);
}

static void match_comms(struct matching_plan *plan, const struct aliases *names)
{
	struct profile *profile = plan->profile;

	vector_each(label, &profile->labels) {
		if (!is_comm_label(label))
			continue;
		for (uint32_t set = 0; set < interner_count(&profile->label_sets); set++) {
			uint64_t comm = profile_label(profile, (labels_id){ set },
						      label - profile->labels.items);

			if (comm != LABEL_ABSENT)
				aliases_add(&plan->comms, interner_get(&profile->strings, comm),
					    plan->label_sides[set]);
		}
	}
	vector_each(alias, names)
		if (alias->same_as)
			aliases_join(&plan->comms, comm_of(profile, alias->name),
				     comm_of(profile, aliases_resolve(names, alias->name)));
}

static void match_paths(struct matching_plan *plan)
{
	struct profile *profile = plan->profile;
	AUTO(aliases_fini) struct aliases paths = { 0 };
	AUTO_VECTOR struct string_vector keys = { 0 };

	for (size_t i = 0; i < profile->dsos.count; i++) {
		const struct profile_dso *dso = &profile->dsos.items[i];

		if (aliases_add(&paths, dso->path, plan->dso_sides[i]) == keys.count)
			vector_push(&keys, dso->name);
	}
	aliases_join_by_key(&paths, keys.items, plan->all_sides);
	vector_each(dso, &profile->dsos)
		dso->path = aliases_resolve(&paths, dso->path);
}

void match_dsos(struct matching_plan *plan)
{
	struct profile *profile = plan->profile;
	AUTO(aliases_fini) struct aliases names = { 0 };

	merge_jit_dsos(plan);
	for (size_t i = 0; i < profile->dsos.count; i++)
		aliases_add(&names, profile->dsos.items[i].name, plan->dso_sides[i]);
	join_versions(plan, &names);
	join_copies(profile, &names);
	join_by_content(plan, &names);
	match_comms(plan, &names);
	vector_each(dso, &profile->dsos)
		dso->name = aliases_resolve(&names, dso->name);
	match_paths(plan);
}

/**
 * Matches source files across build directories. A function that lies in files of one base name on
 * two sides shows that they are one file, and how one directory maps to the other.
 */
#include "util/base/text.h"
#include "util/compare/matching_plan.h"

enum {
	MAX_BUILD_DIRECTORY_DEPTH = 32
};

struct file_matcher {
	struct matching_plan *plan;
	struct interner places;		   // (DSO, function, base name)
	struct string_vector first_files;  // of each place
	struct interner directories;
	struct string_vector counterparts;  // of each directory, on another side
};

/** Adds the first @length bytes of @from as a directory that is @to's first @to_length. */
static void add_directory(struct file_matcher *matcher, const char *from, size_t length,
			  const char *to, size_t to_length)
{
	AUTO_FREE char *counterpart = xstrndup(to, to_length);

	if (interner_add(&matcher->directories, from, length) == matcher->counterparts.count)
		vector_push(&matcher->counterparts,
			    profile_string(matcher->plan->profile, counterpart));
}

static bool starts_component(const char *path, size_t at)
{
	return !at || path[at - 1] == '/';
}

static void learn_directories(struct file_matcher *matcher, const char *a, const char *b)
{
	size_t a_length = strlen(a), b_length = strlen(b), shared = 0;

	for (size_t n = 1; n <= min_u64(a_length, b_length) && a[a_length - n] == b[b_length - n];
	     n++)
		if (starts_component(a, a_length - n) && starts_component(b, b_length - n))
			shared = n;
	add_directory(matcher, a, a_length - shared, b, b_length - shared);
	add_directory(matcher, b, b_length - shared, a, a_length - shared);
}

static void match_by_function(struct file_matcher *matcher, const struct frame *frame)
{
	struct matching_plan *plan = matcher->plan;
	struct profile *profile = plan->profile;

	for (size_t level = 0; level < frame->line_count; level++) {
		const char *file = frame_line(profile, frame, level)->file;
		const char *name = frame_name_at(profile, frame, level);

		if (!file || !name || aliases_newest(&plan->files, file)->sides == plan->all_sides)
			continue;

		uint32_t place =
			tuple_number(&matcher->places, (uintptr_t)frame_dso(profile, frame)->name,
				     (uintptr_t)matching_plain_name(plan, name),
				     (uintptr_t)profile_string(profile, base_name(file)));

		if (place == matcher->first_files.count)
			vector_push(&matcher->first_files, file);
		else if (aliases_join(&plan->files, file, matcher->first_files.items[place]))
			learn_directories(matcher, file, matcher->first_files.items[place]);
	}
}

/** For files in which no one function was sampled on both sides. */
static void match_by_directory(struct file_matcher *matcher, const char *file)
{
	struct matching_plan *plan = matcher->plan;
	const char *rest = file;

	for (int depth = 0; rest && depth < MAX_BUILD_DIRECTORY_DEPTH; depth++) {
		uint32_t directory = interner_add(&matcher->directories, file, rest - file);

		vector_resize(&matcher->counterparts, interner_count(&matcher->directories));
		if (matcher->counterparts.items[directory]) {
			AUTO_FREE char *moved =
				xasprintf("%s%s", matcher->counterparts.items[directory], rest);

			aliases_join(&plan->files, file, profile_string(plan->profile, moved));
		}
		rest = strchr(rest, '/');
		rest = rest ? rest + 1 : NULL;
	}
}

void match_source_files(struct matching_plan *plan)
{
	const struct profile *profile = plan->profile;
	struct file_matcher matcher = { .plan = plan };

	for (size_t id = 1; id < profile->frames.count; id++) {
		const struct frame *frame = &profile->frames.items[id];

		for (size_t level = 0; level < frame->line_count; level++)
			if (frame_line(profile, frame, level)->file)
				aliases_add(&plan->files, frame_line(profile, frame, level)->file,
					    plan->frames[id].sides);
	}
	for (size_t id = 1; id < profile->frames.count; id++)
		if (profile->frames.items[id].function.n && plan->frames[id].sides)
			match_by_function(&matcher, &profile->frames.items[id]);
	vector_each(file, &plan->files)
		if (!file->same_as && file->sides != plan->all_sides)
			match_by_directory(&matcher, file->name);
	interner_fini(&matcher.places);
	vector_fini(&matcher.first_files);
	interner_fini(&matcher.directories);
	vector_fini(&matcher.counterparts);
}

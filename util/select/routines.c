#include "util/select/routines.h"

#include "util/base/text.h"

static enum routine_kind kind_of(const struct frame *frame, const struct profile_dso *dso)
{
	if (frame->cpumode == PERF_RECORD_MISC_KERNEL ||
	    frame->cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		return ROUTINE_KERNEL;
	return dso_is_jitted(dso) ? ROUTINE_JIT : ROUTINE_USER;
}

static const char *unnamed_code(struct routines *routines, const struct profile_dso *dso)
{
	AUTO_FREE char *name =
		*dso->name == '[' ? xstrdup(dso->name) : xasprintf("[%s]", dso->name);

	return interner_keep(&routines->names, name);
}

void routines_init(struct routines *routines, const struct profile *profile,
		   struct site_options options)
{
	*routines = (struct routines){ 0 };
	sites_init(&routines->sites, profile, options);
	vector_each(site, &routines->sites.all) {
		const struct frame *frame = profile_frame(profile, site->frame);
		const struct profile_dso *dso = frame_dso(profile, frame);
		const struct function *function = frame_function(profile, frame);
		const char *inlined = site_inlined_name(profile, *site);
		const struct source_line *line = site_line(
			profile,
			inlined ? *site : (struct site){ site->frame, frame->line_count - 1 });
		struct routine routine = {
			.name = inlined
					?: function ? function->name
						    : unnamed_code(routines, dso),
			.dso = dso->name,
			.is_inlined = inlined,
			.is_named = function,
			.kind = kind_of(frame, dso),
			.file = line && function ? line->file : NULL,
			.example = *site,
		};

		vector_push(&routines->of_site, routine_table_intern(&routines->all, &routine));
	}
}

void routines_fini(struct routines *routines)
{
	sites_fini(&routines->sites);
	routine_table_fini(&routines->all);
	vector_fini(&routines->of_site);
	interner_fini(&routines->names);
}

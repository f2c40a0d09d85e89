#include "util/latency/pairing_sources.h"

#include "util/latency/syscall_names.h"

static struct pairing_source *raw_syscall_event(struct pairing_sources *sources, const char *name)
{
	vector_each(source, &sources->events) {
		const struct trace_field *id = pairing_source_field(source, "id");

		if (!strcmp(source->name, name) && id && id->kind == TRACE_INTEGER)
			return source;
	}
	return NULL;
}

static void find_named_syscalls(struct pairing_sources *sources)
{
	static const char *const prefixes[] = {
		[CALL_ENTRY] = "syscalls:sys_enter_", [CALL_EXIT] = "syscalls:sys_exit_"
	};

	vector_each(source, &sources->events)
		for (enum pairing_role role = CALL_ENTRY; role <= CALL_EXIT; role++)
			if (starts_with(source->name, prefixes[role])) {
				source->role = role;
				source->callee = pairing_sources_syscall(
					sources, source->name + strlen(prefixes[role]));
			}
}

/** Both families of events see the same calls, so only one is used. Returns whether either is. */
static bool find_syscalls(struct pairing_sources *sources)
{
	struct pairing_source *raw[] = {
		[CALL_ENTRY] = raw_syscall_event(sources, "raw_syscalls:sys_enter"),
		[CALL_EXIT] = raw_syscall_event(sources, "raw_syscalls:sys_exit"),
	};
	bool has_both = raw[CALL_ENTRY] && raw[CALL_EXIT];

	if (!has_both)
		find_named_syscalls(sources);
	if (sources->pairing->callees.count)
		return true;
	for (enum pairing_role role = CALL_ENTRY; role <= CALL_EXIT; role++)
		if (raw[role]) {
			raw[role]->role = role;
			raw[role]->number = pairing_source_field(raw[role], "id");
			raw[role]->has_partner = has_both;
		}
	return raw[CALL_ENTRY] || raw[CALL_EXIT];
}

static bool cut_suffix(char *name, const char *suffix)
{
	if (!ends_with(name, suffix))
		return false;
	name[strlen(name) - strlen(suffix)] = '\0';
	return true;
}

/** Cuts the _1 by which perf tells apart the probes that it would give one name. */
static bool cut_serial(char *name)
{
	char *last = strrchr(name, '_');

	if (!last || !last[1] || last[1 + strspn(last + 1, "0123456789")])
		return false;
	*last = '\0';
	return true;
}

/** The function of a return probe, with its system; or NULL for any other event. */
static char *returning_function(const struct pairing_source *source)
{
	char *name = xstrdup(source->name);

	if (cut_suffix(name, "__return") || (cut_serial(name) && cut_suffix(name, "__return")))
		return name;
	free(name);
	// A function may itself be called f_ret, so other spellings need the format's word for it.
	if (!pairing_source_field(source, "__probe_func"))
		return NULL;
	name = xstrdup(source->name);
	if (!cut_suffix(name, "_return") && !cut_suffix(name, "_ret"))
		cut_serial(name);
	return name;
}

static bool is_probe(const struct pairing_source *source)
{
	return pairing_source_field(source, "__probe_ip") || starts_with(source->name, "probe:") ||
	       starts_with(source->name, "probe_");
}

/** A probe goes by its function alone, unless another callee could have that name. */
static void shorten_probe_names(struct pairing *pairing, bool has_syscalls)
{
	AUTO(u64_map_fini) struct u64_map uses = { 0 };

	vector_each(callee, &pairing->callees)
		++*u64_map_at(&uses, hash_string(without_system(callee->name)));
	vector_each(callee, &pairing->callees) {
		const char *name = without_system(callee->name);

		if (*u64_map_at(&uses, hash_string(name)) == 1 &&
		    !(has_syscalls && syscall_name_exists(name)))
			callee->name = name;
	}
}

static void find_probes(struct pairing_sources *sources)
{
	AUTO(interner_fini) struct interner returning = { 0 }, returning_twice = { 0 };

	vector_each(source, &sources->events) {
		AUTO_FREE char *function = source->role ? NULL : returning_function(source);

		if (!function)
			continue;
		interner_add_string(interner_has_string(&returning, function) ? &returning_twice
									      : &returning,
				    function);
		source->role = CALL_EXIT;
		source->callee = pairing_sources_callee(sources, function, false);
	}
	vector_each(source, &sources->events) {
		bool returns = interner_has_string(&returning, source->name);

		if (source->role || !(returns || is_probe(source)))
			continue;

		// Without a second return probe, f_1 is an inlined copy, whose end nothing marks.
		AUTO_FREE char *stem = xstrdup(source->name);
		bool is_copy =
			!returns && cut_serial(stem) && interner_has_string(&returning_twice, stem);
		const char *function = is_copy ? stem : source->name;

		source->role = CALL_ENTRY;
		source->callee = pairing_sources_callee(sources, function, false);
	}
}

struct error *pairing_sources_discover(struct pairing_sources *sources, const char *path)
{
	bool has_syscalls = find_syscalls(sources);

	find_probes(sources);
	shorten_probe_names(sources->pairing, has_syscalls);
	if (has_syscalls || sources->pairing->callees.count)
		return NULL;
	return error_new(
		"%s has no system calls or probes to pair; record with 'perf record -e raw_syscalls:sys_enter,raw_syscalls:sys_exit', or name two events with --start and --end",
		path);
}

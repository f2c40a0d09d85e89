#include "util/bench/bench.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/bench/thread_times.h"
#include "util/pprof/pprof_write.h"
#include "util/profile/merge.h"
#include "util/query/source.h"
#include "util/select/filter.h"
#include "util/symbols/symbol_cache.h"

// Threads that could run, on average, from which a command is given all CPUs.
#define LEAST_PARALLELISM 1.1

enum {
	MOST_UNREAD = 32,
	MOST_SPOILT = 3,  // and one more for every four good pairs
	MOST_STACK_PAIRS = 6,
	NS_PER_MS = 1000000,
};

enum purpose {
	TO_WARM_UP,
	TO_JUDGE,
	TO_UNWIND,
};

#define NOT_JUDGED SIZE_MAX  // as the number of a pair

static int64_t cpu_used_ns(void)
{
	int64_t sum = 0;

	for (int children = 0; children < 2; children++) {
		struct rusage usage;

		getrusage(children ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
		sum += (int64_t)(timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime));
	}
	return sum;
}

static uint64_t spent_ns(const struct bench *bench)
{
	return cpu_used_ns() - bench->uncounted_ns;
}

/** A run counts for as long as it was on any CPU, or waited for something else. */
static void charge(struct bench *bench, const struct pair *pair)
{
	const struct pair_run *runs = pair->runs;

	for (int side = BASE; side <= CANDIDATE; side++)
		bench->uncounted_ns += (int64_t)(runs[side].end.cpu_ns - runs[side].running_ns -
						 runs[side].waiting_ns);
	if (pair->schedule == SCHEDULE_TOGETHER)
		bench->uncounted_ns += (int64_t)min_u64(runs[0].waiting_ns, runs[1].waiting_ns);
}

static struct error *open_recording(const struct bench *bench, const struct pair *pair,
				    struct symbol_cache *symbols, bool wants_symbols,
				    struct arena *arena, struct source **source)
{
	const struct symbol_options *files = &bench->options->files;
	struct source_options how = { .replay = { symbols, files->jobs,
						  .wants_symbols = wants_symbols,
						  .raw_stacks = bench->options->raw_stacks } };

	*source = source_new(
		(struct input){ .path = arena_printf(arena, "/proc/self/fd/%d", pair->data) },
		NULL);
	return error_wrap(source_open(*source, &how), "cannot read what perf recorded");
}

static struct error *measure(struct bench *bench, struct pair *pair)
{
	AUTO(arena_fini) struct arena arena = { 0 };
	struct symbol_cache *symbols = symbol_cache_new(&bench->options->files);
	struct source *source;
	struct error *error = open_recording(bench, pair, symbols, false, &arena, &source)
				      ?: thread_times_read(pair, &source->replay, &bench->shuffler);

	source_free(source);
	symbol_cache_free(symbols);
	charge(bench, pair);
	// perf falls back to user code by itself only with some options.
	bench->runner.recorder.is_user_only |= !error && !pair->has_kernel;
	return error;
}

static size_t variant_count(const struct bench_options *options)
{
	return max_u64(options->commands[BASE].count, options->commands[CANDIDATE].count);
}

static struct error *play(struct bench *bench, enum purpose purpose, struct pair *pair)
{
	const struct bench_options *options = bench->options;
	const char *commands[2] = { 0 };
	size_t variants[2] = { 0 };
	char *lines[2];

	// Each side starts once in every two pairs, in an order that no rotation falls in with.
	*pair = (struct pair){ purpose == TO_JUDGE ? bench->pair_count : NOT_JUDGED,
			       purpose == TO_WARM_UP ? SCHEDULE_SERIAL : bench->schedule,
			       purpose == TO_WARM_UP  ? ONLY_SWITCHES
			       : purpose == TO_UNWIND ? STACKS_DWARF
						      : options->stacks,
			       .first = __builtin_parityl(bench->played++), .data = -1 };
	for (int side = BASE; side <= CANDIDATE && options->commands[side].count; side++) {
		variants[side] =
			bench->pair_count % variant_count(options) % options->commands[side].count;
		commands[side] = options->commands[side].items[variants[side]];
		pair->runs[side] = (struct pair_run){ commands[side], .variant = variants[side] };
	}
	diagnostics_begin_stage(bench->diagnostics,
				purpose == TO_WARM_UP ? "warming up"
				: purpose == TO_JUDGE ? "recording runs"
						      : "recording the stacks of what grew",
				purpose == TO_JUDGE ? options->time_limit_ns / NS_PER_MS : 0);
	diagnostics_advance(bench->diagnostics, spent_ns(bench) / NS_PER_MS);
	layout_move_files(&bench->shuffler, variants, bench->diagnostics);
	layout_pad_paths(commands, lines);

	struct error *error = pair_run(pair, &bench->runner, lines) ?: measure(bench, pair);

	free(lines[BASE]);
	free(lines[CANDIDATE]);
	return error;
}

static struct run_facts facts_of(const struct bench *bench, const struct pair *pair, int side)
{
	const struct pair_run *run = &pair->runs[side];
	bool is_judged = pair->number != NOT_JUDGED;
	bool has_path = bench->is_parallel && pair->schedule != SCHEDULE_TOGETHER;

	return (struct run_facts){ .values = {
					   [RUN_PAIR] = is_judged ? bench->identity + pair->number
								  : LABEL_ABSENT,
					   [RUN_VARIANT] =
						   pair->number % variant_count(bench->options),
					   [RUN_CPU] = run->end.cpu_ns,
					   [RUN_WAITING] = run->waiting_ns,
					   [RUN_KERNEL] = pair->has_kernel ? LABEL_ABSENT
									   : run->end.kernel_ns,
					   [RUN_CRITICAL_PATH] =
						   has_path ? run->critical_path_ns : LABEL_ABSENT,
				   } };
}

/** The labels of a sample, with those of its side's run in place of its process. */
static labels_id relabel(const struct bench *bench, const struct pair *pair, int side,
			 struct profile *profile, labels_id old)
{
	struct run_facts facts = facts_of(bench, pair, side);
	ptrdiff_t run = profile_find_label(profile, "run");
	AUTO_FREE uint64_t *values = xcalloc(profile->labels.count, sizeof(*values));
	AUTO_FREE char *name =
		xasprintf("%016" PRIx64,
			  hash_pair(hash_string(interner_get(&profile->strings,
							     profile_label(profile, old, run))),
				    side));

	for (size_t i = 0; i < profile->labels.count; i++)
		values[i] = profile_label(profile, old, (ptrdiff_t)i);
	values[run] = interner_add_string(&profile->strings, name);
	if (pair->runs[CANDIDATE].command)
		values[profile_find_label(profile, SIDE_LABEL)] =
			interner_add_string(&profile->strings, side_name(side));
	for (size_t fact = 0; fact < RUN_FACTS; fact++)
		values[profile_find_label(profile, run_fact_labels[fact])] = facts.values[fact];
	return profile_add_label_set(profile, values);
}

static void split_into_runs(const struct bench *bench, const struct pair *pair,
			    struct profile *profile)
{
	ptrdiff_t pid = profile_find_label(profile, "pid");
	AUTO_FREE labels_id *successors =
		xcalloc(interner_count(&profile->label_sets), sizeof(*successors));
	size_t kept = 0;

	profile_add_label(profile, (struct label){ SIDE_LABEL, LABEL_STRING });
	for (size_t fact = 0; fact < RUN_FACTS; fact++)
		profile_add_label(profile, (struct label){ run_fact_labels[fact], LABEL_NUMBER });
	vector_each(entry, &profile->entries) {
		labels_id *successor = &successors[entry->labels.n];
		int side = (int)u64_map_get(&pair->side_of_pid,
					    profile_label(profile, entry->labels, pid), NO_SIDE);

		if (side == NO_SIDE)
			continue;
		if (!successor->n)
			*successor = relabel(bench, pair, side, profile, entry->labels);
		entry->labels = *successor;
		entry->is_partial &= pair->number != NOT_JUDGED;
		profile->entries.items[kept++] = *entry;
	}
	profile->entries.count = kept;
	// A pair that lost enough to matter was not kept, or is not judged.
	profile->lost_records = 0;
	vector_each(event, &profile->events)
		event->lost_samples = 0;
}

/** The builds of a side may be called app1, app2 and so on, but their functions are the same rows.
 */
static void name_builds_alike(const struct bench *bench, const struct pair *pair,
			      struct profile *profile)
{
	for (int side = BASE; side <= CANDIDATE; side++) {
		vector_each(dso, &profile->dsos) {
			const char *first =
				dso->kind == DSO_FILE && dso->path
					? layout_counterpart(&bench->shuffler, side,
							     pair->runs[side].variant, dso->path)
					: dso->path;

			if (first != dso->path)
				dso->name = profile_string(profile, base_name(first));
		}
	}
}

/** All pairs have much the same to say, so the first speaks for the rest. */
static void pass_on_warnings(struct bench *bench, const struct diagnostics *from)
{
	vector_each(warning, &from->warnings) {
		struct warning copy = *warning;

		if (starts_with(warning->kind, "no-frame-pointers"))
			bench->has_stacks = false;
		if (starts_with(warning->kind, "lost-samples") ||
		    interner_has_string(&bench->warned, warning->kind))
			continue;
		interner_add_string(&bench->warned, warning->kind);
		copy.input = copy.input ? "a run" : NULL;
		diagnostics_warn(bench->diagnostics, &copy);
	}
}

static struct error *read_pair(struct bench *bench, const struct pair *pair,
			       struct symbol_cache *symbols)
{
	AUTO(arena_fini) struct arena arena = { 0 };
	AUTO(request_fini)
	struct request request = { .stacks = pair->stacks != STACKS_NONE,
				   .symbols = true,
				   .lines = true,
				   .is_for_storage = true,
				   .filter = &(struct filter){ 0 } };
	struct source *source;

	for (size_t i = 0; i < ARRAY_LEN(labels_to_store); i++)
		request_label(&request, labels_to_store[i]);

	struct error *error = open_recording(bench, pair, symbols, true, &arena, &source)
				      ?: source->kind->read(source, &request);

	if (!error) {
		split_into_runs(bench, pair, &source->profile);
		name_builds_alike(bench, pair, &source->profile);
		merge_profile(&bench->profile, &source->profile);
		if (pair->number != NOT_JUDGED)
			pass_on_warnings(bench, source->diagnostics);
	}
	source_free(source);
	return error;
}

static struct error *read_pairs(struct bench *bench)
{
	struct symbol_cache *symbols = symbol_cache_new(&bench->options->files);
	struct error *error = NULL;

	vector_each(pair, &bench->unread) {
		error = error ?: read_pair(bench, pair, symbols);
		pair_fini(pair);
	}
	bench->unread.count = 0;
	symbol_cache_free(symbols);
	return error;
}

struct error *bench_init(struct bench *bench, const struct bench_options *options,
			 struct diagnostics *diagnostics)
{
	AUTO(pair_fini) struct pair pair;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	*bench = (struct bench){
		options,
		diagnostics,
		.has_stacks = options->stacks != STACKS_NONE,
		.runner = { .timeout_ns = options->timeout_ns,
			    .time_limit_ns = options->time_limit_ns },
		// Exact as a number of JSON.
		.identity = hash_pair(now.tv_sec * NS_PER_SECOND + now.tv_nsec, getpid()) >> 12,
		.uncounted_ns = cpu_used_ns(),
	};
	profile_init(&bench->profile);

	struct error *error = play(bench, TO_WARM_UP, &pair);

	bench->is_parallel = pair.runs[BASE].parallelism >= LEAST_PARALLELISM ||
			     pair.runs[CANDIDATE].parallelism >= LEAST_PARALLELISM;
	bench->schedule = options->has_schedule		  ? options->schedule
			  : !pair.runs[CANDIDATE].command ? SCHEDULE_SERIAL
			  : bench->is_parallel		  ? SCHEDULE_ALTERNATE
							  : SCHEDULE_TOGETHER;
	return error;
}

void bench_fini(struct bench *bench)
{
	vector_each(pair, &bench->unread)
		pair_fini(pair);
	vector_fini(&bench->unread);
	text_fini(&bench->runner.failed_output);
	layout_shuffler_fini(&bench->shuffler);
	profile_fini(&bench->profile);
	interner_fini(&bench->warned);
}

bool bench_has_time(const struct bench *bench)
{
	uint64_t spent = spent_ns(bench);

	return spent + spent / bench->played / 2 <= bench->options->time_limit_ns;
}

struct error *bench_add_pair(struct bench *bench)
{
	struct pair pair;
	struct error *error;

	while (!(error = play(bench, TO_JUDGE, &pair)) && pair.has_losses) {
		if (++bench->spoilt > MOST_SPOILT + bench->pair_count / 4) {
			error = error_new(
				"no verdict: perf lost samples in %zu of %zu recordings; let it lock more memory (ulimit -l), or give --call-graph none",
				bench->spoilt, bench->spoilt + bench->pair_count);
			break;
		}
		pair_fini(&pair);
	}
	vector_push(&bench->unread, pair);
	bench->pair_count++;
	return error ?: bench->unread.count == MOST_UNREAD ? read_pairs(bench) : NULL;
}

struct error *bench_add_stacks(struct bench *bench)
{
	uint64_t end = spent_ns(bench) + bench->options->time_limit_ns / 20;
	struct error *error = NULL;

	for (int i = 0; !error && i < MOST_STACK_PAIRS && (!i || spent_ns(bench) < end); i++) {
		struct pair pair;

		error = play(bench, TO_UNWIND, &pair);
		vector_push(&bench->unread, pair);
	}
	return error;
}

struct error *bench_store(struct bench *bench, struct text *bytes)
{
	struct error *error = read_pairs(bench);
	const struct profile *profile = &bench->profile;
	AUTO_FREE bool *none =
		xcalloc(profile->events.count + profile->frames.count, sizeof(*none));

	return error
		       ?: pprof_write(&(struct pprof_content){ profile, profile->entries.items,
							       profile->entries.count, none, none,
							       UINT64_MAX, .inlines = true },
				      bench->options->files.jobs, bytes);
}

/** A benchmark of two commands: pairs of runs, made one by one and gathered into one profile. */
#pragma once

#include "util/bench/layout.h"
#include "util/bench/pair.h"
#include "util/locate/symbol_options.h"

struct bench_options {
	struct string_vector
		commands[2];  // pairs take them in rotation; the candidate may have none
	bool has_schedule;    // else it is chosen by how many CPUs the commands use
	enum schedule schedule;
	enum stack_method stacks;
	uint64_t time_limit_ns, timeout_ns;
	struct symbol_options files;
	bool raw_stacks;
};

struct bench {
	const struct bench_options *options;
	struct diagnostics *diagnostics;
	size_t pair_count;
	enum schedule schedule;
	bool is_parallel;
	bool has_stacks;  // that can be trusted

	struct pair_runner runner;
	struct layout_shuffler shuffler;
	VECTOR(struct pair) unread;  // reading maps the binaries, which could then not be moved
	struct profile profile;
	struct interner warned;	 // the kinds of warning that have been passed on
	uint64_t identity;	 // tells its pairs from those of other benchmarks
	size_t played, spoilt;	 // pairs of all kinds, and those that lost samples
	int64_t uncounted_ns;	 // the CPU time that we have used, less the time that counts
};

/** Runs a pair to warm up, which is not kept. Call bench_fini() whether or not it succeeds. */
MUST_CHECK struct error *bench_init(struct bench *bench, const struct bench_options *options,
				    struct diagnostics *diagnostics);
void bench_fini(struct bench *bench);

/** Whether another pair fits in the time limit, which leaves out waiting for a busy CPU. */
bool bench_has_time(const struct bench *bench);

MUST_CHECK struct error *bench_add_pair(struct bench *bench);

/** Adds a few runs with unwound stacks, which are too costly to be judged. */
MUST_CHECK struct error *bench_add_stacks(struct bench *bench);

/** Appends all the runs so far to @bytes, as an uncompressed stored profile. */
MUST_CHECK struct error *bench_store(struct bench *bench, struct text *bytes);

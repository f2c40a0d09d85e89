/** The rules of a whole recording, and each worker's cache of them. */
#pragma once

#include "util/machine/machine.h"
#include "util/symbols/symbolizer.h"
#include "util/unwind/rule.h"

/** Shared by all workers. It reads no binary until a rule is asked for. */
struct unwinder;

/** All three must outlive the unwinder. */
struct unwinder *unwinder_new(const struct recording *recording, const struct machine *machine,
			      struct symbolizer *symbolizer);
void unwinder_free(struct unwinder *unwinder);

/** The architecture of a task of PERF_SAMPLE_REGS_ABI_* @abi, or NULL if it is not supported. */
const struct arch *unwinder_arch(const struct unwinder *unwinder, uint64_t abi);

/** One for each worker. A zeroed cache is ready. */
struct rule_cache {
	struct cached_rule *slots;
	VECTOR(struct dso_rules *) dsos;  // those that this worker has opened, which takes locks
	uint64_t lookups, misses;
};

struct dso_rules *unwinder_rules(struct unwinder *unwinder, struct rule_cache *cache,
				 const struct arch *arch, const struct dso *dso);

/** The rule at @offset in @dso; never NULL. */
const struct rule *unwinder_rule(struct unwinder *unwinder, struct rule_cache *cache,
				 const struct arch *arch, const struct dso *dso, uint64_t offset);

void rule_cache_fini(struct rule_cache *cache);

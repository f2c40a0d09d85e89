#include "util/unwind/unwinder.h"

#include <sys/utsname.h>

#include "util/base/meters.h"
#include "util/unwind/dso_rules.h"

enum {
	RULE_CACHE_BITS = 14,
	WORD_SIZES = 2,	 // a machine runs 32-bit and 64-bit tasks
};

struct cached_rule {
	uint64_t offset;
	size_t number;
	const struct rule *rule;
};

struct unwinder {
	const struct machine *machine;
	struct symbolizer *symbolizer;
	const struct arch *narrow, *wide;

	pthread_mutex_t lock;
	VECTOR(struct dso_rules *) dsos;  // for each DSO and word size; NULL until asked for
};

struct unwinder *unwinder_new(const struct recording *recording, const struct machine *machine,
			      struct symbolizer *symbolizer)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));
	const char *name = recording->features.arch;
	struct utsname host;

	// A recorder that was killed wrote no header. A wrong guess finds that no binary fits.
	if (!*name && !uname(&host))
		name = host.machine;
	unwinder->machine = machine;
	unwinder->symbolizer = symbolizer;
	unwinder->narrow = arch_find(name, PERF_SAMPLE_REGS_ABI_32);
	unwinder->wide = arch_find(name, PERF_SAMPLE_REGS_ABI_64);
	pthread_mutex_init(&unwinder->lock, NULL);
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	vector_each(rules, &unwinder->dsos)
		if (*rules)
			dso_rules_free(*rules);
	vector_fini(&unwinder->dsos);
	pthread_mutex_destroy(&unwinder->lock);
	free(unwinder);
}

const struct arch *unwinder_arch(const struct unwinder *unwinder, uint64_t abi)
{
	return abi == PERF_SAMPLE_REGS_ABI_32 ? unwinder->narrow : unwinder->wide;
}

static size_t number_of(const struct unwinder *unwinder, const struct dso *dso,
			const struct arch *arch)
{
	return (size_t)dso->index * WORD_SIZES + (arch == unwinder->wide);
}

static struct dso_rules *open_rules(struct unwinder *unwinder, size_t number, const struct dso *dso,
				    const struct arch *arch)
{
	struct image *image =
		symbolizer_image(unwinder->symbolizer, dso, machine_kernel(unwinder->machine));

	pthread_mutex_lock(&unwinder->lock);
	vector_resize(&unwinder->dsos, max_u64(unwinder->dsos.count, number + 1));
	if (!unwinder->dsos.items[number])
		unwinder->dsos.items[number] = dso_rules_new(image, arch);

	struct dso_rules *rules = unwinder->dsos.items[number];

	pthread_mutex_unlock(&unwinder->lock);
	return rules;
}

struct dso_rules *unwinder_rules(struct unwinder *unwinder, struct rule_cache *cache,
				 const struct arch *arch, const struct dso *dso)
{
	size_t number = number_of(unwinder, dso, arch);

	if (unlikely(number >= cache->dsos.count))
		vector_resize(&cache->dsos, number + 1);
	if (unlikely(!cache->dsos.items[number]))
		cache->dsos.items[number] = open_rules(unwinder, number, dso, arch);
	return cache->dsos.items[number];
}

const struct rule *unwinder_rule(struct unwinder *unwinder, struct rule_cache *cache,
				 const struct arch *arch, const struct dso *dso, uint64_t offset)
{
	static const struct rule no_table = { .kind = RULE_NO_TABLE };
	size_t number = number_of(unwinder, dso, arch);

	if (dso->kind != DSO_FILE && dso->kind != DSO_VDSO && dso->kind != DSO_JIT &&
	    dso->kind != DSO_JITDUMP)
		return &no_table;
	if (unlikely(!cache->slots))
		cache->slots = xcalloc(1 << RULE_CACHE_BITS, sizeof(*cache->slots));

	struct cached_rule *slot =
		&cache->slots[hash_u64(offset ^ (uint64_t)number << 40) >> (64 - RULE_CACHE_BITS)];

	if (unlikely(slot->offset != offset || slot->number != number || !slot->rule)) {
		struct dso_rules *rules = unwinder_rules(unwinder, cache, arch, dso);

		*slot = (struct cached_rule){ offset, number, dso_rules_find(rules, offset) };
		cache->misses++;
	}
	cache->lookups++;
	return slot->rule;
}

void rule_cache_fini(struct rule_cache *cache)
{
	meters_count("unwind rules", cache->lookups - cache->misses, cache->misses);
	cache->lookups = cache->misses = 0;
	free(cache->slots);
	cache->slots = NULL;
	vector_fini(&cache->dsos);
}

#include "util/keys/summaries.h"

#include "util/profile/request.h"

#define NOTHING ((struct cell){ .form = CELL_ABSENT, .text = NO_LABEL_TEXT })

enum {
	DIVIDEND,
	DIVISOR,
	QUOTIENT_SUMS
};

static void add_values(UNUSED const struct summary *summary, struct summary_sample sample,
		       uint64_t *sums)
{
	sums[DIVIDEND] += sample.value * sample.weight.samples;
	sums[DIVISOR] += sample.weight.samples;
}

static void add_pairs(UNUSED const struct summary *summary, struct summary_sample sample,
		      uint64_t *sums)
{
	sums[DIVIDEND] += sample.value * sample.weight.samples;
	sums[DIVISOR] += sample.second_value * sample.weight.samples;
}

static void add_periods(UNUSED const struct summary *summary, struct summary_sample sample,
			uint64_t *sums)
{
	sums[DIVIDEND] += sample.weight.period;
	sums[DIVISOR] += sample.weight.samples;
}

static struct cell quotient(enum cell_form form, const uint64_t *sums, double scale)
{
	double number = (double)sums[DIVIDEND] * scale / (double)(sums[DIVISOR] ?: 1) + 0.5;

	if (!sums[DIVISOR])
		return NOTHING;
	return (struct cell){ .form = form,
			      .number = number < 0x1p64 ? (uint64_t)number : UINT64_MAX };
}

#define QUOTIENT_CELL(name, form, scale)                                                    \
	static struct cell name(UNUSED const struct summary *summary, const uint64_t *sums, \
				UNUSED uint64_t total, UNUSED struct arena *arena)          \
	{                                                                                   \
		return quotient(form, sums, scale);                                         \
	}

QUOTIENT_CELL(total_cell, CELL_NUMBER, (double)sums[DIVISOR])
QUOTIENT_CELL(whole_cell, CELL_NUMBER, 1)
QUOTIENT_CELL(tenths_cell, CELL_TENTHS, 10)
QUOTIENT_CELL(percent_cell, CELL_PERCENT, 1e4)
QUOTIENT_CELL(overhead_cell, CELL_PERCENT, 1e4 / (double)(total ?: 1))

#define QUOTIENT(adder, maker)                        \
	{                                             \
		QUOTIENT_SUMS, adder, .cell = (maker) \
	}

const struct summary summary_total = QUOTIENT(add_values, total_cell);
const struct summary summary_mean = QUOTIENT(add_values, tenths_cell);
const struct summary summary_ratio = QUOTIENT(add_pairs, tenths_cell);
const struct summary summary_share = QUOTIENT(add_pairs, percent_cell);
const struct summary summary_mean_period = QUOTIENT(add_periods, whole_cell);
const struct summary summary_mean_overhead = QUOTIENT(add_periods, overhead_cell);

static void add_to_class(const struct summary *summary, struct summary_sample sample,
			 uint64_t *sums)
{
	sums[min_u64(summary->class_of(sample.value), summary->sum_count - 1)] +=
		sample.weight.period;
}

/** The last sum is of the samples that are in no class. */
static struct cell classes_cell(const struct summary *summary, const uint64_t *sums,
				UNUSED uint64_t total, struct arena *arena)
{
	AUTO(text_fini) struct text text = { 0 };
	double all = 0;

	for (size_t i = 0; i < summary->sum_count; i++)
		all += (double)sums[i];
	for (size_t i = 0; i + 1 < summary->sum_count; i++)
		if (sums[i])
			text_printf(&text, "%s%s %.1f%%", text.count ? ", " : "",
				    summary->classes[i], (double)sums[i] * 100 / all);
	if (!text.count)
		return NOTHING;
	return (struct cell){ .text = arena_string(arena, text.items, text.count) };
}

#define CLASSES(name, ...)                                                                   \
	static const char *const name##_classes[] = { __VA_ARGS__ };                         \
	const struct summary summary_##name = { ARRAY_LEN(name##_classes) + 1, add_to_class, \
						classes_cell, name##_class, name##_classes }

enum {
	NO_CLASS = 99
};

/** The position of the lowest of the @bits, if there is one. */
static unsigned first_of(uint64_t bits)
{
	return bits ? __builtin_ctzll(bits) : NO_CLASS;
}

static unsigned operations_class(uint64_t source)
{
	uint64_t bits = bits_at(source, 1, 4);

	return bits == 3 ? 4 : first_of(bits);
}

CLASSES(operations, "Load", "Store", "Pfetch", "Exec", "Ld+St");

enum level {
	L1 = 1,
	L2,
	L3,
	L4,
	L2_BUFFER,
	SIDE_CACHE,
	L0,
	UNCACHED,
	CXL,
	IO,
	ANY_CACHE,
	L1_BUFFER,
	RAM,
	PMEM,
	LEVELS = 16
};

/** Where the access was served. Older kernels give only bits, and a miss does not say where. */
static unsigned level_of(uint64_t source)
{
	static const uint8_t by_bit[] = { L1,  L1_BUFFER, L2,	     L3, RAM,	  RAM,
					  RAM, ANY_CACHE, ANY_CACHE, IO, UNCACHED };
	unsigned number = bits_at(source, 33, 4), bit = first_of(bits_at(source, 8, 11));

	if (bits_at(source, 7, 1))
		return 0;
	return number && number <= PMEM ? number : bit < ARRAY_LEN(by_bit) ? by_bit[bit] : 0;
}

// In these two tables a class counts from 1, so that the levels that are left out have none.

static unsigned caches_class(uint64_t source)
{
	static const uint8_t classes[LEVELS] = {
		[L0] = 1, [L1] = 2,	   [L2] = 3,	    [L3] = 4,
		[L4] = 5, [L1_BUFFER] = 6, [L2_BUFFER] = 7, [ANY_CACHE] = 8
	};

	return classes[level_of(source)] - 1U;
}

CLASSES(caches, "L0", "L1", "L2", "L3", "L4", "L1-buf", "L2-buf", "Other");

static unsigned memories_class(uint64_t source)
{
	static const uint8_t classes[LEVELS] = {
		[RAM] = 1, [SIDE_CACHE] = 2, [UNCACHED] = 3, [CXL] = 4, [IO] = 5, [PMEM] = 6
	};

	return classes[level_of(source)] - 1U;
}

CLASSES(memories, "RAM", "MSC", "Uncach", "CXL", "IO", "PMEM");

static unsigned tlbs_class(uint64_t source)
{
	bool is_hit = bits_at(source, 27, 1), is_miss = bits_at(source, 28, 1);
	uint64_t levels = bits_at(source, 29, 2);

	// Some processors do not say in which of the two levels they hit.
	return is_miss ? 3 : !is_hit ? NO_CLASS : levels == 1 ? 0 : levels == 2 ? 1 : 2;
}

CLASSES(tlbs, "L1-Hit", "L2-Hit", "L?-Hit", "Miss");

#include "util/keys/data_source.h"

// The level and TLB fields both begin with these bits.
enum {
	NOT_AVAILABLE = 1,
	HIT = 2,
	MISS = 4,
	OUTCOME_BITS = 3
};

/** Adds the name of each set bit, and returns whether there was any. */
static bool add_bits(struct text *text, uint64_t bits, const char *const *names, size_t count,
		     const char *separator)
{
	size_t start = text->count;

	for (size_t i = 0; i < count; i++) {
		if (!(bits >> i & 1))
			continue;
		text_add(text, text->count > start ? separator : "");
		text_add(text, names[i]);
	}
	return text->count > start;
}

static const char *outcome(uint64_t field)
{
	return field & HIT ? " hit" : field & MISS ? " miss" : "";
}

void data_source_operation(uint64_t source, struct text *text)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
	uint64_t bits = bits_at(source, 0, 5);

	text_add(text, bits ? names[__builtin_ctzll(bits)] : "No");
}

void data_source_level(uint64_t source, struct text *text)
{
	static const char *const by_number[16] = {
		[1] = "L1",	     "L2",	"L3",	    "L4",   "L2 MHB",
		"Memory-side Cache", "L0",	"Uncached", "CXL",  "I/O",
		"Any cache",	     "LFB/MAB", "RAM",	    "PMEM",
	};
	static const char *const by_bit[] = {
		"L1",
		"LFB/MAB",
		"L2",
		"L3",
		"Local RAM",
		"Remote RAM (1 hop)",
		"Remote RAM (2 hops)",
		"Remote Cache (1 hop)",
		"Remote Cache (2 hops)",
		"I/O",
		"Uncached",
	};
	static const char *const hops[8] = {
		[1] = "core, same node ",
		"node, same socket ",
		"socket, same board ",
		"board ",
	};
	uint64_t field = bits_at(source, 5, 14);
	const char *numbered = by_number[bits_at(source, 33, 4)];

	// The level's number replaced the bits, which are all that older kernels fill in.
	if (numbered)
		text_printf(text, "%s%s%s%s", bits_at(source, 37, 1) ? "Remote " : "",
			    hops[bits_at(source, 43, 3)] ?: "", numbered, outcome(field));
	else if (add_bits(text, field >> OUTCOME_BITS, by_bit, ARRAY_LEN(by_bit), " or "))
		text_add(text, outcome(field));
	else
		text_add(text, "N/A");
}

void data_source_snoop(uint64_t source, struct text *text)
{
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer" };
	uint64_t bits = bits_at(source, 19, 5) | bits_at(source, 38, 2) << 5;

	if (!add_bits(text, bits, names, ARRAY_LEN(names), " or "))
		text_add(text, "N/A");
}

void data_source_tlb(uint64_t source, struct text *text)
{
	static const char *const names[] = { "L1", "L2", "Walker", "Fault" };
	uint64_t field = bits_at(source, 26, 7);

	if (!add_bits(text, field >> OUTCOME_BITS, names, ARRAY_LEN(names), " or "))
		text_add(text, "N/A");
	text_add(text, outcome(field));
}

void data_source_locked(uint64_t source, struct text *text)
{
	uint64_t field = bits_at(source, 24, 2);

	text_add(text, field & NOT_AVAILABLE ? "N/A" : field ? "Yes" : "No");
}

void data_source_blocked(uint64_t source, struct text *text)
{
	static const char *const names[] = { "Data", "Addr" };
	uint64_t field = bits_at(source, 40, 3);

	if (field & NOT_AVAILABLE || !add_bits(text, field >> 1, names, ARRAY_LEN(names), " "))
		text_add(text, "N/A");
}

// The features that -I shows. Nothing else wants most of them, so they are decoded only here.
#include <inttypes.h>

#include "ui/info/header.h"

static void add_string(struct cursor *bytes, struct text *text)
{
	uint32_t size = cursor_u32(bytes);
	const char *at = (const char *)cursor_take(bytes, size);
	AUTO_FREE char *string = at && size ? xstrndup(at, size) : NULL;

	text_add_visible(text, string ?: "");
}

static void add_siblings(struct cursor *bytes, const char *kind, struct text *text)
{
	for (size_t left = cursor_fit(bytes, cursor_u32(bytes), sizeof(uint32_t)); left; left--) {
		text_printf(text, "# sibling %-7s : ", kind);
		add_string(bytes, text);
		text_add_char(text, '\n');
	}
}

/** Later versions of perf appended the places of the CPUs, and then their dies. */
static void add_cpus(struct cursor *bytes, uint32_t cpus, struct text *text)
{
	AUTO(text_fini) struct text threads = { 0 };

	add_siblings(bytes, "sockets", text);
	add_siblings(bytes, "threads", &threads);

	struct cursor places =
		cursor_slice(bytes, cursor_left(bytes) ? cpus * sizeof(uint64_t) : 0);
	bool has_dies = cursor_left(bytes);

	if (has_dies)
		add_siblings(bytes, "dies", text);
	text_add(text, text_string(&threads));
	if (!cursor_left(&places))
		text_add(text, "# Core ID and Socket ID information is not available\n");
	for (uint32_t cpu = 0; cursor_left(&places); cpu++) {
		text_printf(text, "# CPU %" PRIu32 ": Core ID %d, ", cpu, (int)cursor_u32(&places));
		if (has_dies)
			text_printf(text, "Die ID %d, ", (int)cursor_u32(bytes));
		text_printf(text, "Socket ID %d\n", (int)cursor_u32(&places));
	}
}

static void add_nodes(struct cursor *bytes, struct text *text)
{
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		uint32_t node = cursor_u32(bytes);

		text_printf(text, "# node%" PRIu32 " meminfo  : total = %" PRIu64 " kB", node,
			    cursor_u64(bytes));
		text_printf(text, ", free = %" PRIu64 " kB\n# node%" PRIu32 " cpu list : ",
			    cursor_u64(bytes), node);
		add_string(bytes, text);
		text_add_char(text, '\n');
	}
}

static void add_caches(struct cursor *bytes, struct text *text)
{
	cursor_u32(bytes);  // the version
	text_add(text, "# CPU cache info:\n");
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		AUTO(text_fini) struct text type = { 0 }, size = { 0 };
		uint32_t level = cursor_u32(bytes);

		cursor_take(bytes, 3 * sizeof(uint32_t));  // its lines, sets and ways
		add_string(bytes, &type);
		add_string(bytes, &size);
		text_printf(text, "#  L%" PRIu32 " %-15s %8s [", level, text_string(&type),
			    text_string(&size));
		add_string(bytes, text);
		text_add(text, "]\n");
	}
}

/** Adds a bitmap as a list such as 0-23,32, and returns how many bits are set. */
static uint64_t add_bitmap(struct cursor *bytes, struct text *text)
{
	uint64_t bits = cursor_u64(bytes), word = 0, count = 0, run = 0;

	for (uint64_t bit = 0; bit <= bits && !bytes->overrun; bit++, word >>= 1) {
		word = bit == bits ? 0 : bit % 64 ? word : cursor_u64(bytes);
		if (word & 1 && !run)
			text_printf(text, "%s%" PRIu64, count ? "," : "", bit);
		if (!(word & 1) && run > 1)
			text_printf(text, "-%" PRIu64, bit - 1);
		run = word & 1 ? run + 1 : 0;
		count += word & 1;
	}
	return count;
}

static void add_memory(struct cursor *bytes, struct text *text)
{
	cursor_u64(bytes);  // the version

	uint64_t block_size = cursor_u64(bytes), left = cursor_u64(bytes);

	text_printf(text, "# memory nodes (nr %" PRIu64 ", block size 0x%" PRIx64 "):\n", left,
		    block_size);
	for (; left && !bytes->overrun; left--) {
		AUTO(text_fini) struct text blocks = { 0 };
		uint64_t node = cursor_u64(bytes);
		const char *unit = "BKMG";

		cursor_u64(bytes);  // the size of the bitmap, which also begins with it

		uint64_t size = add_bitmap(bytes, &blocks) * block_size;

		for (; size >= 1024 && unit[1]; unit++)
			size /= 1024;
		text_printf(text, "#  %3" PRIu64 " [%" PRIu64 "%c]: %s\n", node, size, *unit,
			    text_string(&blocks));
	}
}

static void add_hybrid_cpus(struct cursor *bytes, struct text *text)
{
	text_add(text, "# hybrid cpu system:\n");
	for (uint32_t left = cursor_u32(bytes); left && !bytes->overrun; left--) {
		text_add(text, "# ");
		add_string(bytes, text);
		text_add(text, " cpu list : ");
		add_string(bytes, text);
		text_add_char(text, '\n');
	}
}

bool topology_print(const struct features *features, enum feature feature, struct text *text)
{
	struct cursor bytes = features->sections[feature];
	size_t start = text->count;

	if (feature == FEATURE_CPU_TOPOLOGY)
		add_cpus(&bytes, features->cpus_available, text);
	else if (feature == FEATURE_NUMA_TOPOLOGY)
		add_nodes(&bytes, text);
	else if (feature == FEATURE_CACHE)
		add_caches(&bytes, text);
	else if (feature == FEATURE_MEM_TOPOLOGY)
		add_memory(&bytes, text);
	else if (feature == FEATURE_HYBRID_TOPOLOGY)
		add_hybrid_cpus(&bytes, text);
	if (bytes.overrun)
		text->count = start;
	return text->count > start;
}

#include "tests/support/unit.h"
#include "util/compare/matching.h"
#include "util/compare/matching_names.h"

typedef void plain_name_adder(struct text *plain, const char *name);

static void assert_plain(plain_name_adder *add, const char *name, const char *expected)
{
	AUTO(text_fini) struct text plain = { 0 };

	add(&plain, name);
	assert_string_equal(text_string(&plain), expected);
}

static void marks_of_a_build_come_off_functions(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "f.isra.0", "f" },
		{ "f.constprop.1.isra.0.part.12.cold", "f" },
		{ "f.cold.1", "f" },
		{ "f.lto_priv.0", "f" },
		{ "f.localalias", "f" },
		{ "f.specialized.2", "f" },
		{ "_ZL1fi.__uniq.2093847502938475029384.llvm.77", "_ZL1fi" },
		{ "f(int) [clone .isra.0] [clone .cold]", "f(int)" },
		{ "f(int) (.llvm.12)", "f(int)" },
		{ "memcpy@@GLIBC_2.14", "memcpy" },
		{ "memcpy@GLIBC_2.2.5@plt", "memcpy@plt" },
		{ "app::run::h0123456789abcdef", "app::run" },
		{ "_ZN3app3run17h0123456789abcdefE.llvm.5", "_ZN3app3runE" },
		{ "_ZN3a..b3run17h0123456789abcdefE.cold", "_ZN3a..b3runE" },
		{ "_RNvCs1234_3app3run", "app::run" },
		{ "app[1f2e3d4c5b6a7988]::run", "app::run" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		assert_plain(add_plain_function_name, cases[i][0], cases[i][1]);
}

static void static_functions_are_not_shared_by_files(UNUSED void **state)
{
	assert_true(is_external_linkage("_Z4hashl"));
	assert_true(is_external_linkage("_ZNK4List3getEv"));
	assert_false(is_external_linkage("hash"));
	assert_false(is_external_linkage("_ZL4hashl"));
	assert_false(is_external_linkage("_ZN3app3netL4hashEl"));
	assert_false(is_external_linkage("_ZN12_GLOBAL__N_14hashEl"));
}

static void other_dots_and_digits_stay(UNUSED void **state)
{
	static const char *const names[] = {
		"main.f.func1",
		"main.f.func1.2",
		"pkg.part",
		"main.init.0",
		"main.(*cache).cold",
		"f@plt",
		"app::hash",
		".cold",
		".part.0",
		"f(int, ...)",
		"g (...)",
		"",
	};

	for (size_t i = 0; i < ARRAY_LEN(names); i++)
		assert_plain(add_plain_function_name, names[i], names[i]);
}

static void versions_come_off_libraries(UNUSED void **state)
{
	static const char *const cases[][2] = {
		{ "libfoo.so.1.2.3", "libfoo.so" },
		{ "libfoo-1.2.so", "libfoo.so" },
		{ "libpython3.11.so.1.0", "libpython.so" },
		{ "libstd-0123456789abcdef.so", "libstd.so" },
		{ "_json.cpython-311-x86_64-linux-gnu.so", "_json.so" },
		{ "python3.12", "python" },
		{ "libsha1.so", "libsha1.so" },
		{ "app.sort", "app.sort" },
		{ "1.2", "1.2" },
		{ ".so", ".so" },
		{ "", "" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cases); i++)
		assert_plain(add_plain_dso_name, cases[i][0], cases[i][1]);
}

/** Adds a sample of "a;b;c", outermost first, in which "b>c" is c inlined into b. */
static void add_sample(struct profile *profile, uint32_t event, const char *stack)
{
	AUTO_FREE char *copy = xstrdup(stack);
	struct entry entry = { .event = event, .weight = { 1, 1 } };

	for (char *rest = copy; rest;) {
		char *inlined = strsep(&rest, ";"), *name = strsep(&inlined, ">");
		struct source_line lines[] = { { inlined, "x.c", 1 }, { name, "x.c", 2 } };
		struct frame frame = { .offset = 2 * event + !inlined };

		frame.function = profile_add_function(profile, (struct function){ .name = name });
		entry.leaf = profile_add_frame(profile, frame);
		profile_set_lines(profile, entry.leaf, lines + !inlined, 2 - !inlined);
		entry.stack = profile_add_call(profile, entry.stack, entry.leaf);
	}
	profile_add_entry(profile, entry);
}

static void assert_stacks_become(const char *old, const char *new, const char *expected)
{
	AUTO(profile_fini) struct profile profile;

	profile_init(&profile);
	add_sample(&profile, 0, old);
	add_sample(&profile, 1, new);
	match_builds(&profile, (uint32_t[]){ 0, 1 }, (struct matching_options){ 0 });
	assert_int_equal(profile.entries.count, 2);
	vector_each(entry, &profile.entries) {
		AUTO(text_fini) struct text names = { 0 };

		for (struct stack_node node = profile_stack(&profile, entry->stack); node.frame.n;
		     node = profile_stack(&profile, node.caller))
			text_printf(&names, names.count ? " < %s" : "%s",
				    frame_function(&profile, profile_frame(&profile, node.frame))
					    ->name);
		assert_string_equal(text_string(&names), expected);
	}
}

static void stacks_line_up(UNUSED void **state)
{
	assert_stacks_become("main;f;g", "main;f;f.part.0;f.part.0.cold;g", "g < f < main");
	assert_stacks_become("main;f;g", "main>f;g", "g < f < main");
	assert_stacks_become("main;f", "main>f;f.part.0", "f < main");
	assert_stacks_become("main>f;g", "main>f;g", "g < main");
	assert_stacks_become("main;f.isra.0", "main;f.isra.0", "f.isra.0 < main");
}

static void recursion_keeps_its_depth(UNUSED void **state)
{
	assert_stacks_become("f;f", "f;f.part.0;f;f.part.0", "f < f");
	assert_stacks_become("f;f", "f.part.0;f.part.0", "f < f");
	assert_stacks_become("f;f", "f.isra.0;f.isra.0", "f < f");
	assert_stacks_become("f;f", "f;f.constprop.0", "f < f");
}

enum {
	EVENTS = 4,
	FRAMES = 12
};

#define PICK(random, array) ((array)[random_below(random, ARRAY_LEN(array))])

static frame_id add_random_frame(struct profile *profile, struct random *random)
{
	static const char *const dsos[] = { "old", "new", "libz.so.1", "libz.so.2", "perf-7.map" };
	static const char *const names[] = { "f", "f.part.0", "f.cold", "g", "g.isra.0", "main" };
	static const char *const inlined[] = { "f", "g", "h", NULL };
	static const char *const files[] = { "/a/x.c", "/b/x.c", "x.c", "/a/y.c", "", NULL };
	const char *dso = PICK(random, dsos);
	struct frame frame = {
		.dso = profile_add_dso(profile, (struct profile_dso){ .name = dso, .path = dso }),
	};
	struct function function = { .name = PICK(random, names), .dso = frame.dso };
	struct source_line lines[4];

	function.start = 16 * random_below(random, 4);
	frame.offset = function.start + random_below(random, 4);
	if (random_below(random, 5))
		frame.function = profile_add_function(profile, function);
	for (size_t i = 0; i < ARRAY_LEN(lines); i++) {
		lines[i] = (struct source_line){ .function = PICK(random, inlined), .line = i };
		lines[i].file = PICK(random, files);
	}

	frame_id id = profile_add_frame(profile, frame);

	profile_set_lines(profile, id, lines, random_below(random, ARRAY_LEN(lines) + 1));
	return id;
}

static void fill_randomly(struct profile *profile, struct random *random)
{
	profile_init(profile);
	for (uint32_t event = 0; event < EVENTS; event++) {
		frame_id frames[FRAMES];

		profile_add_event(profile, (struct profile_event){ .name = "cycles" });
		for (size_t i = 0; i < FRAMES; i++)
			frames[i] = add_random_frame(profile, random);
		for (int i = 0; i < 10; i++) {
			struct entry entry = { .event = event, .leaf = PICK(random, frames) };

			entry.weight = (struct weight){ 1 + i, random_below(random, 1000) };
			for (uint64_t depth = random_below(random, 5); depth; depth--)
				entry.stack = profile_add_call(profile, entry.stack,
							       PICK(random, frames));
			if (random_below(random, 2))
				entry.stack = profile_add_call(profile, entry.stack, entry.leaf);
			profile_add_entry(profile, entry);
		}
	}
}

static void add_up(const struct profile *profile, struct weight *sums)
{
	vector_each(entry, &profile->entries)
		weight_add(&sums[entry->event], entry->weight);
}

/** A digest of each event's weight by the names on the stack, whatever the order of entries. */
static uint64_t digest_names(const struct profile *profile)
{
	uint64_t digest = 0;

	vector_each(entry, &profile->entries) {
		uint64_t hash = entry->event;

		for (struct stack_node node = { entry->stack, entry->leaf }; node.frame.n;
		     node = profile_stack(profile, node.caller)) {
			const struct frame *frame = profile_frame(profile, node.frame);

			hash = hash_pair(hash, hash_string(frame_dso(profile, frame)->name));
			hash = hash_pair(
				hash,
				hash_string(profile->functions.items[frame->function.n].name));
		}
		digest += hash * entry->weight.period;
	}
	return digest;
}

static void any_profile_keeps_its_weights(UNUSED void **state)
{
	static const uint32_t sides[][EVENTS] = { { 0, 0, 1, 1 }, { 0, 1, 2, 100 } };
	size_t changed = 0;

	for (uint64_t seed = 0; seed < 600; seed++) {
		AUTO(profile_fini) struct profile profile, twin;
		struct matching_options options = { .is_exact = seed % 3 == 0 };
		struct weight before[EVENTS] = { 0 }, after[EVENTS] = { 0 };

		fill_randomly(&profile, &(struct random){ seed });
		fill_randomly(&twin, &(struct random){ seed });
		add_up(&profile, before);

		uint64_t names = digest_names(&profile);

		match_builds(&profile, sides[seed % 2], options);
		match_builds(&twin, sides[seed % 2], options);
		add_up(&profile, after);
		assert_memory_equal(before, after, sizeof(before));
		assert_int_equal(digest_names(&profile), digest_names(&twin));
		if (options.is_exact)
			assert_int_equal(digest_names(&profile), names);
		changed += digest_names(&profile) != names;
		vector_each(function, &profile.functions)
			assert_int_equal(function->start, 0);
		vector_each(frame, &profile.frames)
			assert_in_range(frame->offset, 0, frame->function.n ? 3 : 0);
	}
	assert_true(changed > 300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(marks_of_a_build_come_off_functions),
		cmocka_unit_test(static_functions_are_not_shared_by_files),
		cmocka_unit_test(other_dots_and_digits_stay),
		cmocka_unit_test(versions_come_off_libraries),
		cmocka_unit_test(stacks_line_up),
		cmocka_unit_test(recursion_keeps_its_depth),
		cmocka_unit_test(any_profile_keeps_its_weights),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#include "tests/support/unit.h"
#include "util/base/interner.h"

struct entry {
	uint64_t key, sum;
};

/** So poor that most keys share a tag, and probes wrap around the end of the index. */
static uint64_t entry_hash(const struct entry *entry)
{
	return ~(entry->key % 3 << 61);
}

static bool entry_equal(const struct entry *a, const struct entry *b)
{
	return a->key == b->key;
}

DEFINE_TABLE(entry_table, struct entry, entry_hash, entry_equal);

static void tables_agree_with_a_list(UNUSED void **state)
{
	for (uint64_t seed = 0; seed < 20; seed++) {
		struct random random = { seed };
		AUTO(entry_table_fini) struct entry_table table = { 0 };
		AUTO(u64_map_fini) struct u64_map map = { 0 };
		struct entry list[400];
		size_t count = 0;

		for (int step = 0; step < 1000; step++) {
			struct entry key = { .key = random_below(&random, 1 + 20 * seed) << seed };
			size_t at = 0;

			while (at < count && list[at].key != key.key)
				at++;
			assert_ptr_equal(entry_table_find(&table, &key),
					 at < count ? &table.items[at] : NULL);
			assert_int_equal(u64_map_get(&map, key.key, 7),
					 at < count ? list[at].sum : 7);
			if (at == count)
				list[count++] = key;
			list[at].sum += step;
			entry_table_upsert(&table, &key)->sum += step;
			*u64_map_at(&map, key.key) += step;
			assert_int_equal(entry_table_intern(&table, &key), at);
		}
		assert_int_equal(table.count, count);
		assert_int_equal(map.count, count);
		assert_memory_equal(table.items, list, count * sizeof(*list));
		assert_memory_equal(map.items, list, count * sizeof(*list));
	}
}

static void interned_copies_keep_their_number_and_place(UNUSED void **state)
{
	AUTO(interner_fini) struct interner interner = { 0 };
	const char *first = NULL;

	for (int pass = 0; pass < 2; pass++) {
		for (unsigned i = 0; i < 5000; i++) {
			AUTO_FREE char *name = xasprintf("name %u", i);

			assert_int_equal(interner_has_string(&interner, name), pass);
			assert_int_equal(interner_add_string(&interner, name), i);
			assert_string_equal(interner_get(&interner, i), name);
			assert_int_equal((uintptr_t)interner_get(&interner, i) % 8, 0);
			first = first ?: interner_get(&interner, 0);
		}
	}
	assert_int_equal(interner_count(&interner), 5000);
	assert_ptr_equal(interner_get(&interner, 0), first);
}

static void interner_tells_runs_of_zeros_apart(UNUSED void **state)
{
	AUTO(interner_fini) struct interner interner = { 0 };
	const char zeros[16] = { 0 };

	for (size_t size = 0; size <= sizeof(zeros); size++)
		assert_int_equal(interner_add(&interner, zeros, size), size);
	assert_int_equal(interner_add(&interner, NULL, 0), 0);
}

static void arena_memory_is_zeroed_aligned_and_disjoint(UNUSED void **state)
{
	AUTO(arena_fini) struct arena arena = { 0 };
	struct random random = { 1 };
	uint8_t *pieces[200];
	size_t sizes[200];

	for (size_t i = 0; i < ARRAY_LEN(pieces); i++) {
		sizes[i] = i == 100 ? 3 << 20 : random_below(&random, 700);
		pieces[i] = arena_alloc(&arena, sizes[i]);
		assert_int_equal((uintptr_t)pieces[i] % 8, 0);
		for (size_t at = 0; at < sizes[i]; at++)
			pieces[i][at] += i;
	}
	for (size_t i = 0; i < ARRAY_LEN(pieces); i++) {
		size_t intact = 0;

		while (intact < sizes[i] && pieces[i][intact] == i)
			intact++;
		assert_int_equal(intact, sizes[i]);
	}
	arena_fini(&arena);
	assert_string_equal(arena_printf(&arena, "%s %d", "used", 2), "used 2");
	assert_string_equal(arena_string(&arena, "abcdefghij", 8), "abcdefgh");
}

static void vector_can_push_its_own_item_while_it_grows(UNUSED void **state)
{
	AUTO_VECTOR struct u64_vector numbers = { 0 };
	uint64_t sum = 0;

	vector_push(&numbers, 42);
	for (int i = 1; i < 100; i++)
		vector_push(&numbers, vector_last(&numbers));
	vector_each(number, &numbers)
		sum += *number;
	assert_int_equal(sum, 4200);
}

static void vector_zeroes_what_it_regains(UNUSED void **state)
{
	AUTO_VECTOR struct u32_vector numbers = { 0 };
	const uint32_t before[] = { 1, 2, 3 }, after[] = { 1, 0, 0, 0, 0, 0 };

	vector_extend(&numbers, before, ARRAY_LEN(before));
	vector_resize(&numbers, 1);
	vector_resize(&numbers, ARRAY_LEN(after));
	assert_memory_equal(numbers.items, after, sizeof(after));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tables_agree_with_a_list),
		cmocka_unit_test(interned_copies_keep_their_number_and_place),
		cmocka_unit_test(interner_tells_runs_of_zeros_apart),
		cmocka_unit_test(arena_memory_is_zeroed_aligned_and_disjoint),
		cmocka_unit_test(vector_can_push_its_own_item_while_it_grows),
		cmocka_unit_test(vector_zeroes_what_it_regains),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

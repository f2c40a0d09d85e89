#include "tests/support/unit.h"

#include "util/system/parallel.h"
#include "util/unwind/rule_index.h"

enum {
	COUNT = 20000,
	STRIDE = 48,
};

struct race {
	struct rule_index index;
	struct rule rules[7];
	_Atomic size_t added, wrong;
};

static const struct rule *rule_of(const struct race *race, size_t number)
{
	return &race->rules[number % ARRAY_LEN(race->rules)];
}

static void add_or_find(void *context, unsigned worker, size_t task)
{
	struct race *race = context;

	for (size_t i = 0; i < COUNT; i++) {
		size_t added = race->added;

		if (!task) {
			rule_index_add(&race->index, i * STRIDE, rule_of(race, i));
			race->added++;
		} else if (added) {
			size_t known = i % added;

			race->wrong += rule_index_find(&race->index, known * STRIDE) !=
				       rule_of(race, known);
			race->wrong += rule_index_find(&race->index, i * STRIDE + 1) != NULL;
		}
	}
}

static void what_was_added_is_found_while_the_index_grows(void **state)
{
	struct race race = { 0 };

	assert_null(rule_index_find(&race.index, 0));
	parallel_for(3, 4, add_or_find, &race);
	assert_int_equal(race.wrong, 0);
	for (size_t i = 0; i < COUNT; i++)
		assert_ptr_equal(rule_index_find(&race.index, i * STRIDE), rule_of(&race, i));
	rule_index_fini(&race.index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_was_added_is_found_while_the_index_grows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

// The machine, asked about any moment, against a mutable model that is replayed up to that moment.
#include <sys/mman.h>

#include "tests/support/unit.h"
#include "util/machine/machine.h"

enum {
	ROUNDS = 50,
	STEPS = 120,
	PIDS = 5,
	ADDRESSES = 48,
	FIRST_PID = 100
};

struct naive_byte {
	const char *path;
	uint64_t offset;
};

struct naive_process {
	const char *name;
	struct naive_byte memory[ADDRESSES];
};

struct naive_machine {
	struct naive_process processes[PIDS];
};

static struct sideband random_step(struct random *random, struct naive_machine *naive,
				   struct arena *arena, int step)
{
	int32_t pid = random_below(random, PIDS),
		parent = (pid + 1 + random_below(random, PIDS - 1)) % PIDS;
	struct naive_process *process = &naive->processes[pid];
	struct sideband record = {
		.head = { .moment = { step + 1, step }, .misc = PERF_RECORD_MISC_USER },
		.pid = FIRST_PID + pid,
		.tid = FIRST_PID + pid,
		.name = arena_printf(arena, "/name%d", step),
	};
	uint64_t kind = random_below(random, 10);

	if (kind == 0) {
		record.head.type = PERF_RECORD_FORK;
		record.task.parent_pid = record.task.parent_tid = FIRST_PID + parent;
		*process = naive->processes[parent];
	} else if (kind <= 2) {
		record.head.type = PERF_RECORD_COMM;
		if (kind == 1) {
			record.head.misc |= PERF_RECORD_MISC_COMM_EXEC;
			*process = (struct naive_process){ 0 };
		}
		process->name = record.name;
	} else {
		record.head.type = PERF_RECORD_MMAP2;
		record.mmap.start = random_below(random, ADDRESSES);
		record.mmap.length =
			random_below(random, min_u64(20, ADDRESSES - record.mmap.start) + 1);
		record.mmap.file_offset = random_below(random, 1000);
		record.mmap.protection = PROT_EXEC;
		for (uint64_t i = 0; i < record.mmap.length; i++)
			process->memory[record.mmap.start + i] =
				(struct naive_byte){ record.name, record.mmap.file_offset + i };
	}
	return record;
}

static void assert_process(const struct machine *machine, int32_t pid, struct moment moment,
			   const struct naive_process *expected)
{
	struct task task = machine_task(machine, pid, pid, moment);

	assert_string_equal(task.name ?: "", expected->name ?: "");
	assert_true(!moment_before(moment, task.since) && moment_before(moment, task.until));
	// A thread that no record describes shares the maps of its process.
	assert_int_equal(machine_task(machine, pid, 999, moment).space.n, task.space.n);
	for (uint64_t address = 0; address < ADDRESSES; address++) {
		const struct mapping *mapping = machine_user_mapping(machine, task.space, address);

		assert_string_equal(mapping ? mapping->dso->path : "",
				    expected->memory[address].path ?: "");
		if (mapping)
			assert_int_equal(mapping_offset_of(mapping, address),
					 expected->memory[address].offset);
	}
}

static void every_past_moment_agrees_with_a_replay(void **state)
{
	struct random random = { 4 };
	AUTO_FREE struct naive_machine *after = xcalloc(STEPS, sizeof(*after));

	for (int round = 0; round < ROUNDS; round++) {
		struct recording recording = { .features.hostname = "elsewhere" };
		struct naive_machine naive = { 0 };

		for (int step = 0; step < STEPS; step++) {
			vector_push(&recording.sideband,
				    random_step(&random, &naive, &recording.arena, step));
			after[step] = naive;
		}

		struct machine *machine = machine_new(&recording, (struct jit_roots){ 0 });

		for (int step = 0; step < STEPS; step++)
			for (int pid = 0; pid < PIDS; pid++)
				assert_process(machine, FIRST_PID + pid,
					       (struct moment){ step + 1, STEPS },
					       &after[step].processes[pid]);
		machine_free(machine);
		vector_fini(&recording.sideband);
		arena_fini(&recording.arena);
	}
}

static void unmapping_leaves_older_spaces_alone(void **state)
{
	struct address_spaces spaces = { 0 };
	space_id whole =
		address_space_map(&spaces, (space_id){ 0 }, (struct mapping){ 100, 200, 7 });
	space_id holed = address_space_unmap(&spaces, whole, 120, 150);

	assert_non_null(address_space_find(&spaces, whole, 120));
	assert_null(address_space_find(&spaces, holed, 120));
	assert_int_equal(address_space_find(&spaces, holed, 119)->end, 120);
	assert_int_equal(address_space_find(&spaces, holed, 150)->offset, 57);
	address_spaces_fini(&spaces);
}

static void each_mapping_costs_few_nodes(void **state)
{
	const uint64_t count = 20000;
	struct address_spaces spaces = { 0 };
	space_id space = { 0 };

	for (uint64_t i = 0; i < count; i++)
		space = address_space_map(&spaces, space, (struct mapping){ i * 2, i * 2 + 1 });
	assert_in_range(spaces.nodes.count, count, count * 40);
	address_spaces_fini(&spaces);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_past_moment_agrees_with_a_replay),
		cmocka_unit_test(unmapping_leaves_older_spaces_alone),
		cmocka_unit_test(each_mapping_costs_few_nodes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

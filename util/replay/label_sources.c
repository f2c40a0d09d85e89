#include "util/replay/label_sources.h"

uint8_t label_cpumode_of(struct locator *locator, uint64_t address, uint8_t otherwise)
{
	if (locator_mapping(locator, PERF_RECORD_MISC_USER, address))
		return PERF_RECORD_MISC_USER;
	if (locator_mapping(locator, PERF_RECORD_MISC_KERNEL, address))
		return PERF_RECORD_MISC_KERNEL;
	return otherwise;
}

static void read_comm(const struct label_input *input, struct label_value *value)
{
	value->text = task_name(input->task->settled_name, input->task->tid, &value->buffer);
}

static void read_thread_name(const struct label_input *input, struct label_value *value)
{
	value->text = task_name(input->task->last_name, input->task->tid, &value->buffer);
}

static void read_process_name(const struct label_input *input, struct label_value *value)
{
	int32_t pid = input->task->pid;
	struct task leader =
		machine_task(input->locator->machine, pid, pid, input->sample->head.moment);

	value->text = task_name(leader.last_name, pid, &value->buffer);
}

static void read_run(const struct label_input *input, struct label_value *value)
{
	value->text = input->locator->replay->run.text;
}

static void read_cgroup(const struct label_input *input, struct label_value *value)
{
	value->text = machine_cgroup(input->locator->machine, input->sample->cgroup) ?: "unknown";
}

static void read_time(const struct label_input *input, struct label_value *value)
{
	uint64_t time_ns = input->sample->head.time_ns;

	value->number = time_ns - time_ns % max_u64(input->request->time_quantum_ns, 1);
}

/** Only a stretch of wall time has one. */
static void read_state(UNUSED const struct label_input *input, UNUSED struct label_value *value)
{
}

static void read_data_address(const struct label_input *input, struct label_value *value)
{
	value->number = input->sample->addr;
	value->cpumode = label_cpumode_of(input->locator, value->number,
					  record_cpumode(&input->sample->head));
}

/** Equal for the same byte of memory, in whichever process. It keeps the offset in the page. */
static void read_data_identity(const struct label_input *input, struct label_value *value)
{
	const uint64_t address = input->sample->addr, page = 4096;
	const struct mapping *mapping =
		locator_mapping(input->locator, PERF_RECORD_MISC_USER, address);

	if (mapping && mapping->shared_bias)
		value->number = address + mapping->shared_bias;
	else if (!mapping &&
		 (!address || address >> 63 || label_cpumode_of(input->locator, address, 0)))
		value->number = address;
	else
		value->number = address + (hash_u64(input->task->pid) & -page);
}

/** util/types fills these in, once the samples have their functions. */
static void read_later(UNUSED const struct label_input *input, UNUSED struct label_value *value)
{
}

static void read_branch_from(const struct label_input *input, struct label_value *value)
{
	value->number = input->branch->from;
	value->cpumode = label_cpumode_of(input->locator, value->number, 0);
}

/** The source of the branch that was taken next, where that is known. */
static void read_branch_next(const struct label_input *input, struct label_value *value)
{
	const struct event *event =
		&input->locator->replay->recording->events.items[input->sample->head.event];

	if (event->made == MADE_BRANCHES)
		value->number = input->sample->ip;
	else if (input->branch_position && attr_has_all_branches(&event->attr))
		value->number = sample_branch(input->sample, input->branch_position - 1).from;
	value->cpumode = label_cpumode_of(input->locator, value->number, 0);
}

static void read_branch_to(const struct label_input *input, struct label_value *value)
{
	value->number = input->branch->to;
	value->cpumode = label_cpumode_of(input->locator, value->number, 0);
}

/** The target of the branch before, unless an interrupt or a filter has hidden others between. */
static void read_block_start(const struct label_input *input, struct label_value *value)
{
	const struct event *event =
		&input->locator->replay->recording->events.items[input->sample->head.event];

	if (input->branch_position + 1 == sample_branch_count(input->sample) ||
	    !attr_has_all_branches(&event->attr))
		return;

	uint64_t start = sample_branch(input->sample, input->branch_position + 1).to,
		 end = input->branch->from;
	uint8_t cpumode = label_cpumode_of(input->locator, end, 0);
	const struct mapping *mapping = locator_mapping(input->locator, cpumode, end);

	if (mapping && start <= end && mapping_contains(mapping, start))
		*value = (struct label_value){ .number = start, .cpumode = cpumode };
}

static void read_data_line(const struct label_input *input, struct label_value *value)
{
	uint32_t line_size = input->locator->replay->recording->features.cache_line_size ?: 64;

	read_data_address(input, value);
	value->number -= value->number % line_size;
}

static void read_socket(const struct label_input *input, struct label_value *value)
{
	const struct u32_vector *sockets =
		&input->locator->replay->recording->features.socket_of_cpu;
	uint32_t cpu = input->sample->head.cpu;

	value->number =
		cpu < sockets->count ? (uint64_t)(int32_t)sockets->items[cpu] : LABEL_ABSENT;
}

static void read_mapping_size(const struct label_input *input, struct label_value *value)
{
	const struct mapping *mapping = locator_mapping(
		input->locator, record_cpumode(&input->sample->head), input->sample->ip);

	value->number = mapping ? mapping->end - mapping->start : LABEL_ABSENT;
}

#define BRANCHES_READER(member)                                                  \
	static void read_branches_##member(const struct label_input *input,      \
					   struct label_value *value)            \
	{                                                                        \
		for (size_t i = 0; i < sample_branch_count(input->sample); i++)  \
			value->number += sample_branch(input->sample, i).member; \
	}

BRANCHES_READER(predicted)
BRANCHES_READER(aborted)
BRANCHES_READER(cycles)

#define NUMBER_READER(name, expression)                                                     \
	static void read_##name(const struct label_input *input, struct label_value *value) \
	{                                                                                   \
		value->number = (expression);                                               \
	}

// A pid or tid of -1, which a task has at the very end of its exit, comes out as LABEL_ABSENT.
NUMBER_READER(pid, (int64_t)input->task->pid)
NUMBER_READER(tid, (int64_t)input->task->tid)
NUMBER_READER(cpu, (int64_t)input->sample->head.cpu)
NUMBER_READER(weight, input->sample->weight)
NUMBER_READER(instruction_latency, input->sample->instruction_latency)
NUMBER_READER(ip, input->sample->ip)
NUMBER_READER(virtual_address, input->sample->addr)
NUMBER_READER(physical_address, input->sample->physical_addr)
NUMBER_READER(retire_latency, input->sample->retire_latency)
NUMBER_READER(code_page, input->sample->code_page_size)
NUMBER_READER(data_page, input->sample->data_page_size)
NUMBER_READER(transaction, input->sample->transaction)
NUMBER_READER(branch_count, sample_branch_count(input->sample))
NUMBER_READER(data_source, input->sample->data_source)
NUMBER_READER(cycles, input->branch->cycles)
NUMBER_READER(aborted, input->branch->aborted)
NUMBER_READER(in_transaction, input->branch->in_transaction)
NUMBER_READER(mispredicted, input->branch->mispredicted ? 1
			    : input->branch->predicted	? 0
							: LABEL_ABSENT)

#define OF_TASK .is_of_task = true
#define NEEDS(bits, flag) .fields = (bits), .record_flag = (flag)
#define DERIVED .is_derived = true
#define OF_BRANCHES NEEDS(PERF_SAMPLE_BRANCH_STACK, "-b")
#define NEEDS_BRANCHES OF_BRANCHES, .is_of_branch = true
#define NEEDS_WEIGHT NEEDS(PERF_SAMPLE_WEIGHT_TYPE, "--weight")

const struct label_source label_sources[] = {
	{ { "comm", LABEL_STRING }, read_comm, OF_TASK },
	{ { "thread_name", LABEL_STRING }, read_thread_name, OF_TASK },
	{ { "process_name", LABEL_STRING }, read_process_name, OF_TASK },
	{ { "run", LABEL_STRING }, read_run, OF_TASK },
	{ { "pid", LABEL_NUMBER }, read_pid, OF_TASK },
	{ { "tid", LABEL_NUMBER }, read_tid, OF_TASK },
	{ { "cpu", LABEL_NUMBER }, read_cpu, NEEDS(PERF_SAMPLE_CPU, "--sample-cpu") },
	{ { "time", LABEL_NUMBER }, read_time, NEEDS(PERF_SAMPLE_TIME, "--timestamp") },
	{ { STATE_LABEL, LABEL_STRING }, read_state, .is_of_task = false },
	{ { "cgroup", LABEL_STRING }, read_cgroup, NEEDS(PERF_SAMPLE_CGROUP, "--all-cgroups") },
	{ { "weight", LABEL_NUMBER }, read_weight, NEEDS_WEIGHT },
	{ { "ins_lat", LABEL_NUMBER }, read_instruction_latency, NEEDS_WEIGHT },
	{ { "data_src", LABEL_NUMBER }, read_data_source, NEEDS(PERF_SAMPLE_DATA_SRC, "--data") },
	{ { "data_addr", LABEL_FRAME }, read_data_address, NEEDS(PERF_SAMPLE_ADDR, "--data") },
	{ { "data_vaddr", LABEL_NUMBER }, read_virtual_address, NEEDS(PERF_SAMPLE_ADDR, "--data") },
	{ { "data_identity", LABEL_NUMBER },
	  read_data_identity,
	  NEEDS(PERF_SAMPLE_ADDR, "--data") },
	{ { "data_paddr", LABEL_NUMBER },
	  read_physical_address,
	  NEEDS(PERF_SAMPLE_PHYS_ADDR, "--phys-data") },
	{ { "code_vaddr", LABEL_NUMBER }, read_ip, .is_of_task = false },
	{ { "type", LABEL_STRING }, read_later, OF_TASK },
	{ { "typeoff", LABEL_STRING }, read_later, OF_TASK },
	{ { "typecln", LABEL_STRING }, read_later, OF_TASK },
	{ { "type_outcome", LABEL_STRING }, read_later, OF_TASK },
	{ { "data_line", LABEL_FRAME },
	  read_data_line,
	  NEEDS(PERF_SAMPLE_ADDR, "--data"),
	  DERIVED },
	{ { "retire_lat", LABEL_NUMBER }, read_retire_latency, NEEDS_WEIGHT },
	{ { "code_page_size", LABEL_NUMBER },
	  read_code_page,
	  NEEDS(PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size") },
	{ { "data_page_size", LABEL_NUMBER },
	  read_data_page,
	  NEEDS(PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size") },
	{ { "transaction_flags", LABEL_NUMBER },
	  read_transaction,
	  NEEDS(PERF_SAMPLE_TRANSACTION, "--transaction") },
	{ { "cpu_socket", LABEL_NUMBER },
	  read_socket,
	  NEEDS(PERF_SAMPLE_CPU, "--sample-cpu"),
	  DERIVED },
	{ { "mapping_size", LABEL_NUMBER }, read_mapping_size, .is_of_task = false },
	{ { "branch_count", LABEL_NUMBER }, read_branch_count, OF_BRANCHES, DERIVED },
	{ { "branches_predicted", LABEL_NUMBER }, read_branches_predicted, OF_BRANCHES, DERIVED },
	{ { "branches_aborted", LABEL_NUMBER }, read_branches_aborted, OF_BRANCHES, DERIVED },
	{ { "branches_cycles", LABEL_NUMBER }, read_branches_cycles, OF_BRANCHES, DERIVED },
	{ { "block_start", LABEL_FRAME }, read_block_start, NEEDS_BRANCHES, DERIVED },
	{ { "branch_from", LABEL_FRAME }, read_branch_from, NEEDS_BRANCHES },
	{ { "branch_to", LABEL_FRAME }, read_branch_to, NEEDS_BRANCHES },
	{ { "branch_next", LABEL_FRAME }, read_branch_next, NEEDS_BRANCHES },
	{ { "mispredict", LABEL_NUMBER }, read_mispredicted, NEEDS_BRANCHES },
	{ { "cycles", LABEL_NUMBER }, read_cycles, NEEDS_BRANCHES },
	{ { "abort", LABEL_NUMBER }, read_aborted, NEEDS_BRANCHES },
	{ { "in_tx", LABEL_NUMBER }, read_in_transaction, NEEDS_BRANCHES },
	{ .read = NULL },
};

const struct label_source *label_source_find(const char *name)
{
	for (const struct label_source *source = label_sources; source->read; source++)
		if (!strcmp(source->label.name, name))
			return source;
	return NULL;
}

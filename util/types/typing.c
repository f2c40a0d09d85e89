#include "util/types/typing.h"

#include "util/base/radix_sort.h"
#include "util/system/parallel.h"
#include "util/types/flow.h"

struct leaf {
	uint64_t offset;  // first, for radix_sort()
	frame_id frame;
};

struct typed_dso {
	VECTOR(struct leaf) leaves;
	struct binary_types binary;

	// The function that was followed last.
	struct function_code code;
	struct data_accesses accesses;
	uint64_t entry;
};

/** Whether its samples have the address of the instruction that caused them. */
static bool is_exact(const struct attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->config != PERF_COUNT_SW_CPU_CLOCK &&
		       attr->config != PERF_COUNT_SW_TASK_CLOCK;
	// With a precision of 1 the address is that of the next instruction.
	return attr->type == PERF_TYPE_TRACEPOINT || bits_at(attr->flags, ATTR_PRECISE_IP, 2) >= 2;
}

static bool event_is_exact(const struct recording *recording, uint32_t position)
{
	if (position >= recording->events.count)
		return false;

	// The members of a group are sampled when its leader is.
	const struct event *event = &recording->events.items[position];
	const struct attr *attr = event->attr.sample_type & PERF_SAMPLE_READ
					  ? &recording->events.items[event->leader].attr
					  : &event->attr;

	return is_exact(attr) ||
	       starts_with(features_pmu_name(&recording->features, attr->type) ?: "", "ibs_");
}

/** Follows the function around @offset, unless it was the last. Returns its step, or NO_STEP. */
static uint32_t follow(const struct typing *typing, const struct function *function,
		       uint64_t offset)
{
	struct typed_dso *dso = &typing->dsos.items[function->dso.n];
	const struct dso *origin = typing->profile->dsos.items[function->dso.n].origin;
	struct code code = { 0 };

	if (!origin || function->is_object)
		return NO_STEP;
	error_free(image_code(replay_image(typing->replay, origin), offset, 1, &code));
	if (!code.size || code.machine != EM_X86_64 || !code.file)
		return NO_STEP;
	if (!dso->binary.image)
		binary_types_init(&dso->binary, &code);

	AUTO_VECTOR struct range_vector ranges = { 0 };
	uint64_t bias = offset - code.address;
	struct debug_index *index = dso->binary.types.index;
	uint32_t step = function_code_find(&dso->code, code.address);
	struct die die;

	if (step != NO_STEP)
		return step;

	bool has_dwarf = index && debug_index_function(index, code.address, &die);

	if (has_dwarf)
		die_add_ranges(&die, 0, &ranges);
	else
		vector_push(&ranges,
			    (struct range){ .start = function->start - bias,
					    .end = function->start - bias + function->size });
	if (!ranges.count || (dso->code.count && dso->entry == ranges.items[0].start))
		return NO_STEP;
	dso->entry = ranges.items[0].start;
	function_code_read(&dso->code, typing->decoder, code.image, bias, &ranges);
	// With lines alone, as from -g1 or an assembler, a slot of the stack may be any variable.
	flow_run(&dso->binary, &dso->code,
		 has_dwarf && debug_index_has_types(index, &die) ? &die : NULL, &dso->accesses);
	return function_code_find(&dso->code, code.address);
}

static void type_dso(void *context, UNUSED unsigned worker, size_t position)
{
	const struct typing *typing = context;
	struct typed_dso *dso = &typing->dsos.items[position];

	vector_radix_sort(&dso->leaves);
	vector_each(leaf, &dso->leaves) {
		const struct function *function = frame_function(
			typing->profile, profile_frame(typing->profile, leaf->frame));
		uint32_t step = function ? follow(typing, function, leaf->offset) : NO_STEP;
		struct data_access *accesses = typing->of_frame[leaf->frame.n];

		if (step == NO_STEP)
			continue;
		accesses[false] = flow_before(&dso->code, &dso->accesses, step);
		accesses[true] = dso->accesses.items[step];
	}
}

struct error *typing_init(struct typing *typing, const struct replay *replay,
			  const struct profile *profile, const struct entry *entries, size_t count)
{
	*typing = (struct typing){ replay, profile,
				   .of_frame = xcalloc(profile->frames.count + 1,
						       sizeof(*typing->of_frame)) };
	vector_resize(&typing->dsos, profile->dsos.count);
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = &entries[i];
		const struct frame *frame = profile_frame(profile, entry->leaf);
		struct data_access *accesses = typing->of_frame[entry->leaf.n];

		if (!accesses->outcome)
			vector_push(&typing->dsos.items[frame->dso.n].leaves,
				    (struct leaf){ frame_address(frame), entry->leaf });
		accesses[false].outcome = accesses[true].outcome = DATA_WITHOUT_CODE;
	}

	struct error *error = x86_decoder_new(true, false, &typing->decoder);

	if (!error)
		parallel_for(replay->jobs, typing->dsos.count, type_dso, typing);
	return error;
}

void typing_fini(struct typing *typing)
{
	vector_each(dso, &typing->dsos) {
		vector_fini(&dso->leaves);
		vector_fini(&dso->code);
		vector_fini(&dso->accesses);
		binary_types_fini(&dso->binary);
	}
	vector_fini(&typing->dsos);
	free(typing->of_frame);
	free(typing->decoder);
}

const struct data_access *typing_of(const struct typing *typing, const struct entry *entry)
{
	return &typing->of_frame[entry->leaf.n]
				[event_is_exact(typing->replay->recording, entry->event)];
}

struct data_access typing_of_instruction(struct typing *typing, const struct function *function,
					 uint64_t offset)
{
	uint32_t step = follow(typing, function, offset);

	return step == NO_STEP ? (struct data_access){ .outcome = DATA_WITHOUT_CODE }
			       : typing->dsos.items[function->dso.n].accesses.items[step];
}

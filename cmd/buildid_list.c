#include "cmd/common/query_options.h"
#include "util/elf/elf_file.h"
#include "util/locate/host_kernel.h"

struct options {
	bool with_hits, kernel;
};

#define AT(member) offsetof(struct options, member)

static const struct cli_option option_group[] = {
	{ "with-hits", 'H', CLI_FLAG, AT(with_hits), NULL,
	  "list only the binaries that occur in a sample" },
	{ "kernel", 'k', CLI_FLAG, AT(kernel), NULL, "show the running kernel's build-id instead" },
	{ 0 },
};

static void add_row(struct text *text, const struct build_id *id, const char *path)
{
	text_printf(text, "%-*s ", 2 * BUILD_ID_MAX_SIZE, build_id_format(id).hex);
	text_add_visible(text, path);
	text_add_char(text, '\n');
}

static struct error *print_alone(struct invocation *invocation, struct build_id id,
				 const char *owner)
{
	if (!id.size)
		return error_new("%s has no build-id", owner);
	text_printf(&invocation_output(invocation)->text, "%s\n", build_id_format(&id).hex);
	return NULL;
}

static int compare_dsos(const void *left, const void *right, UNUSED void *context)
{
	return COMPARE((*(const struct dso *const *)left)->index,
		       (*(const struct dso *const *)right)->index);
}

static struct error *print_hit(struct invocation *invocation)
{
	AUTO(interner_fini) struct interner rows = { 0 };
	AUTO_VECTOR VECTOR(const struct dso *) dsos = { 0 };

	invocation->answer.replay.raw_stacks = true;  // so that no binary is read

	struct error *error = query_sum(&invocation->answer, &(struct request){ .stacks = true });

	if (error)
		return error;
	vector_each(dso, &invocation->answer.profile->dsos)
		if (dso->origin && dso->kind != DSO_DATA)
			vector_push(&dsos, dso->origin);
	vector_sort(&dsos, compare_dsos, NULL);
	vector_each(dso, &dsos) {
		AUTO(text_fini) struct text row = { 0 };

		add_row(&row, &(*dso)->build_id, (*dso)->path);
		interner_add_string(&rows, text_string(&row));
	}
	for (uint32_t i = 0; i < interner_count(&rows); i++)
		text_add(&invocation_output(invocation)->text, interner_get(&rows, i));
	return NULL;
}

static struct error *print_recorded(struct invocation *invocation, bool with_hits)
{
	invocation->given.no_itrace = !with_hits;

	struct error *error = prepare_query(invocation) ?: ask_for_samples(invocation, NULL);

	if (error)
		return error;
	// Without a table the ids are in the MMAP2 records, and perf lists those that were hit.
	if (with_hits || !invocation->answer.replay.recording->features.build_ids.count)
		return print_hit(invocation);
	vector_each(listed, &invocation->answer.replay.recording->features.build_ids)
		add_row(&invocation_output(invocation)->text, &listed->id, listed->path);
	return NULL;
}

struct error *buildid_list_command(struct invocation *invocation)
{
	struct options options = { 0 };
	const struct cli_group groups[] = {
		{ input_option_group, invocation },
		{ option_group, &options },
		{ 0 },
	};
	struct error *error = cli_parse(&(struct cli){ .groups = groups }, invocation);
	struct elf_file *file = NULL;

	if (error || invocation->asked_for_help)
		return error;
	if (options.kernel)
		return print_alone(invocation, host_kernel_build_id(), "the running kernel");
	if (invocation->given.paths.count == 1)
		error_free(elf_file_open(invocation->given.paths.items[0], &file));
	if (!file)
		return print_recorded(invocation, options.with_hits);
	error = print_alone(invocation, file->build_id, file->path);
	elf_file_free(file);
	return error;
}

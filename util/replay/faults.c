#include "util/replay/faults.h"

#include "util/locate/debuginfod.h"

const struct warning_kind *fault_text(enum fault fault)
{
	static const char *const kinds[FAULT_COUNT] = {
		[FAULT_OTHER_BUILD] = "other-build",
		[FAULT_CHANGED] = "changed-binary",
		[FAULT_MISSING] = "missing-binary",
		[FAULT_STRIPPED] = "stripped-binary",
		[FAULT_GAP] = "stripped-binary/gap",
		[FAULT_KERNEL] = "no-kernel-symbols",
		[FAULT_JIT] = "no-jit-symbols",
		[FAULT_JIT_DOUBT] = "doubtful-jit-symbols",
		[FAULT_NO_LINES] = "no-lines",
		[FAULT_KERNEL_CUT] = "no-kernel-symbols/cut",
		[FAULT_JIT_OTHER_RUN] = "no-jit-symbols/other-run",
		[FAULT_GO_LAYOUT] = "unknown-go-layout",
	};

	return warning_kind(kinds[fault]);
}

/** What was tried later, for lines, depends on the other inputs that share @image. */
static const char *first_reason(const struct image *image, enum attempt_outcome outcome)
{
	for (size_t i = 0; i < image->load_attempts; i++)
		if (image->files.attempts.items[i].outcome == outcome)
			return image->files.attempts.items[i].reason;
	return NULL;
}

static const char *timeout_of(const struct image *image)
{
	for (size_t i = 0; i < image->load_attempts; i++)
		if (!strcmp(image->files.attempts.items[i].reason ?: "", DEBUGINFOD_TIMED_OUT))
			return DEBUGINFOD_TIMED_OUT;
	return NULL;
}

static struct diagnosis diagnose_file(const struct image *image)
{
	const char *change = first_reason(image, ATTEMPT_CONTRADICTED);
	const char *other_build = first_reason(image, ATTEMPT_OTHER_BUILD);

	if (image->files.trust == TRUST_CONTRADICTED && !image->symbols_path)
		return (struct diagnosis){ FAULT_CHANGED,
					   change ?: "the listed build-id is another file's",
					   true };
	if (image->files.symbols && !image->files.has_mini_symbols &&
	    elf_file_has_symtab(image->files.symbols))
		return (struct diagnosis){ .fault = FAULT_GAP };
	if (image->files.runtime || image->symbols_path)
		return (struct diagnosis){ FAULT_STRIPPED,
					   other_build ? "a debug file was refused for its build-id"
						       : timeout_of(image),
					   !image->symbols_path };
	if (other_build)
		return (struct diagnosis){ FAULT_OTHER_BUILD, other_build, true };
	return (struct diagnosis){ FAULT_MISSING,
				   first_reason(image, ATTEMPT_UNUSABLE) ?: timeout_of(image),
				   true };
}

static struct diagnosis diagnose(const struct image *image)
{
	bool is_nameless = !image->symbols_path;
	const char *unusable = first_reason(image, ATTEMPT_UNUSABLE);
	const char *contradiction = first_reason(image, ATTEMPT_CONTRADICTED);

	switch (image->dso->kind) {
	case DSO_FILE:
		return diagnose_file(image);
	case DSO_VDSO:	// every vdso is stripped, and nothing mends that
		return (struct diagnosis){ is_nameless ? FAULT_MISSING : FAULT_NONE, NULL, true };
	case DSO_KERNEL:
	case DSO_MODULE:
		if (image->files.kallsyms_cut)
			return (struct diagnosis){ FAULT_KERNEL_CUT, NULL, false };
		return (struct diagnosis){ is_nameless ? FAULT_KERNEL : FAULT_NONE,
					   contradiction ?: unusable ?: first_reason(image, ATTEMPT_OTHER_BUILD),
					   true };
	case DSO_JIT:
	case DSO_JITDUMP:
		if (first_reason(image, ATTEMPT_ACCEPTED))
			return (struct diagnosis){ FAULT_JIT_DOUBT,
						   first_reason(image, ATTEMPT_ACCEPTED), true };
		if (contradiction && is_nameless)
			return (struct diagnosis){ FAULT_JIT_OTHER_RUN, contradiction, true };
		return (struct diagnosis){ FAULT_JIT, unusable, is_nameless };
	default:
		return (struct diagnosis){ .fault = FAULT_NONE };
	}
}

struct diagnosis fault_diagnose(const struct image *image)
{
	// Another input that reads lines may be adding to the image's files.
	pthread_mutex_t *lock = (pthread_mutex_t *)&image->lock;

	pthread_mutex_lock(lock);

	struct diagnosis diagnosis = diagnose(image);

	pthread_mutex_unlock(lock);
	return diagnosis;
}

#include "util/replay/faults.h"

static const struct fault_text texts[FAULT_COUNT] = {
	[FAULT_OTHER_BUILD] = { "lack names",
				"the file has another build-id than was recorded, so it is not used",
				"give the recorded build with --debug-dir or --archive, or record again" },
	[FAULT_CHANGED] = { "may have wrong names",
			    "no build-id was recorded, and the file looks changed since",
			    "give the original with --symfs, or record again with --buildid-mmap" },
	[FAULT_MISSING] = { "lack names", "the file is missing or cannot be read",
			    "use --symfs or --debug-dir, or run 'perfsift archive' where it was recorded" },
	[FAULT_STRIPPED] = { "lack names", "the file is stripped",
			     "install its debug package, set DEBUGINFOD_URLS, or give an unstripped copy with --debug-dir" },
	[FAULT_KERNEL] = { "lack names", "the kernel's symbols are unavailable",
			   "give --kallsyms or --vmlinux, or run 'perfsift archive' as root where it was recorded" },
	[FAULT_JIT] = { "lack names", "no perf map or jitdump covers the JIT code",
			"have the runtime write one (node --perf-basic-prof, python -X perf, java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit)" },
	[FAULT_JIT_DOUBT] = { "may have wrong names",
			      "the runtime's file may not fit the recording",
			      "give the right perf map with --symfs, or record a whole jitdump with -k mono" },
	[FAULT_NO_LINES] = { "lack source lines", "there is no line information",
			     "build with -g (Cargo: debug = true) or install the debug package; for the kernel, give --vmlinux" },
};

const struct fault_text *fault_text(enum fault fault)
{
	return &texts[fault];
}

/** What was tried later, for lines, depends on the other inputs that share @image. */
static const char *first_reason(const struct image *image, enum attempt_outcome outcome)
{
	for (size_t i = 0; i < image->load_attempts; i++)
		if (image->files.attempts.items[i].outcome == outcome)
			return image->files.attempts.items[i].reason;
	return NULL;
}

static struct diagnosis diagnose_file(struct change_detector *detector, const struct image *image)
{
	const char *change = change_detector_check(detector, image);
	const char *other_build = first_reason(image, ATTEMPT_OTHER_BUILD);

	if (change)
		return (struct diagnosis){ FAULT_CHANGED, change, true };
	if (image->files.runtime || image->symbols_path)
		return (struct diagnosis){ FAULT_STRIPPED,
					   other_build ? "a debug file was refused for its build-id"
						       : NULL,
					   !image->symbols_path };
	if (other_build)
		return (struct diagnosis){ FAULT_OTHER_BUILD, other_build, true };
	return (struct diagnosis){ FAULT_MISSING, first_reason(image, ATTEMPT_UNUSABLE), true };
}

static struct diagnosis diagnose(struct change_detector *detector, const struct image *image)
{
	bool is_nameless = !image->symbols_path;
	const char *unusable = first_reason(image, ATTEMPT_UNUSABLE);

	switch (image->dso->kind) {
	case DSO_FILE:
		return diagnose_file(detector, image);
	case DSO_VDSO:	// every vdso is stripped, and nothing mends that
		return (struct diagnosis){ is_nameless ? FAULT_MISSING : FAULT_NONE, NULL, true };
	case DSO_KERNEL:
	case DSO_MODULE:
		return (struct diagnosis){ is_nameless ? FAULT_KERNEL : FAULT_NONE,
					   unusable ?: first_reason(image, ATTEMPT_OTHER_BUILD),
					   true };
	case DSO_JIT:
	case DSO_JITDUMP:
		if (first_reason(image, ATTEMPT_ACCEPTED))
			return (struct diagnosis){ FAULT_JIT_DOUBT,
						   first_reason(image, ATTEMPT_ACCEPTED), true };
		return (struct diagnosis){ FAULT_JIT, unusable, is_nameless };
	default:
		return (struct diagnosis){ .fault = FAULT_NONE };
	}
}

struct diagnosis fault_diagnose(struct change_detector *detector, const struct image *image)
{
	// Another input that reads lines may be adding to the image's files.
	pthread_mutex_t *lock = (pthread_mutex_t *)&image->lock;

	pthread_mutex_lock(lock);

	struct diagnosis diagnosis = diagnose(detector, image);

	pthread_mutex_unlock(lock);
	return diagnosis;
}

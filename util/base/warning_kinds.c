/** Every warning's wording. A code is a promise: it is never renamed, or given another meaning. */
#include "util/base/warning.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
// clang-format off
#define NAMES(code, effect, cause, cure) \
	{ code, "{fine_share} of the samples {callers}" effect " in {subjects}< and {count} more>: " cause, cure, cause }

static const struct warning_kind kinds[] = {
	// The recording.
	{ "incomplete", "{input} is incomplete: {detail}; using the whole records that it has" },
	{ "incomplete/stored", "{input} was made from an incomplete recording" },
	{ "lost-samples", "{input}: {count:sample was|samples were} lost while recording ({share})",
	  "record again with a larger buffer (perf record -m 16M) or a lower rate (-F)" },
	{ "lost-samples/records", "{input}: {count:record was|records were} lost while recording ({share})",
	  "record again with a larger buffer (perf record -m 16M) or a lower rate (-F)" },
	{ "lost-samples/stored", "{input}: {count} samples were lost while recording" },
	{ "throttled", "{input}: the kernel throttled {1}, and so about {count:sample was|samples were} lost ({share})",
	  "record again at a lower rate (-F), or raise kernel.perf_event_max_sample_rate" },
	{ "orphan-samples", "{input}: skipped {count:sample|samples} with an id that no event has; the file may be damaged" },
	{ "damaged-samples", "{input}: {count} damaged sample records were left out" },
	{ "damaged-samples/stream", "{input}: damaged records were left out" },
	{ "damaged-records", "{input}: skipped {count:damaged record|damaged records}; some names may be missing" },
	{ "unknown-records", "{input}: skipped {count:record|records} of unknown type (such as {total}), from a newer perf or another recorder" },
	{ "unknown-fields", "{input}: its samples have fields that this version does not know, so others may be misread",
	  "try a newer perfsift" },
	{ "hardware-trace", "{input} holds a hardware trace, which is not decoded",
	  "'perf inject --itrace' turns it into samples" },
	{ "hardware-trace/cause", "{input} holds a hardware trace, which is not decoded: {detail}" },
	{ "hardware-trace/option", "--itrace: '{1}' is not supported, and has no effect" },
	{ "trace-lost", "{input}: the trace has {count:gap|gaps} where its buffer was full",
	  "record with a larger buffer (perf record -m,128M), or trace less with --filter" },
	{ "trace-lost/overflow", "{input}: the trace has {count:overflow|overflows}, where the processor could not write it fast enough",
	  "record without cyc and noretcomp, or trace less with --filter" },
	{ "trace-lost/code", "{input}: {share} of the trace cannot be followed, in {count:place|places}, for want of the code of {subjects}",
	  "supply the files with --symfs or --archive; for the kernel, record with --kcore; --itrace=qi needs no code" },
	{ "trace-lost/mismatch", "{input}: the trace does not fit the code in {count:place|places}, and {share} of it was skipped",
	  "supply the files that ran; for the kernel, record with --kcore" },
	{ "trace-lost/damaged", "{input}: the trace is damaged in {count:place|places}, and {share} of it was skipped" },
	{ "no-samples", "{input} has no samples", "record for longer, or at a higher frequency (-F)" },
	{ "no-samples/cycles", "the branches of {input} have no cycles", "record on a processor that counts them, as Intel's do from Skylake on" },
	{ "no-samples/stored", "{input} has no samples" },
	{ "no-field", "{input}: the samples have no {1}", "record with 'perf record {detail}'" },
	{ "no-field/weight", "{input}: the samples have no {1}, so each counts as 1", "record with 'perf mem record'" },
	{ "no-field/stored", "{input} is a stored profile whose samples have no {1}" },
	{ "no-times", "{input}: samples have no times, so their order on the timeline means nothing, though the totals are right" },
	{ "idle-input", "nothing came on standard input, so {1} was read",
	  "give -i - to wait for it, or -i {1} not to" },

	// Names.
	NAMES("other-build", "lack names", "the file has another build-id than was recorded, so it is not used",
	      "give the recorded build with --debug-dir or --archive, or record again"),
	NAMES("changed-binary", "lack names", "the file has changed or is not the one that ran, so it is not used",
	      "give the original with --symfs, or record again with --buildid-mmap; --trust-files uses it all the same"),
	NAMES("missing-binary", "lack names", "the file is missing or cannot be read",
	      "use --symfs or --debug-dir, or run 'perfsift archive' where it was recorded"),
	NAMES("stripped-binary", "lack names", "the file is stripped",
	      "install its debug package, set DEBUGINFOD_URLS, or give an unstripped copy with --debug-dir"),
	NAMES("no-kernel-symbols", "lack names", "the kernel's symbols are unavailable",
	      "give --kallsyms or --vmlinux, or run 'perfsift archive' as root where it was recorded"),
	NAMES("no-kernel-symbols/cut", "lack names", "the kallsyms file is cut short",
	      "give a whole copy with --kallsyms"),
	NAMES("no-jit-symbols/other-run", "lack names", "the perf map or jitdump is of another run, so it is not used",
	      "give the right one with --symfs; --trust-files uses this one all the same"),
	NAMES("no-jit-symbols", "lack names", "no perf map or jitdump covers the JIT code",
	      "have the runtime write one (node --perf-basic-prof, python -X perf, DOTNET_PerfMapEnabled=1, java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit)"),
	NAMES("doubtful-jit-symbols", "may have wrong names", "the jitdump is cut short, or timed by another clock",
	      "record a whole jitdump with -k mono"),
	NAMES("no-lines", "lack source lines", "there is no line information",
	      "build with -g (Cargo: debug = true) or install the debug package; for the kernel, give --vmlinux"),
	NAMES("unknown-go-layout", "may lack inlined calls", "the tables of this release of Go have a layout that is not known",
	      "build without -ldflags=-w, or use a newer perfsift"),
	{ "no-mappings", "{input}: {fine_share} of the samples lack names: the records of their mappings were overwritten",
	  "with --overwrite, stop perf while the program still runs, or record with a larger buffer (-m)" },
	{ "no-mappings/earlier", "{input}: {fine_share} of the samples lack names: the records of their mappings went to an earlier file",
	  "with --switch-output, record running processes (-p or -a), whose mappings perf lists in each file" },
	{ "no-mappings/unlisted", "{input}: {fine_share} of the samples lack names: perf did not list the mappings of running processes",
	  "record without --synth" },
	{ "no-lines/annotate", "{1} has no line information (functions without: {count})", "see 'perfsift info'" },
	{ "unused-file", "{1} is not used: {detail}" },
	{ "unused-file/symfs", "--symfs: {1} is not a folder, so no binary is found there" },

	// Stacks.
	{ "partial-stacks", "{share} of samples have incomplete stacks, so outer callers are undercounted: {detail}" },
	{ "partial-stacks/stored", "{input}: {share} of the stacks were cut short, so their outer callers are missing",
	  "--partial-root gathers them" },
	{ "no-frame-pointers", "{share} of samples have no callers or false ones, as the code keeps no frame pointers",
	  "record with --call-graph dwarf, or build with -fno-omit-frame-pointer (Rust: -C force-frame-pointers=yes)" },
	{ "no-field/threads", "{input} has no counts of threads", "record with 'perf record --stat'" },
	{ "no-stacks", "{input} has no call chains", "record with 'perf record -g'" },
	{ "no-stacks/side", "{input} has no call stacks, so only self costs can be compared" },
	{ "no-stacks/branches", "branches are counted, which have no call chains", "give --no-branch-stack for those" },

	// What is selected and shown.
	{ "nothing-selected", "no samples pass the filters" },
	{ "nothing-selected/name", "no samples pass the filters: {1} '{2}' matches nothing" },
	{ "nothing-selected/where", "no samples pass --where" },
	{ "nothing-selected/frames", "no sample has a {1} frame" },
	{ "nothing-selected/functions", "the functions that were named are in no sample that is shown" },
	{ "nothing-selected/calls", "no calls were recorded, or none pass the filters" },
	{ "unmatched-value", "--where: no sample has {1}={2}", "choose from:{detail}" },
	{ "unmatched-value/pattern", "{1} '{2}' matches nothing" },
	{ "unmatched-value/glob", "{1}: '{2}' matches no row" },
	{ "unlabelled-samples", "--where: {count} of {total} samples have no {1}, and are left out",
	  "the value {detail} stands for them" },
	{ "inapplicable-key", "{1} is not a tracepoint, so it has no trace output",
	  "choose other keys, as with --sort comm,dso,symbol" },
	{ "inapplicable-key/state", "only wall time and off-CPU time have a {1}", "add --wall or --off-cpu" },
	{ "events-left-out", "only the event {1} is shown, of {count}", "choose one with --event" },
	{ "threads-left-out", "the chart has room for {total} threads at a time, and leaves out {count}",
	  "choose some with --tid or --comms" },

	// Several inputs, and stored profiles.
	{ "ignored-run/input", "{input} repeats a recording that is in {1}, which counts once< ({count} of the inputs repeat an earlier one)>" },
	{ "ignored-run", "{input} repeats a run of the {1}, which counts once" },
	{ "empty-side", "{input}<, like {count} more of the inputs,> has no samples within {detail}" },
	{ "empty-side/event", "{input} has no samples of {1} to show, so all its shares are 0" },
	{ "uncompared-event", "the event {1} is not compared, as {input} lacks it" },
	{ "unmoved-code", "{input} stayed in the same pages of memory for all runs, which can make one of its functions seem slower or faster",
	  "keep it on a disk and not on tmpfs, and run it nowhere else meanwhile" },
	{ "replaced-label", "{input} had another {1}, which the given label replaces" },
	{ "unknown-doubt", "{input} was stored with the warning {1}, which this version does not know",
	  "try a newer perfsift" },
	{ "counts-branches", "{input} counts branches, and not samples" },

	// Off-CPU time and timed calls.
	{ "no-off-cpu-time", "{input} has no off-CPU time" },
	{ "off-cpu-no-stack", "{input}: {share} of the off-CPU time has no stack, and is under {1}" },
	{ "off-cpu-at-start", "{input}: the recording began with {count:thread|threads} off the CPU; the time before a thread first ran has no stack, and an unknown state" },
	{ "off-cpu-at-end", "{input}: the recording ended with {count:thread|threads} off the CPU; that time is counted up to the end ({share} of all)" },
	{ "off-cpu-left-out", "{input}: left out {count} of {total} off-CPU intervals, which span lost records or have no recorded end",
	  "record all CPUs, with a larger buffer (-m 16M)" },
	{ "off-cpu-totals", "{input}: {share} of the off-CPU time is in totals that have no time or CPU, which --time and --cpu leave out" },
	{ "wall-lacks/clock", "{input} has no clock samples, so the running time ({share} of all) has no stacks" },
	{ "wall-lacks/wake-ups", "{input} has no wake-ups, so the sleeps ({share} of all time) have no wakers, and there is no critical path" },
	{ "wall-lacks/futexes", "{input} has no futex calls, so the sleeps on futexes ({share} of all time) have no addresses" },
	{ "wall-unknown", "{input}: switches were lost, so the state of {share} of the time is unknown" },
	{ "wall-unknown/turns", "{input}: the wait before {count} of {total} turns on a CPU is unknown, as a switch or a wake-up was not recorded" },
	{ "unpaired-events/locks", "{input}: {count} of {total} waits for locks are not timed, as their beginnings or ends were not recorded" },
	{ "unpaired-events", "{count:entry|entries} and {total:exit|exits} are unpaired, and not timed: {detail}" },
	{ "calls-too-deep", "probed calls were open more than {count} deep, where Linux reports no returns; the times of a function that recursed so deep are wrong" },
	{ "unnamed-frames", "{count} of {total} frames of the slowest calls have no name",
	  "'perfsift info' shows which symbols are missing" },

	// Settings.
	{ "unused-setting", "line {count} of {1} is not used: {detail}" },
	// Annotation.
	{ "no-code", "{detail} (functions left out: {count})" },
	{ "untyped", "{share} of the samples have no data type: {detail}" },
	{ "unknown-architecture", "capstone cannot disassemble the architecture of {1}< (and {count:more file|more files})> (ELF machine {total}), so its instructions are raw words" },
	{ "raw-instructions", "{1}< (and {count:more function|more functions})> holds data, or instructions that capstone does not know; they are shown raw" },
	{ "missing-source", "cannot read {1}< (and {count:more source file|more source files})>",
	  "if it has moved, give --source-prefix OLD=NEW" },
	{ "newer-source", "{1}< (and {count:more source file|more source files})> is not shown, as it has changed since {2} was built: {detail}",
	  "give the original's folder with --source-prefix OLD=NEW; --trust-files shows it all the same" },

	// Profiles for compilers.
	{ "thin-profile", "{1} has only {count} {2}, which is too few to guide a compiler",
	  "record for longer or more often (-F), or merge recordings, to get {total} at the least" },
	{ "unverified-binary", "the recording has no build-id for {1}, so nothing shows that it is the build that ran",
	  "link with -Wl,--build-id, and record without -B" },
	{ "binary-not-recorded", "{count} of {total} recordings have no samples in {1}, and add nothing" },
	{ "unplaced-counts", "{share} of the counts in {1} are in code without debug information, and are left out",
	  "build all of it with {2}" },
	{ "no-discriminators", "{1} has no discriminators, so the branches within a line cannot be told apart",
	  "build it with -fdebug-info-for-profiling" },
	{ "other-compiler", "{1} has code that was built by {2}, whose lines and inlined calls fit {detail} poorly",
	  "record a build by {detail}" },
	{ "no-relocations", "{1} has no relocations, without which BOLT cannot move functions",
	  "link it with -Wl,--emit-relocs, and record it again" },
	{ "impossible-ranges", "{share} of the ranges between branches in {1} cannot have run, and are left out",
	  "if the processor records branches wrongly, give --no-branch-stack" },

	// What is passed on.
	{ "left-out", "{1}< (and {count:more file|more files})> is left out, as nothing vouches for it and it lies outside the current folder",
	  "if it may be passed on, name its folder with --debug-dir, or give a kallsyms with --kallsyms" },
	{ "left-out/page", "{1}< (and {count:more file|more files})> is left out of the page, as nothing vouches for it and it lies outside the current folder",
	  "if it may be passed on, name its folder with --source-prefix or --debug-dir" },
};
// clang-format on

const struct warning_kind *warning_kind(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
		if (!strcmp(kinds[i].name, name))
			return &kinds[i];
	return NULL;
}

#include "ui/info/header.h"

#include <inttypes.h>

#include "ui/info/attr_text.h"
#include "ui/info/evlist.h"
#include "ui/write/quantity.h"

enum {
	NS_PER_US = 1000,
	NS_PER_MS = 1000000,
	COMPRESSION_ZSTD = 1,
};

static const char *const feature_names[FEATURE_KNOWN_LIMIT] = {
	NULL,
	"TRACING_DATA",
	"BUILD_ID",
	"HOSTNAME",
	"OSRELEASE",
	"VERSION",
	"ARCH",
	"NRCPUS",
	"CPUDESC",
	"CPUID",
	"TOTAL_MEM",
	"CMDLINE",
	"EVENT_DESC",
	"CPU_TOPOLOGY",
	"NUMA_TOPOLOGY",
	"BRANCH_STACK",
	"PMU_MAPPINGS",
	"GROUP_DESC",
	"AUXTRACE",
	"STAT",
	"CACHE",
	"SAMPLE_TIME",
	"MEM_TOPOLOGY",
	"CLOCKID",
	"DIR_FORMAT",
	"BPF_PROG_INFO",
	"BPF_BTF",
	"COMPRESSED",
	"CPU_PMU_CAPS",
	"CLOCK_DATA",
	"HYBRID_TOPOLOGY",
	"PMU_CAPS",
	"CPU_DOMAIN_INFO",
	"E_MACHINE",
	"CLN_SIZE",
};

static void print_string(struct text *text, const char *label, const char *value)
{
	text_printf(text, "# %s : ", label);
	text_add_visible(text, value);
	text_add_char(text, '\n');
}

static void add_local_time(struct text *text, const char *format, time_t seconds)
{
	char buffer[64];
	struct tm local;

	if (localtime_r(&seconds, &local))
		text_add_bytes(text, buffer, strftime(buffer, sizeof(buffer), format, &local));
}

static void print_command_line(const struct features *features, struct text *text)
{
	text_add(text, "# cmdline : ");
	vector_each(word, &features->command_line) {
		text_add_visible(text, *word);
		text_add_char(text, ' ');
	}
	text_add_char(text, '\n');
}

static void print_events(const struct recording *recording, struct text *text)
{
	vector_each(event, &recording->events) {
		if (event->made)
			continue;
		text_add(text, "# event : name = ");
		text_add_visible(text, event->name);
		text_add(text, ", ");
		for (size_t i = 0; i < event->ids.count; i++)
			text_printf(text, "%s%" PRIu64, i ? ", " : ", id = { ",
				    event->ids.items[i]);
		text_add(text, event->ids.count ? " }, " : ", ");
		attr_text_add(text, &event->attr, &recording->features, " = ");
		text_add_char(text, '\n');
	}
}

static void print_pmus(const struct features *features, struct text *text)
{
	text_add(text, features->pmus.count ? "# pmu mappings: " : "# pmu mappings: not available");
	vector_each(pmu, &features->pmus) {
		text_add(text, pmu == features->pmus.items ? "" : ", ");
		text_add_visible(text, pmu->name);
		text_printf(text, " = %" PRIu32, pmu->type);
	}
	text_add_char(text, '\n');
}

static void print_groups(const struct recording *recording, struct text *text)
{
	vector_each(event, &recording->events) {
		if (event->group_size <= 1)
			continue;
		text_add(text, "# group: ");
		evlist_add_group(event, text);
		text_add_char(text, '\n');
	}
}

static void print_sample_times(const struct features *features, struct text *text)
{
	text_add(text, "# time of first sample : ");
	quantity_add_seconds(text, features->first_sample_ns);
	text_add(text, "\n# time of last sample : ");
	quantity_add_seconds(text, features->last_sample_ns);
	text_printf(text, "\n# sample duration : %10.3f ms\n",
		    (double)(features->last_sample_ns - features->first_sample_ns) / NS_PER_MS);
}

static void print_bpf_functions(const struct recording *recording, struct text *text)
{
	AUTO(u64_map_fini) struct u64_map symbol_at = { 0 };

	vector_each(record, &recording->sideband)
		if (record->head.type == PERF_RECORD_KSYMBOL)
			*u64_map_at(&symbol_at, record->ksymbol.start) =
				record - recording->sideband.items + 1;
	vector_each(function, &recording->features.bpf_programs.functions) {
		uint64_t symbol = u64_map_get(&symbol_at, function->start, 0);

		if (!function->position)
			text_printf(text, "# bpf_prog_info %" PRIu32 ":%c", function->program_id,
				    function->siblings > 1 ? '\n' : ' ');
		if (function->siblings > 1)
			text_printf(text, "# \tsub_prog %" PRIu32 ": ", function->position);
		text_add_visible(text, symbol ? recording->sideband.items[symbol - 1].name
					      : function->program_name);
		text_printf(text, " addr 0x%" PRIx64 " size %" PRIu32 "\n", function->start,
			    function->length);
	}
}

static void print_capabilities(const char *pmu, const struct string_vector *settings,
			       struct text *text)
{
	text_add(text, "# ");
	text_add_visible(text, pmu);
	text_add(text,
		 settings->count ? " pmu capabilities: " : " pmu capabilities: not available");
	vector_each(setting, settings) {
		text_add(text, setting == settings->items ? "" : ", ");
		text_add_visible(text, *setting);
	}
	text_add_char(text, '\n');
}

static void print_clock_data(const struct clock_data *clock, struct text *text)
{
	static const char *const clocks[] = {
		[CLOCK_REALTIME] = "realtime",
		[CLOCK_MONOTONIC] = "monotonic",
		[CLOCK_MONOTONIC_RAW] = "monotonic_raw",
		[CLOCK_BOOTTIME] = "boottime",
		[CLOCK_TAI] = "tai",
	};
	const char *name =
		((uint32_t)clock->clockid < ARRAY_LEN(clocks) ? clocks[clock->clockid] : NULL)
			?: "unknown";

	text_printf(text, "# clockid: %s (%" PRId32 ")\n# reference time: ", name, clock->clockid);
	add_local_time(text, "%F %T", (time_t)(clock->wall_ns / NS_PER_SECOND));
	text_printf(text, ".%06" PRIu64 " = ", clock->wall_ns % NS_PER_SECOND / NS_PER_US);
	quantity_add_seconds(text, clock->wall_ns);
	text_add(text, " (TOD) = ");
	quantity_add_exact_seconds(text, clock->event_ns);
	text_printf(text, " (%s)\n", name);
}

static void print_machine_feature(const struct features *features, enum feature feature,
				  struct text *text)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		print_string(text, "hostname", features->hostname);
		break;
	case FEATURE_OSRELEASE:
		print_string(text, "os release", features->os_release);
		break;
	case FEATURE_ARCH:
		print_string(text, "arch", features->arch);
		break;
	case FEATURE_NRCPUS:
		text_printf(text, "# nrcpus online : %" PRIu32 "\n# nrcpus avail : %" PRIu32 "\n",
			    features->cpus_online, features->cpus_available);
		break;
	case FEATURE_CPUDESC:
		print_string(text, "cpudesc", features->cpu_description);
		break;
	case FEATURE_CPUID:
		print_string(text, "cpuid", features->cpu_id);
		break;
	case FEATURE_TOTAL_MEM:
		text_printf(text, "# total memory : %" PRIu64 " kB\n", features->memory_kb);
		break;
	case FEATURE_PMU_MAPPINGS:
		print_pmus(features, text);
		break;
	case FEATURE_CPU_PMU_CAPS:
		print_capabilities("cpu", &features->cpu_capabilities, text);
		break;
	case FEATURE_PMU_CAPS:
		vector_each(capabilities, &features->pmu_capabilities)
			print_capabilities(capabilities->pmu, &capabilities->settings, text);
		break;
	case FEATURE_E_MACHINE:
		text_printf(text, "# e_machine : %" PRIu32 "\n#   e_flags : %" PRIu32 "\n",
			    features->elf_machine, features->elf_flags);
		break;
	case FEATURE_CLN_SIZE:
		text_printf(text, "# cacheline size: %" PRIu32 "\n", features->cache_line_size);
		break;
	default:  // the topologies and caches
		text_printf(text, "# %s info available, use -I to display\n",
			    feature_names[feature]);
	}
}

static void print_feature(const struct recording *recording, enum feature feature,
			  struct text *text)
{
	const struct features *features = &recording->features;

	switch (feature) {
	case FEATURE_TRACING_DATA:
	case FEATURE_BUILD_ID:
		break;
	case FEATURE_VERSION:
		print_string(text, "perf version", features->perf_version);
		break;
	case FEATURE_CMDLINE:
		print_command_line(features, text);
		break;
	case FEATURE_EVENT_DESC:
		print_events(recording, text);
		break;
	case FEATURE_BRANCH_STACK:
		text_add(text, "# contains samples with branch stack\n");
		break;
	case FEATURE_GROUP_DESC:
		print_groups(recording, text);
		break;
	case FEATURE_AUXTRACE:
		text_add(text, "# contains AUX area data (e.g. instruction trace)\n");
		break;
	case FEATURE_STAT:
		text_add(text, "# contains stat data\n");
		break;
	case FEATURE_SAMPLE_TIME:
		print_sample_times(features, text);
		break;
	case FEATURE_CLOCKID:  // perf's arithmetic, which is right for the usual 1 ns
		text_printf(text, "# clockid frequency: %" PRIu64 " MHz\n",
			    features->clock_resolution_ns * 1000);
		break;
	case FEATURE_DIR_FORMAT:
		text_printf(text, "# directory data version : %" PRIu64 "\n",
			    features->directory_version);
		break;
	case FEATURE_BPF_PROG_INFO:
		print_bpf_functions(recording, text);
		break;
	case FEATURE_BPF_BTF:
		vector_each(id, &features->bpf_programs.btf_ids)
			text_printf(text, "# btf info of id %" PRIu32 "\n", *id);
		break;
	case FEATURE_COMPRESSED:
		text_printf(text, "# compressed : %s, level = %" PRId32 ", ratio = %" PRIu32 "\n",
			    features->compression_method == COMPRESSION_ZSTD ? "Zstd" : "Unknown",
			    (int32_t)features->compression_level, features->compression_ratio);
		break;
	case FEATURE_CLOCK_DATA:
		print_clock_data(&features->clock_data, text);
		break;
	default:
		print_machine_feature(features, feature, text);
	}
}

static void print_features(const struct recording *recording, bool is_full, struct text *text)
{
	for (unsigned feature = 0; feature < FEATURE_LIMIT; feature++) {
		enum feature_state state = recording->features.states[feature];

		if (state == FEATURE_IS_ABSENT)
			continue;
		if (feature >= FEATURE_KNOWN_LIMIT || !feature_names[feature])
			text_printf(text, "# unknown feature %u, skipped\n", feature);
		else if (state == FEATURE_IS_PRESENT &&
			 !(is_full && recording->features.sections[feature].at))
			print_feature(recording, (enum feature)feature, text);
		else if (state == FEATURE_IS_DAMAGED ||
			 !topology_print(&recording->features, (enum feature)feature, text))
			text_printf(text, "# %s info damaged, skipped\n", feature_names[feature]);
	}
}

/** The newest features are left out, since most versions of perf could not have written them. */
static void print_missing_features(const struct features *features, struct text *text)
{
	text_add(text, "# missing features: ");
	for (unsigned feature = FEATURE_TRACING_DATA; feature <= FEATURE_PMU_CAPS; feature++)
		if (features->states[feature] == FEATURE_IS_ABSENT)
			text_printf(text, "%s ", feature_names[feature]);
	text_add_char(text, '\n');
}

static void print_header(const struct recording *recording, bool is_full, struct text *text)
{
	text_add(text, "# ========\n# captured on    : ");
	add_local_time(text, "%a %b %e %T %Y", recording->modified);
	text_printf(text, "\n# header version : %d\n", !recording->has_old_magic);
	text_printf(text, "# data offset    : %" PRIu64 "\n", recording->data_offset);
	text_printf(text, "# data size      : %" PRIu64 "\n", recording->data_size);
	text_printf(text, "# feat offset    : %" PRIu64 "\n",
		    recording->data_offset + recording->data_size);
	if (recording->is_pipe) {  // its features come among the records, so perf prints them later
		text_add(text, "# ========\n#\n");
		print_features(recording, is_full, text);
		return;
	}
	print_features(recording, is_full, text);
	print_missing_features(&recording->features, text);
	text_add(text, "# ========\n#\n");
}

void header_print(const struct recording *recording, struct text *text)
{
	print_header(recording, false, text);
}

void header_print_in_full(const struct recording *recording, struct text *text)
{
	print_header(recording, true, text);
}

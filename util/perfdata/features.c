#include "util/perfdata/features.h"

#include "util/perfdata/recording.h"
#include "util/system/file.h"

enum {
	MISC_BUILD_ID_HAS_SIZE = 1 << 15,
	BUILD_ID_FIELD_SIZE = 24,
	// Far above any real section, so that a damaged size cannot exhaust memory.
	LARGEST_SECTION = 256 * 1024 * 1024,
};

void features_init(struct features *features)
{
	*features = (struct features){
		.hostname = "",
		.os_release = "",
		.perf_version = "",
		.arch = "",
		.cpu_description = "",
		.cpu_id = "",
	};
}

void features_fini(struct features *features)
{
	vector_fini(&features->command_line);
	vector_fini(&features->build_ids);
	vector_fini(&features->event_names);
	vector_fini(&features->pmus);
	u64_map_fini(&features->pmu_of_type);
	vector_fini(&features->cpu_capabilities);
	vector_each(capabilities, &features->pmu_capabilities)
		vector_fini(&capabilities->settings);
	vector_fini(&features->pmu_capabilities);
	vector_fini(&features->socket_of_cpu);
	topology_fini(&features->topology);
	bpf_programs_fini(&features->bpf_programs);
	recorded_symbols_fini(&features->recorded_symbols);
	tracing_data_fini(&features->tracing_data);
}

/** A copy of the text in the next @size bytes, which need not end in a NUL. */
static const char *take_padded(struct cursor *bytes, uint64_t size, struct arena *arena)
{
	const char *text = (const char *)cursor_take(bytes, size);

	return text && size ? arena_string(arena, text, strnlen(text, size)) : "";
}

static const char *take_string(struct cursor *bytes, struct arena *arena)
{
	return take_padded(bytes, cursor_u32(bytes), arena);
}

/** The number of items that follow, each of which is at least a u32. */
static size_t take_count(struct cursor *bytes)
{
	return cursor_fit(bytes, cursor_u32(bytes), sizeof(uint32_t));
}

/** The oldest entries have no pid, which shows in that the kernel's name comes four bytes early. */
static bool build_ids_lack_pid(struct cursor bytes)
{
	while (cursor_left(&bytes) >= RECORD_HEADER_SIZE) {
		struct raw_record header = raw_record_at(bytes.at, bytes.swap);
		struct cursor entry =
			cursor_slice(&bytes, max_u64(header.size, RECORD_HEADER_SIZE));

		cursor_take(&entry, RECORD_HEADER_SIZE + sizeof(int32_t) + BUILD_ID_FIELD_SIZE);
		if (!strcmp(cursor_string(&entry), "nel.kallsyms]"))
			return true;
	}
	return false;
}

static void take_build_ids(struct features *features, struct cursor *bytes, struct arena *arena)
{
	size_t id_offset = RECORD_HEADER_SIZE + (build_ids_lack_pid(*bytes) ? 0 : sizeof(int32_t));

	while (cursor_left(bytes) >= RECORD_HEADER_SIZE) {
		struct raw_record header = raw_record_at(bytes->at, bytes->swap);
		struct cursor entry = cursor_slice(bytes, header.size);

		cursor_take(&entry, id_offset);

		const uint8_t *id = cursor_take(&entry, BUILD_ID_FIELD_SIZE);

		if (!id) {
			cursor_fail(bytes);
			return;
		}

		size_t size = header.misc & MISC_BUILD_ID_HAS_SIZE ? id[BUILD_ID_MAX_SIZE]
								   : BUILD_ID_MAX_SIZE;

		vector_push(&features->build_ids,
			    (struct recorded_build_id){
				    .id = build_id_from(id, size),
				    .path = take_padded(&entry, cursor_left(&entry), arena),
				    .cpumode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK,
			    });
	}
}

static void take_command_line(struct features *features, struct cursor *bytes, struct arena *arena)
{
	struct cursor start = *bytes;
	uint32_t first_word = cursor_u32(&start);

	// hiperf writes one string, which fills the section, where perf writes a list.
	features->from_hiperf = first_word && first_word == cursor_left(&start);
	features->command_line.count = 0;
	for (size_t left = features->from_hiperf ? 1 : take_count(bytes); left; left--) {
		const char *word = take_string(bytes, arena);

		if (!bytes->overrun)
			vector_push(&features->command_line, word);
	}
}

static void take_event_names(struct recording *recording, struct cursor *bytes)
{
	size_t count = take_count(bytes);
	uint32_t attr_size = cursor_u32(bytes);

	for (size_t i = 0; i < count && cursor_take(bytes, attr_size); i++) {
		uint64_t id_count = cursor_u32(bytes);
		const char *name = take_string(bytes, &recording->arena);
		struct cursor ids = cursor_slice(bytes, id_count * sizeof(uint64_t));
		struct event *event =
			id_count ? recording_event_of_id(recording, cursor_u64(&ids)) : NULL;

		if (bytes->overrun)
			return;
		vector_push(&recording->features.event_names, name);
		if (event && *name)
			event->name = name;
	}
}

static void take_groups(struct recording *recording, struct cursor *bytes)
{
	struct event *events = recording->events.items;
	uint64_t first_free = 0;

	// Regrouping could leave members without a leader.
	if (recording->features.states[FEATURE_GROUP_DESC] != FEATURE_IS_ABSENT)
		return;
	for (size_t left = take_count(bytes); left; left--) {
		const char *name = take_string(bytes, &recording->arena);
		uint32_t leader = cursor_u32(bytes), size = cursor_u32(bytes);

		if (!size || leader < first_free ||
		    (uint64_t)leader + size > recording->events.count) {
			cursor_fail(bytes);
			return;
		}
		first_free = (uint64_t)leader + size;
		events[leader].group_size = size;
		events[leader].group_name =
			*name && strcmp(name, "{anon_group}") != 0 ? name : NULL;
		for (uint32_t i = leader; i < first_free; i++)
			events[i].leader = leader;
	}
}

static void take_pmus(struct features *features, struct cursor *bytes, struct arena *arena)
{
	for (size_t left = take_count(bytes); left; left--) {
		struct pmu_mapping pmu = { .type = cursor_u32(bytes) };

		pmu.name = take_string(bytes, arena);
		if (bytes->overrun)
			return;
		*u64_map_at(&features->pmu_of_type, pmu.type) = features->pmus.count;
		vector_push(&features->pmus, pmu);
	}
}

const char *features_pmu_name(const struct features *features, uint32_t type)
{
	uint64_t position = u64_map_get(&features->pmu_of_type, type, UINT64_MAX);

	return position < features->pmus.count ? features->pmus.items[position].name : NULL;
}

static void take_settings(struct string_vector *settings, struct cursor *bytes, struct arena *arena)
{
	for (size_t left = take_count(bytes); left && !bytes->overrun; left--) {
		const char *name = take_string(bytes, arena);

		vector_push(settings,
			    arena_printf(arena, "%s=%s", name, take_string(bytes, arena)));
	}
}

static void take_pmu_capabilities(struct features *features, struct cursor *bytes,
				  struct arena *arena)
{
	for (size_t left = take_count(bytes); left && !bytes->overrun; left--) {
		struct pmu_capabilities capabilities = { 0 };

		take_settings(&capabilities.settings, bytes, arena);
		capabilities.pmu = take_string(bytes, arena);
		vector_push(&features->pmu_capabilities, capabilities);
	}
}

static void take_sockets(struct features *features, struct cursor *bytes)
{
	// The CPUs of each socket, and then those of each core.
	for (int list = 0; list < 2; list++)
		for (size_t left = take_count(bytes); left; left--)
			cursor_take(bytes, cursor_u32(bytes));
	features->socket_of_cpu.count = 0;
	while (cursor_left(bytes) >= 2 * sizeof(uint32_t) &&
	       features->socket_of_cpu.count < features->cpus_available) {
		cursor_u32(bytes);  // the core
		vector_push(&features->socket_of_cpu, cursor_u32(bytes));
	}
}

static void keep_section(struct features *features, enum feature feature, struct cursor bytes,
			 struct arena *arena)
{
	size_t size = cursor_left(&bytes);

	if (size && (feature == FEATURE_CPU_TOPOLOGY || feature == FEATURE_NUMA_TOPOLOGY ||
		     feature == FEATURE_CACHE || feature == FEATURE_MEM_TOPOLOGY ||
		     feature == FEATURE_HYBRID_TOPOLOGY))
		features->sections[feature] =
			cursor_over(arena_copy(arena, bytes.at, size), size, bytes.swap);
}

static const char **string_of(struct features *features, enum feature feature)
{
	switch (feature) {
	case FEATURE_HOSTNAME:
		return &features->hostname;
	case FEATURE_OSRELEASE:
		return &features->os_release;
	case FEATURE_VERSION:
		return &features->perf_version;
	case FEATURE_ARCH:
		return &features->arch;
	case FEATURE_CPUDESC:
		return &features->cpu_description;
	case FEATURE_CPUID:
		return &features->cpu_id;
	default:
		return NULL;
	}
}

static void take_numbers(struct features *features, enum feature feature, struct cursor *bytes)
{
	switch (feature) {
	case FEATURE_NRCPUS:
		features->cpus_available = cursor_u32(bytes);
		features->cpus_online = cursor_u32(bytes);
		break;
	case FEATURE_TOTAL_MEM:
		features->memory_kb = cursor_u64(bytes);
		break;
	case FEATURE_SAMPLE_TIME:
		features->first_sample_ns = cursor_u64(bytes);
		features->last_sample_ns = cursor_u64(bytes);
		break;
	case FEATURE_CLOCKID:
		features->clock_resolution_ns = cursor_u64(bytes);
		break;
	case FEATURE_DIR_FORMAT:
		features->directory_version = cursor_u64(bytes);
		break;
	case FEATURE_COMPRESSED:
		cursor_u32(bytes);  // the version
		features->compression_method = cursor_u32(bytes);
		features->compression_level = cursor_u32(bytes);
		features->compression_ratio = cursor_u32(bytes);
		break;
	case FEATURE_CLOCK_DATA:
		cursor_u32(bytes);  // the version
		features->clock_data.clockid = (int32_t)cursor_u32(bytes);
		features->clock_data.wall_ns = cursor_u64(bytes);
		features->clock_data.event_ns = cursor_u64(bytes);
		break;
	case FEATURE_E_MACHINE:
		features->elf_machine = cursor_u32(bytes);
		features->elf_flags = cursor_u32(bytes);
		break;
	case FEATURE_CLN_SIZE:
		features->cache_line_size = cursor_u32(bytes);
		break;
	default:
		break;
	}
}

static void take_feature(struct recording *recording, enum feature feature, struct cursor *bytes)
{
	struct features *features = &recording->features;
	struct arena *arena = &recording->arena;
	const char **string = string_of(features, feature);

	if (string)
		*string = take_string(bytes, arena);
	else if (feature == FEATURE_TRACING_DATA)
		tracing_data_decode(&features->tracing_data, bytes, arena);
	else if (feature == FEATURE_BUILD_ID)
		take_build_ids(features, bytes, arena);
	else if (feature == FEATURE_CMDLINE)
		take_command_line(features, bytes, arena);
	else if (feature == FEATURE_EVENT_DESC)
		take_event_names(recording, bytes);
	else if (feature == FEATURE_BRANCH_STACK)
		features->has_branch_stack = true;
	else if (feature == FEATURE_CPU_TOPOLOGY)
		take_sockets(features, bytes);
	else if (feature == FEATURE_NUMA_TOPOLOGY)
		topology_decode_cpus(&features->topology, bytes);
	else if (feature == FEATURE_MEM_TOPOLOGY)
		topology_decode_memory(&features->topology, bytes);
	else if (feature == FEATURE_PMU_MAPPINGS)
		take_pmus(features, bytes, arena);
	else if (feature == FEATURE_GROUP_DESC)
		take_groups(recording, bytes);
	else if (feature == FEATURE_CPU_PMU_CAPS)
		take_settings(&features->cpu_capabilities, bytes, arena);
	else if (feature == FEATURE_PMU_CAPS)
		take_pmu_capabilities(features, bytes, arena);
	else if (feature == FEATURE_BPF_PROG_INFO)
		bpf_programs_decode_info(&features->bpf_programs, bytes, arena);
	else if (feature == FEATURE_BPF_BTF)
		bpf_programs_decode_btf(&features->bpf_programs, bytes);
	else if (recorded_symbols_are_in(feature))
		recorded_symbols_decode(&features->recorded_symbols, feature, bytes, arena);
	else
		take_numbers(features, feature, bytes);
}

void features_decode(struct recording *recording, uint64_t feature, struct cursor bytes)
{
	if (feature >= FEATURE_LIMIT)
		return;
	keep_section(&recording->features, (enum feature)feature, bytes, &recording->arena);
	take_feature(recording, (enum feature)feature, &bytes);
	recording->features.states[feature] =
		bytes.overrun ? FEATURE_IS_DAMAGED : FEATURE_IS_PRESENT;
}

struct error *features_read(struct recording *recording, unsigned feature, uint64_t offset,
			    uint64_t size)
{
	// Other recorders keep whole files in features of their own.
	bool is_known = feature < FEATURE_KNOWN_LIMIT || recorded_symbols_are_in(feature);
	size_t wanted = is_known ? min_u64(size, LARGEST_SECTION) : 0;
	AUTO_FREE uint8_t *bytes = xmalloc(wanted + 1);
	ssize_t got = file_read_at(recording->streams.items[0].fd, bytes, wanted, offset);

	if (got < 0)
		return error_from_errno("cannot read %s", recording->path);
	features_decode(recording, feature, cursor_over(bytes, got, recording->swap));
	return NULL;
}

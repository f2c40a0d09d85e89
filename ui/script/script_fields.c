#include "ui/script/script_fields.h"

#include "util/base/typo.h"

#include "util/base/text.h"

static const struct {
	const char *name;
	uint64_t needs;	 // PERF_SAMPLE_* bits, of which one must be sampled
	const char *record_flag;
} known_fields[FIELD_COUNT] = {
	[FIELD_COMM] = { "comm", 0, NULL },
	[FIELD_PID] = { "pid", 0, NULL },
	[FIELD_TID] = { "tid", 0, NULL },
	[FIELD_CPU] = { "cpu", PERF_SAMPLE_CPU, "--sample-cpu" },
	[FIELD_TIME] = { "time", PERF_SAMPLE_TIME, "--timestamp" },
	[FIELD_PERIOD] = { "period", 0, NULL },
	[FIELD_EVENT] = { "event", 0, NULL },
	[FIELD_TRACE] = { "trace", 0, NULL },
	[FIELD_ADDR] = { "addr", PERF_SAMPLE_ADDR, "--data" },
	[FIELD_DATA_SRC] = { "data_src", PERF_SAMPLE_DATA_SRC, "--data" },
	[FIELD_WEIGHT] = { "weight", PERF_SAMPLE_WEIGHT_TYPE, "--weight" },
	[FIELD_INS_LAT] = { "ins_lat", PERF_SAMPLE_WEIGHT_STRUCT, "--weight" },
	[FIELD_RETIRE_LAT] = { "retire_lat", PERF_SAMPLE_WEIGHT_STRUCT, "--weight" },
	[FIELD_IP] = { "ip", 0, NULL },
	[FIELD_SYM] = { "sym", 0, NULL },
	[FIELD_SYMOFF] = { "symoff", 0, NULL },
	[FIELD_DSO] = { "dso", 0, NULL },
	[FIELD_SRCLINE] = { "srcline", 0, NULL },
	[FIELD_IREGS] = { "iregs", PERF_SAMPLE_REGS_INTR, "--intr-regs" },
	[FIELD_UREGS] = { "uregs", PERF_SAMPLE_REGS_USER, "--user-regs" },
	[FIELD_BRSTACK] = { "brstack", PERF_SAMPLE_BRANCH_STACK, "-b" },
	[FIELD_BRSTACKSYM] = { "brstacksym", PERF_SAMPLE_BRANCH_STACK, "-b" },
	[FIELD_PHYS_ADDR] = { "phys_addr", PERF_SAMPLE_PHYS_ADDR, "--phys-data" },
	[FIELD_DATA_PAGE_SIZE] = { "data_page_size", PERF_SAMPLE_DATA_PAGE_SIZE,
				   "--data-page-size" },
	[FIELD_CODE_PAGE_SIZE] = { "code_page_size", PERF_SAMPLE_CODE_PAGE_SIZE,
				   "--code-page-size" },
	[FIELD_MISC] = { "misc", 0, NULL },
	[FIELD_TOD] = { "tod", PERF_SAMPLE_TIME, "-k monotonic" },
	[FIELD_FLAGS] = { "flags", 0, NULL },
	[FIELD_SYNTH] = { "synth", 0, NULL },
	[FIELD_CALLINDENT] = { "callindent", 0, NULL },
	[FIELD_IPC] = { "ipc", 0, NULL },
	[FIELD_CGROUP] = { "cgroup", PERF_SAMPLE_CGROUP, "--all-cgroups" },
	[FIELD_DSOFF] = { "dsoff", 0, NULL },
	[FIELD_INSNLEN] = { "insnlen", 0, NULL },
	[FIELD_INSN] = { "insn", 0, NULL },
	[FIELD_DISASM] = { "disasm", 0, NULL },
	[FIELD_SRCCODE] = { "srccode", 0, NULL },
	[FIELD_BRSTACKOFF] = { "brstackoff", PERF_SAMPLE_BRANCH_STACK, "-b" },
	[FIELD_BRSTACKINSN] = { "brstackinsn", PERF_SAMPLE_BRANCH_STACK, "-b" },
	[FIELD_BRSTACKINSNLEN] = { "brstackinsnlen", PERF_SAMPLE_BRANCH_STACK, "-b" },
	[FIELD_BRSTACKDISASM] = { "brstackdisasm", PERF_SAMPLE_BRANCH_STACK, "-b" },
};

/** The fields of perf that are refused. */
static const struct {
	const char *name, *reason;
} left_out_fields[] = {
	{ "metric", "it needs perf's tables of formulas for each processor" },
	{ "brcntr", "the counters of branch records are not read" },
	{ "bpf-output", "'script -D' shows the bytes that a BPF program wrote" },
	{ "machine_pid", "guests are not told apart" },
	{ "vcpu", "guests are not told apart" },
};

#define TEXT_ONLY_FIELDS                                                                         \
	(FIELD(MISC) | FIELD(TOD) | FIELD(FLAGS) | FIELD(CGROUP) | FIELD(DSOFF) |                \
	 FIELD(BRSTACKOFF) | INSTRUCTION_FIELDS | BLOCK_FIELDS | FIELD(SRCCODE) | FIELD(SYNTH) | \
	 FIELD(CALLINDENT) | FIELD(IPC))

static const char *const type_prefixes[] = {
	[PERF_TYPE_HARDWARE] = "hw:",	   [PERF_TYPE_SOFTWARE] = "sw:",
	[PERF_TYPE_TRACEPOINT] = "trace:", [PERF_TYPE_HW_CACHE] = "hw:",
	[PERF_TYPE_RAW] = "raw:",	   [PERF_TYPE_BREAKPOINT] = "break:",
	[PERF_TYPE_MAX] = "synth:",
};

/** One -F. */
struct edit {
	const char *type_prefix;  // or NULL for all events
	bool replaces;
	field_set added, removed;
};

const char *script_field_name(enum script_field field)
{
	return known_fields[field].name;
}

static field_set default_fields(const struct event *event)
{
	const struct attr *attr = &event->attr;
	const field_set common = FIELD(COMM) | FIELD(TID) | FIELD(CPU) | FIELD(TIME) | FIELD(EVENT);
	const field_set code = FIELD(IP) | FIELD(SYM) | FIELD(SYMOFF) | FIELD(DSO);
	const field_set memory = FIELD(ADDR) | FIELD(DATA_SRC) | FIELD(WEIGHT) | FIELD(INS_LAT) |
				 FIELD(RETIRE_LAT) | FIELD(PHYS_ADDR) | FIELD(DATA_PAGE_SIZE) |
				 FIELD(CODE_PAGE_SIZE);

	if (event->made >= MADE_PSB)
		return common | FIELD(SYNTH) | code;
	if (event->made == MADE_BRANCHES)
		return common | FIELD(PERIOD) | code | FIELD(ADDR);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return common | FIELD(TRACE) |
		       (event_has_stacks(event) ? code | IP_FOR_STACK_ONLY : 0);
	return common | FIELD(PERIOD) | code | (attr->type == PERF_TYPE_RAW ? memory : 0);
}

static field_set available_fields(const struct recording *recording, const struct attr *attr)
{
	field_set fields = IP_FOR_STACK_ONLY;

	for (int field = 0; field < FIELD_COUNT; field++)
		if (!known_fields[field].needs || (attr->sample_type & known_fields[field].needs))
			fields |= UINT64_C(1) << field;
	return features_has(&recording->features, FEATURE_CLOCK_DATA) ? fields
								      : fields & ~FIELD(TOD);
}

static struct error *add_field(const char *name, field_set *fields)
{
	AUTO(text_fini) struct text known = { 0 };

	for (int field = 0; field < FIELD_COUNT; field++) {
		if (!strcmp(known_fields[field].name, name)) {
			*fields |= UINT64_C(1) << field;
			return NULL;
		}
		text_printf(&known, " %s", known_fields[field].name);
	}
	for (size_t i = 0; i < ARRAY_LEN(left_out_fields); i++)
		if (!strcmp(left_out_fields[i].name, name))
			return error_new(
				"-F: '%s' is a field of perf that perfsift does not support: %s",
				name, left_out_fields[i].reason);
	return error_wrap(typo_refuse("or unsupported field", name, text_string(&known)), "-F");
}

static struct error *parse_edit(const char *text, struct edit *edit)
{
	*edit = (struct edit){ 0 };
	for (size_t i = 0; i < ARRAY_LEN(type_prefixes); i++)
		if (starts_with(text, type_prefixes[i]))
			edit->type_prefix = type_prefixes[i];

	AUTO_FREE char *copy = xstrdup(text + strlen(edit->type_prefix ?: ""));
	struct error *error = NULL;
	char *rest;

	if (!*copy && !edit->type_prefix)
		return error_new("-F needs at least one field, such as 'comm,ip,sym'");
	edit->replaces = *copy != '+' && *copy != '-';
	for (char *name = strtok_r(copy, ",", &rest); name && !error;
	     name = strtok_r(NULL, ",", &rest)) {
		if (edit->replaces == (*name == '+' || *name == '-'))
			return error_new(
				"-F: '%s' mixes fields with and without + or -; use one kind",
				text);
		error = add_field(name + !edit->replaces,
				  *name == '-' ? &edit->removed : &edit->added);
	}
	return error;
}

static struct error *apply_edit(const struct recording *recording, struct edit edit,
				field_set *fields)
{
	field_set available = 0;

	vector_each(event, &recording->events) {
		uint32_t type = event->attr.type;
		field_set *own = &fields[event - recording->events.items];
		const char *prefix =
			type_prefixes[type < PERF_TYPE_MAX || event->made ? type
									  : PERF_TYPE_HARDWARE];

		if (edit.type_prefix && strcmp(edit.type_prefix, prefix) != 0)
			continue;
		*own = ((edit.replaces ? 0 : *own) | edit.added) & ~edit.removed;
		if (edit.added & FIELD(IP))
			*own &= ~IP_FOR_STACK_ONLY;
		// As in perf, the indented name takes the place of a branch's target.
		if (event->made && edit.added & FIELD(CALLINDENT) && !(edit.added & FIELD(ADDR)))
			*own &= ~FIELD(ADDR);
		available |= available_fields(recording, &event->attr);
	}
	if (!available || !(edit.added & ~available))
		return NULL;

	int missing = __builtin_ctzll(edit.added & ~available);

	return error_new("-F: the samples of %s have no '%s'; record with 'perf record %s'",
			 recording->path, known_fields[missing].name,
			 known_fields[missing].record_flag);
}

struct error *script_fields_choose(const struct recording *recording,
				   const struct string_vector *edits, bool is_json,
				   struct u64_vector *fields)
{
	vector_each(event, &recording->events)
		vector_push(fields,
			    default_fields(event) | (is_json ? FIELD(PID) | FIELD(PERIOD) : 0));
	vector_each(text, edits) {
		struct edit edit;
		struct error *error =
			parse_edit(*text, &edit) ?: apply_edit(recording, edit, fields->items);

		if (error)
			return error;
		if (is_json && edit.added & TEXT_ONLY_FIELDS)
			return error_new(
				"-F: '%s' is for text; leave it out with jsonl",
				known_fields[__builtin_ctzll(edit.added & TEXT_ONLY_FIELDS)].name);
	}
	for (size_t i = 0; i < fields->count; i++)
		fields->items[i] &= available_fields(recording, &recording->events.items[i].attr);
	return NULL;
}

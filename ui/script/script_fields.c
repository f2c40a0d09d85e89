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
};

static const char *const type_prefixes[] = {
	[PERF_TYPE_HARDWARE] = "hw:",	   [PERF_TYPE_SOFTWARE] = "sw:",
	[PERF_TYPE_TRACEPOINT] = "trace:", [PERF_TYPE_HW_CACHE] = "hw:",
	[PERF_TYPE_RAW] = "raw:",	   [PERF_TYPE_BREAKPOINT] = "break:",
};

/** One -F. */
struct edit {
	const char *type_prefix;  // or NULL for all events
	bool replaces;
	uint32_t added, removed;
};

const char *script_field_name(enum script_field field)
{
	return known_fields[field].name;
}

static uint32_t default_fields(const struct event *event)
{
	const struct attr *attr = &event->attr;
	const uint32_t common = FIELD(COMM) | FIELD(TID) | FIELD(CPU) | FIELD(TIME) | FIELD(EVENT);
	const uint32_t code = FIELD(IP) | FIELD(SYM) | FIELD(SYMOFF) | FIELD(DSO);
	const uint32_t memory = FIELD(ADDR) | FIELD(DATA_SRC) | FIELD(WEIGHT) | FIELD(INS_LAT) |
				FIELD(RETIRE_LAT) | FIELD(PHYS_ADDR) | FIELD(DATA_PAGE_SIZE) |
				FIELD(CODE_PAGE_SIZE);

	if (attr->type == PERF_TYPE_TRACEPOINT)
		return common | FIELD(TRACE) |
		       (event_has_stacks(event) ? code | IP_FOR_STACK_ONLY : 0);
	return common | FIELD(PERIOD) | code | (attr->type == PERF_TYPE_RAW ? memory : 0);
}

static uint32_t available_fields(const struct attr *attr)
{
	uint32_t fields = IP_FOR_STACK_ONLY;

	for (int field = 0; field < FIELD_COUNT; field++)
		if (!known_fields[field].needs || (attr->sample_type & known_fields[field].needs))
			fields |= UINT32_C(1) << field;
	return fields;
}

static struct error *add_field(const char *name, uint32_t *fields)
{
	AUTO(text_fini) struct text known = { 0 };

	for (int field = 0; field < FIELD_COUNT; field++) {
		if (!strcmp(known_fields[field].name, name)) {
			*fields |= UINT32_C(1) << field;
			return NULL;
		}
		text_printf(&known, " %s", known_fields[field].name);
	}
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
				uint32_t *fields)
{
	uint32_t available = 0;

	vector_each(event, &recording->events) {
		uint32_t type = event->attr.type, *own = &fields[event - recording->events.items];
		const char *prefix =
			type_prefixes[type < ARRAY_LEN(type_prefixes) ? type : PERF_TYPE_HARDWARE];

		if (edit.type_prefix && strcmp(edit.type_prefix, prefix) != 0)
			continue;
		*own = ((edit.replaces ? 0 : *own) | edit.added) & ~edit.removed;
		if (edit.added & FIELD(IP))
			*own &= ~IP_FOR_STACK_ONLY;
		available |= available_fields(&event->attr);
	}
	if (!available || !(edit.added & ~available))
		return NULL;

	int missing = __builtin_ctz(edit.added & ~available);

	return error_new("-F: the samples of %s have no '%s'; record with 'perf record %s'",
			 recording->path, known_fields[missing].name,
			 known_fields[missing].record_flag);
}

struct error *script_fields_choose(const struct recording *recording,
				   const struct string_vector *edits, uint32_t more_defaults,
				   struct u32_vector *fields)
{
	vector_each(event, &recording->events)
		vector_push(fields, default_fields(event) | more_defaults);
	vector_each(text, edits) {
		struct edit edit;
		struct error *error =
			parse_edit(*text, &edit) ?: apply_edit(recording, edit, fields->items);

		if (error)
			return error;
	}
	for (size_t i = 0; i < fields->count; i++)
		fields->items[i] &= available_fields(&recording->events.items[i].attr);
	return NULL;
}

#include "ui/info/attr_text.h"

#include <inttypes.h>

static const char *const types[] = {
	"HARDWARE", "SOFTWARE", "TRACEPOINT", "HW_CACHE", "RAW", "BREAKPOINT",
};

static const char *const hardware_configs[] = {
	"CPU_CYCLES",
	"INSTRUCTIONS",
	"CACHE_REFERENCES",
	"CACHE_MISSES",
	"BRANCH_INSTRUCTIONS",
	"BRANCH_MISSES",
	"BUS_CYCLES",
	"STALLED_CYCLES_FRONTEND",
	"STALLED_CYCLES_BACKEND",
	"REF_CPU_CYCLES",
};

static const char *const software_configs[] = {
	"CPU_CLOCK",	    "TASK_CLOCK",      "PAGE_FAULTS",	  "CONTEXT_SWITCHES",
	"CPU_MIGRATIONS",   "PAGE_FAULTS_MIN", "PAGE_FAULTS_MAJ", "ALIGNMENT_FAULTS",
	"EMULATION_FAULTS", "DUMMY",	       "BPF_OUTPUT",	  "CGROUP_SWITCHES",
};

// The names of bits, lowest first.
static const char *const sample_fields[] = {
	"IP",
	"TID",
	"TIME",
	"ADDR",
	"READ",
	"CALLCHAIN",
	"ID",
	"CPU",
	"PERIOD",
	"STREAM_ID",
	"RAW",
	"BRANCH_STACK",
	"REGS_USER",
	"STACK_USER",
	"WEIGHT",
	"DATA_SRC",
	"IDENTIFIER",
	"TRANSACTION",
	"REGS_INTR",
	"PHYS_ADDR",
	"AUX",
	"CGROUP",
	"DATA_PAGE_SIZE",
	"CODE_PAGE_SIZE",
	"WEIGHT_STRUCT",
};

static const char *const read_fields[] = {
	"TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP", "LOST",
};

static const char *const branch_kinds[] = {
	"USER",	    "KERNEL",	 "HV",	      "ANY",	  "ANY_CALL",	"ANY_RETURN", "IND_CALL",
	"ABORT_TX", "IN_TX",	 "NO_TX",     "COND",	  "CALL_STACK", "IND_JUMP",   "CALL",
	"NO_FLAGS", "NO_CYCLES", "TYPE_SAVE", "HW_INDEX", "PRIV_SAVE",	"COUNTERS",
};

static const char *const flags[] = {
	"disabled",
	"inherit",
	"pinned",
	"exclusive",
	"exclude_user",
	"exclude_kernel",
	"exclude_hv",
	"exclude_idle",
	"mmap",
	"comm",
	"freq",
	"inherit_stat",
	"enable_on_exec",
	"task",
	"watermark",
	"precise_ip",
	NULL,
	"mmap_data",
	"sample_id_all",
	"exclude_host",
	"exclude_guest",
	"exclude_callchain_kernel",
	"exclude_callchain_user",
	"mmap2",
	"comm_exec",
	"use_clockid",
	"context_switch",
	"write_backward",
	"namespaces",
	"ksymbol",
	"bpf_event",
	"aux_output",
	"cgroup",
	"text_poke",
	"build_id",
	"inherit_thread",
	"remove_on_exec",
	"sigtrap",
	"defer_callchain",
	"defer_output",
};

static const char *const aux_actions[] = {
	"aux_start_paused",
	"aux_pause",
	"aux_resume",
};

#define NAME_IN(names, i) ((i) < ARRAY_LEN(names) ? (names)[i] : NULL)

struct printer {
	struct text *text;
	const char *equals;
};

static void add_decimal(struct printer printer, const char *name, uint64_t value)
{
	if (value)
		text_printf(printer.text, ", %s%s%" PRIu64, name, printer.equals, value);
}

static void add_hex(struct printer printer, const char *name, uint64_t value)
{
	if (value)
		text_printf(printer.text, ", %s%s%#" PRIx64, name, printer.equals, value);
}

/** Picks which of @bits to name next. */
typedef unsigned bit_picker(uint64_t bits);

static unsigned lowest_bit(uint64_t bits)
{
	return __builtin_ctzll(bits);
}

/** perf lists a few of the sample fields ahead of their turn. */
static unsigned next_sample_field(uint64_t bits)
{
	return lowest_bit(bits & (PERF_SAMPLE_WEIGHT - 1) ?: bits & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_REGS_INTR) ?: bits & PERF_SAMPLE_DATA_SRC ?: bits);
}

static void add_bits(struct printer printer, const char *name, uint64_t bits,
		     const char *const *bit_names, size_t known, bit_picker *next_bit)
{
	if (bits)
		text_printf(printer.text, ", %s%s", name, printer.equals);
	while (bits) {
		unsigned bit = next_bit(bits);

		if (bit < known)
			text_add(printer.text, bit_names[bit]);
		else
			text_printf(printer.text, "%#" PRIx64, UINT64_C(1) << bit);
		bits &= ~(UINT64_C(1) << bit);
		if (bits)
			text_add_char(printer.text, '|');
	}
}

static void add_meaning(struct text *text, const char *prefix, const char *name)
{
	if (!name)
		return;
	text_printf(text, " (%s", prefix);
	text_add_visible(text, name);
	text_add_char(text, ')');
}

/** perf asks the machine that it runs on what these numbers mean; only the recording knows. */
static void add_type(struct printer printer, uint32_t type, const struct features *features)
{
	const char *pmu = features_pmu_name(features, type);

	text_printf(printer.text, "type%s%" PRIu32, printer.equals, type);
	add_meaning(printer.text, pmu ? "" : "PERF_TYPE_", pmu ?: NAME_IN(types, type));
}

static void add_config(struct printer printer, const struct attr *attr,
		       const struct features *features)
{
	const struct tracepoint_format *format =
		tracing_data_find(&features->tracing_data, attr->config);

	text_printf(printer.text, ", config%s%#" PRIx64, printer.equals, attr->config);
	if (attr->type == PERF_TYPE_HARDWARE) {
		add_meaning(printer.text, "PERF_COUNT_HW_",
			    NAME_IN(hardware_configs, attr->config));
	} else if (attr->type == PERF_TYPE_SOFTWARE) {
		add_meaning(printer.text, "PERF_COUNT_SW_",
			    NAME_IN(software_configs, attr->config));
	} else if (attr->type == PERF_TYPE_TRACEPOINT && format) {
		AUTO_FREE char *name = xasprintf("%s:%s", format->system, format->name);

		add_meaning(printer.text, "", name);
	}
}

static void add_flags(struct printer printer, const struct attr *attr)
{
	for (unsigned bit = 0; bit < ARRAY_LEN(flags); bit++)
		if (flags[bit])
			add_decimal(printer, flags[bit],
				    bit == ATTR_PRECISE_IP ? attr_precision(attr)
							   : bits_at(attr->flags, bit, 1));
}

void attr_text_add(struct text *text, const struct attr *attr, const struct features *features,
		   const char *equals)
{
	const struct printer printer = { text, equals };

	add_type(printer, attr->type, features);
	add_decimal(printer, "size", attr->size);
	add_config(printer, attr, features);
	add_decimal(printer, "{ sample_period, sample_freq }", attr->sample_period);
	add_bits(printer, "sample_type", attr->sample_type, sample_fields, ARRAY_LEN(sample_fields),
		 next_sample_field);
	add_bits(printer, "read_format", attr->read_format, read_fields, ARRAY_LEN(read_fields),
		 lowest_bit);
	add_flags(printer, attr);
	add_decimal(printer, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
	add_decimal(printer, "bp_type", attr->bp_type);
	add_hex(printer, "{ bp_addr, config1 }", attr->config1);
	add_hex(printer, "{ bp_len, config2 }", attr->config2);
	add_bits(printer, "branch_sample_type", attr->branch_sample_type, branch_kinds,
		 ARRAY_LEN(branch_kinds), lowest_bit);
	add_hex(printer, "sample_regs_user", attr->sample_regs_user);
	add_decimal(printer, "sample_stack_user", attr->sample_stack_user);
	if (attr->clockid)
		text_printf(text, ", clockid%s%" PRId32, equals, attr->clockid);
	add_hex(printer, "sample_regs_intr", attr->sample_regs_intr);
	add_decimal(printer, "aux_watermark", attr->aux_watermark);
	add_decimal(printer, "sample_max_stack", attr->sample_max_stack);
	add_decimal(printer, "aux_sample_size", attr->aux_sample_size);
	add_decimal(printer, "sig_data", attr->sig_data);
	for (unsigned bit = 0; bit < ARRAY_LEN(aux_actions); bit++)
		add_decimal(printer, aux_actions[bit], bits_at(attr->aux_action, bit, 1));
	add_hex(printer, "config3", attr->config3);
	add_hex(printer, "config4", attr->config4);
}

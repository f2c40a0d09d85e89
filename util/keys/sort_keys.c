#include "util/keys/sort_keys.h"

#include <strings.h>

#include "util/keys/data_source.h"
#include "util/keys/rare_cells.h"
#include "util/keys/summaries.h"
#include "util/replay/trace_labels.h"

static struct cell text_cell(const char *text)
{
	return (struct cell){ .form = CELL_TEXT, .text = text };
}

static const struct frame *frame_of(const struct key_input *input)
{
	return profile_frame(input->profile, input->site.frame);
}

static const char *dso_name(const struct key_input *input)
{
	const struct profile_dso *dso = frame_dso(input->profile, frame_of(input));

	return input->naming.full_paths ? dso->path : dso->name;
}

static const char *file_name(const struct key_input *input, const struct source_line *line)
{
	if (!line)
		return "";
	return input->naming.full_paths || input->naming.full_source_path ? line->file
									  : base_name(line->file);
}

static struct site outermost_site(const struct key_input *input)
{
	return (struct site){ input->site.frame, frame_of(input)->line_count - 1 };
}

static struct cell dso_cell(const struct key_input *input)
{
	return text_cell(dso_name(input));
}

static struct cell function_cell(const struct key_input *input, bool with_offset)
{
	const struct frame *frame = frame_of(input);
	const struct function *function = frame_function(input->profile, frame);
	const char *inlined = site_inlined_name(input->profile, input->site);

	if (!function && input->naming.merges_unnamed)
		return (struct cell){ .form = CELL_SYMBOL, .text = "[unknown]" };
	if (!function)
		return (struct cell){ .form = CELL_ADDRESS, .number = frame_address(frame) };

	struct cell cell = { .form = inlined ? CELL_INLINED : CELL_SYMBOL,
			     .text = inlined ?: function->name,
			     .scope = dso_name(input) };

	if (!inlined && (with_offset || function->is_object)) {
		cell.form = CELL_SYMBOL_OFFSET;
		cell.number = frame_address(frame) - function->start;
	}
	return cell;
}

struct cell symbol_cell(const struct key_input *input)
{
	return function_cell(input, false);
}

static struct cell symoff_cell(const struct key_input *input)
{
	return function_cell(input, true);
}

static struct cell symbol_size_cell(const struct key_input *input)
{
	const struct function *function = frame_function(input->profile, frame_of(input));

	return function ? (struct cell){ .form = CELL_NUMBER, .number = function->size }
			: text_cell("unknown");
}

static struct cell parent_cell(const struct key_input *input)
{
	const struct function *function = frame_function(input->profile, frame_of(input));

	return text_cell(function ? function->name : "[other]");
}

static struct cell inline_cell(const struct key_input *input)
{
	struct site site = input->site;

	site.level = site.level == WHOLE_FRAME ? 0 : site.level;

	const char *inlined = site_inlined_name(input->profile, site);
	const struct function *function = frame_function(input->profile, frame_of(input));

	if (!inlined && !function)
		return symbol_cell(input);
	// By name alone, so that every inlined copy and any copy of its own make one row.
	return (struct cell){ .form = CELL_SYMBOL, .text = inlined ?: function->name };
}

static struct cell line_cell(const struct key_input *input, struct site site)
{
	const struct frame *frame = frame_of(input);
	const struct function *function = frame_function(input->profile, frame);
	const struct source_line *line = site_line(input->profile, site);

	if (line)
		return (struct cell){ .form = CELL_LINE,
				      .text = file_name(input, line),
				      .number = line->line };
	if (function)
		return (struct cell){ .form = CELL_PAST_SYMBOL,
				      .text = function->name,
				      .number = frame_address(frame) - function->start };
	if (frame->dso.n && input->naming.merges_unnamed)
		return dso_cell(input);
	if (frame->dso.n)
		return (struct cell){ .form = CELL_IN_DSO,
				      .text = dso_name(input),
				      .number = frame_address(frame) };
	return (struct cell){ .form = CELL_LINE, .text = "??" };
}

struct cell srcline_cell(const struct key_input *input)
{
	return line_cell(input, input->site);
}

static struct cell srcline_outer_cell(const struct key_input *input)
{
	return line_cell(input, outermost_site(input));
}

static struct cell srcfile_cell(const struct key_input *input)
{
	return text_cell(file_name(input, site_line(input->profile, outermost_site(input))));
}

static struct cell srcfile_leaf_cell(const struct key_input *input)
{
	return text_cell(file_name(input, site_line(input->profile, input->site)));
}

static struct cell string_cell(const struct key_input *input)
{
	return text_cell(interner_get(&input->profile->strings, input->value));
}

static struct cell number_cell(const struct key_input *input)
{
	return (struct cell){ .form = CELL_NUMBER, .number = input->value };
}

struct cell label_cell(const struct key_input *input)
{
	const struct profile *profile = input->profile;
	enum label_type type =
		profile->labels.items[profile_find_label(profile, input->key->label)].type;

	return type == LABEL_NUMBER   ? number_cell(input)
	       : type == LABEL_STRING ? string_cell(input)
				      : symbol_cell(input);
}

struct cell trace_cell(const struct key_input *input)
{
	struct cell cell = label_cell(input);

	// A stored profile may have a label of the same name, which has no mark.
	if (cell.text && *cell.text == TRACE_LABEL_TEXT)
		return text_cell(cell.text + 1);
	if (cell.text && *cell.text == TRACE_LABEL_NUMBER)
		return (struct cell){ .form = cell.text[1] == '-' ? CELL_NEGATIVE : CELL_NUMBER,
				      .number = strtoull(cell.text + 1, NULL, 10) };
	return cell;
}

static struct cell cpu_cell(const struct key_input *input)
{
	return (struct cell){ .form = CELL_CPU, .number = input->value };
}

static struct cell time_cell(const struct key_input *input)
{
	return (struct cell){ .form = input->naming.nanoseconds ? CELL_EXACT_TIME : CELL_TIME,
			      .number = input->value };
}

/** The label is the name, which is there even when the number is -1, and so absent. */
static struct cell thread_cell(const struct key_input *input)
{
	struct cell cell = string_cell(input);

	cell.form = CELL_THREAD;
	cell.number = profile_label(input->profile, input->labels,
				    profile_find_label(input->profile, input->key->second_label));
	return cell;
}

static struct cell cycles_cell(const struct key_input *input)
{
	return input->value ? number_cell(input) : text_cell("-");
}

static struct cell mispredict_cell(const struct key_input *input)
{
	return text_cell(input->value ? "Y" : "N");
}

static struct cell abort_cell(const struct key_input *input)
{
	return text_cell(input->value ? "A" : ".");
}

static struct cell in_tx_cell(const struct key_input *input)
{
	return text_cell(input->value ? "T" : ".");
}

static struct cell described_cell(const struct key_input *input)
{
	AUTO(text_fini) struct text text = { 0 };

	input->key->describe(input->value, &text);
	return text_cell(arena_strdup(input->arena, text_string(&text)));
}

#define SYMBOLS .needs_symbols = true
#define LINES .needs_lines = true
#define LABEL(name, function) KEY_OF_LABEL, function, .label = (name)
#define BRANCH(name, function) LABEL(name, function), .needs_branches = true
#define DATA_TYPE(name) LABEL(name, string_cell), .second_label = "type_outcome", SYMBOLS
#define MEMORY(function, width) \
	LABEL("data_src", described_cell), .describe = (function), .least_width = (width)
#define DESCRIBED(name, function) LABEL(name, described_cell), .describe = (function)
#define SUMMARY(name, of) KEY_OF_ROW, .label = (name), .summary = &summary_##of
#define PER_BRANCH .second_label = "branch_count"
#define RARE .is_rare = true

// The order decides what an abbreviation means: `sym` is symbol, and `s` too.
const struct sort_key sort_keys[] = {
	{ "pid", "    Pid:Command", LABEL("thread_name", thread_cell), .second_label = "tid" },
	{ "tgid", "   Tgid:Command", LABEL("process_name", thread_cell), .second_label = "pid" },
	{ "comm", "Command", LABEL("comm", string_cell) },
	{ "dso", "Shared Object", KEY_OF_FRAME, .cell = dso_cell, .is_of_function = true },
	{ "symbol", "Symbol", KEY_OF_FRAME, symbol_cell, SYMBOLS, .is_of_function = true },
	{ "symoff", "Symbol Offset", KEY_OF_FRAME, symoff_cell, SYMBOLS },
	{ "symbol_size", "Symbol size", KEY_OF_FRAME, symbol_size_cell, SYMBOLS,
	  .is_of_function = true },
	{ "parent", "Parent symbol", KEY_OF_PARENT, parent_cell, SYMBOLS },
	{ "cpu", "CPU", LABEL("cpu", cpu_cell) },
	{ "srcline", "Source:Line", KEY_OF_FRAME, srcline_cell, LINES },
	{ "srcline_outer", "Outer Source:Line", KEY_OF_FRAME, srcline_outer_cell, LINES },
	{ "srcfile", "Source File", KEY_OF_FRAME, srcfile_cell, LINES },
	{ "srcfile_leaf", "Leaf Source File", KEY_OF_FRAME, srcfile_leaf_cell, LINES },
	{ "inline", "Innermost Function", KEY_OF_FRAME, inline_cell, LINES },
	{ "time", "Time", LABEL("time", time_cell), .least_width = 12 },
	{ "cgroup", "Cgroup", LABEL("cgroup", string_cell) },
	{ "trace", "Trace output", LABEL(TRACE_LABEL, trace_cell) },
	{ "local_weight", "Local Weight", LABEL("weight", number_cell) },
	{ "weight", "Weight", LABEL("weight", number_cell), .least_width = 12, .is_summed = true },
	{ "local_ins_lat", "Local INSTR Latency", LABEL("ins_lat", number_cell) },
	{ "ins_lat", "INSTR Latency", LABEL("ins_lat", number_cell), .is_summed = true },

	{ "dso_from", "Source Shared Object", BRANCH("branch_from", dso_cell) },
	{ "dso_to", "Target Shared Object", BRANCH("branch_to", dso_cell) },
	{ "symbol_from", "Source Symbol", BRANCH("branch_from", symbol_cell), SYMBOLS },
	{ "symbol_to", "Target Symbol", BRANCH("branch_to", symbol_cell), SYMBOLS },
	{ "srcline_from", "From Source:Line", BRANCH("branch_from", srcline_cell), LINES },
	{ "srcline_to", "To Source:Line", BRANCH("branch_to", srcline_cell), LINES },
	{ "mispredict", "Branch Mispredicted", BRANCH("mispredict", mispredict_cell) },
	{ "abort", "Transaction abort", BRANCH("abort", abort_cell) },
	{ "in_tx", "Branch in transaction", BRANCH("in_tx", in_tx_cell) },
	{ "cycles", "Basic Block Cycles", BRANCH("cycles", cycles_cell) },

	{ "symbol_daddr", "Data Symbol", LABEL("data_addr", symbol_cell), SYMBOLS },
	{ "dso_daddr", "Data Object", LABEL("data_addr", dso_cell) },
	{ "mem", "Memory access", MEMORY(data_source_level, 24) },
	{ "snoop", "Snoop", MEMORY(data_source_snoop, 12) },
	{ "tlb", "TLB access", MEMORY(data_source_tlb, 22) },
	{ "locked", "Locked", MEMORY(data_source_locked, 6) },
	{ "blocked", "Blocked", MEMORY(data_source_blocked, 10) },

	{ PARALLELISM_LABEL, "Parallelism", LABEL(PARALLELISM_LABEL, label_cell) },

	{ "type", "Data Type", DATA_TYPE("type") },
	{ "typeoff", "Data Type Offset", DATA_TYPE("typeoff") },
	{ "typecln", "Data Type Cacheline", DATA_TYPE("typecln") },
	{ "type_outcome", "Type Outcome", DATA_TYPE("type_outcome") },

	{ "comm_nodigit", "CommandNoDigit", LABEL("comm", comm_without_digits_cell), RARE },
	{ "socket", "Socket", LABEL("cpu_socket", cpu_cell), RARE },
	{ "dso_size", "DSO size", LABEL("mapping_size", number_cell), RARE },
	{ "addr", "Address", DESCRIBED("code_vaddr", describe_address), RARE },
	{ "phys_daddr", "Data Physical Address", DESCRIBED("data_paddr", describe_address), RARE },
	{ "dcacheline", "Data Cacheline", LABEL("data_line", symbol_cell), SYMBOLS, RARE },
	{ "symbol_iaddr", "Code Symbol", KEY_OF_FRAME, symoff_cell, SYMBOLS, RARE },
	{ "code_page_size", "Code Page Size", DESCRIBED("code_page_size", describe_page_size),
	  RARE },
	{ "data_page_size", "Data Page Size", DESCRIBED("data_page_size", describe_page_size),
	  RARE },
	{ "transaction", "Transaction", DESCRIBED("transaction_flags", describe_transaction),
	  RARE },
	// Processors use the third weight for one or the other.
	{ "local_p_stage_cyc", "Local Pipeline Stage Cycle", LABEL("retire_lat", number_cell),
	  RARE },
	{ "p_stage_cyc", "Pipeline Stage Cycle", LABEL("retire_lat", number_cell),
	  .is_summed = true, RARE },
	{ "local_retire_lat", "Local Retire Latency", LABEL("retire_lat", number_cell), RARE },
	{ "retire_lat", "Retire Latency", LABEL("retire_lat", number_cell), .is_summed = true,
	  RARE },
	{ "addr_from", "Source Address", BRANCH("branch_from", symoff_cell), SYMBOLS, RARE },
	{ "addr_to", "Target Address", BRANCH("branch_to", symoff_cell), SYMBOLS, RARE },
	{ "block_range", "[Program Block Range]", BRANCH("branch_from", block_cell),
	  .second_label = "block_start", LINES, RARE },

	{ "weight1", "Weight1", SUMMARY("weight", mean), RARE },
	{ "weight2", "Weight2", SUMMARY("ins_lat", mean), RARE },
	{ "weight3", "Weight3", SUMMARY("retire_lat", mean), RARE },
	{ "op", "Mem Op", SUMMARY("data_src", operations), RARE },
	{ "cache", "Cache", SUMMARY("data_src", caches), RARE },
	{ "memory", "Memory", SUMMARY("data_src", memories), RARE },
	{ "dtlb", "D-TLB", SUMMARY("data_src", tlbs), RARE },
	{ "callchain_branch_predicted", "Predicted", SUMMARY("branches_predicted", share),
	  PER_BRANCH, RARE },
	{ "callchain_branch_abort", "Abort", SUMMARY("branches_aborted", total), RARE },
	{ "callchain_branch_cycles", "Cycles", SUMMARY("branches_cycles", ratio), PER_BRANCH,
	  RARE },
	{ "mean_period", "Mean Period", SUMMARY(NULL, mean_period), RARE },
	{ "mean_overhead", "Mean Overhead", SUMMARY(NULL, mean_overhead), RARE },

	{ "overhead", "Overhead", .kind = MEASURE_SELF },
	{ "overhead_children", "Children", .kind = MEASURE_CHILDREN },
	{ "overhead_sys", "sys", .kind = MEASURE_KERNEL },
	{ "overhead_us", "usr", .kind = MEASURE_USER },
	{ "sample", "Samples", .kind = MEASURE_SAMPLES },
	{ "period", "Period", .kind = MEASURE_PERIOD },
	{ "latency", "Latency", MEASURE_LATENCY, .label = PARALLELISM_LABEL },
	{ "latency_children", "Children", MEASURE_CHILDREN_LATENCY, .label = PARALLELISM_LABEL },
	{ 0 },
};

const struct sort_key *sort_key_find(const char *name)
{
	for (const struct sort_key *key = sort_keys; *name && key->name; key++)
		if (!strncasecmp(key->name, name, strlen(name) + key->is_rare))
			return key;
	return NULL;
}

const char *sort_key_why_left_out(const char *name)
{
	static const char *const reasons[][2] = {
		{ "cgroup_id", "namespaces are not followed; 'cgroup' gives the path" },
		{ "ipc_lbr",
		  "instructions are not counted; --total-cycles gives the cycles of blocks" },
		{ "simd", "it comes only from traces of Arm SPE, which are not decoded" },
		{ "overhead_guest_sys", "guests are not told apart" },
		{ "overhead_guest_us", "guests are not told apart" },
	};

	for (size_t i = 0; i < ARRAY_LEN(reasons); i++)
		if (!strcasecmp(reasons[i][0], name))
			return reasons[i][1];
	return NULL;
}

void sort_key_request(const struct sort_key *key, struct request *request)
{
	if (key->label)
		request_label(request, key->label);
	if (key->second_label)
		request_label(request, key->second_label);
	request->stacks |= key->kind == KEY_OF_PARENT;
	request->symbols |= key->needs_symbols;
	request->lines |= key->needs_lines;
	request->shows_lines |= key->needs_lines;
}

struct cell sort_key_cell(struct key_input input)
{
	if (input.key->label) {
		ptrdiff_t position = profile_find_label(input.profile, input.key->label);

		input.value = profile_label(input.profile, input.labels, position);
		if (input.value == LABEL_ABSENT)
			return (struct cell){ .form = CELL_ABSENT, .text = NO_LABEL_TEXT };
		if (input.profile->labels.items[position].type == LABEL_FRAME)
			input.site = (struct site){ { input.value }, WHOLE_FRAME };
	}

	struct cell cell = input.key->cell(&input);

	cell_set_example(&cell, input.profile, input.site);
	return cell;
}

#include "util/unwind/dso_rules.h"

#include "util/base/interner.h"
#include "util/base/text.h"
#include "util/dwarf/dwarf_sections.h"
#include "util/symbols/image.h"
#include "util/unwind/cfi_check.h"
#include "util/unwind/eh_frames.h"
#include "util/unwind/jit_tables.h"
#include "util/unwind/rule.h"
#include "util/unwind/rule_index.h"
#include "util/unwind/start_code.h"

enum {
	MAX_GO_FRAME = 1 << 30,
	ENTRY_CODE_SIZE = 64,  // what is taken for _start where there is no symbol to say
};

struct dso_rules {
	struct image *image;
	const struct arch *arch;
	const struct elf_file *layout;	// or NULL if there is none of this architecture
	bool is_go;
	struct eh_frames *eh_frames;
	struct call_sites *sites;

	pthread_mutex_t adding;	 // to these three
	struct rule_index known;
	struct interner distinct;  // few differ, so those in use stay in the processor's cache
	struct frame_uses uses;

	// Under the image's lock:
	bool tried_debug_frame;
	Dwarf_CFI *debug_frame;
	struct elf_file *frame_file;
	Dwarf *frame_dwarf;
	void *inflated_frames;
	struct jit_tables jit_tables;
};

struct dso_rules *dso_rules_new(struct image *image, const struct arch *arch)
{
	struct dso_rules *rules = xcalloc(1, sizeof(*rules));
	const struct elf_file *file = image->files.runtime, *layout = image->layout ?: file;

	rules->image = image;
	rules->arch = arch;
	rules->layout = layout && layout->header.e_machine == arch->elf_machine ? layout : NULL;
	rules->is_go = layout && go_table_is_expected(file ?: layout);
	rules->eh_frames = eh_frames_new(image);
	rules->sites = call_sites_new(image);
	rules->adding = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	if (rules->layout && file)
		frame_uses_init(&rules->uses, file);
	return rules;
}

void dso_rules_free(struct dso_rules *rules)
{
	eh_frames_free(rules->eh_frames);
	dwarf_end(rules->frame_dwarf);
	elf_file_free(rules->frame_file);
	free(rules->inflated_frames);
	jit_tables_fini(&rules->jit_tables);
	frame_uses_fini(&rules->uses);
	call_sites_free(rules->sites);
	rule_index_fini(&rules->known);
	interner_fini(&rules->distinct);
	free(rules);
}

static bool has_debug_frame(const struct elf_file *file)
{
	return file &&
	       (elf_file_section(file, ".debug_frame") || elf_file_section(file, ".zdebug_frame"));
}

/** Spares libdw the rest of the DWARF, which is large and often compressed. */
static void hide_all_but_frames(struct elf_file *file)
{
	vector_each(section, &file->sections) {
		if (!strstr(section->name, "debug") || strstr(section->name, "debug_frame"))
			continue;
		section->header.sh_type = SHT_NOBITS;
		section->header.sh_flags = 0;
		gelf_update_shdr(section->handle, &section->header);
	}
}

static Dwarf_CFI *debug_frame(struct dso_rules *rules)
{
	const struct dso_files *files = &rules->image->files;

	if (rules->tried_debug_frame)
		return rules->debug_frame;
	rules->tried_debug_frame = true;

	// One that turns up only when lines are read would make stacks depend on the threads'
	// timing.
	const struct elf_file *debug = rules->image->had_dwarf ? files->debug : NULL;
	const struct elf_file *file = has_debug_frame(files->runtime) ? files->runtime
				      : has_debug_frame(debug)	      ? debug
								      : files->symbols;

	if (!has_debug_frame(file))
		return NULL;
	error_free(elf_file_open(file->path, &rules->frame_file));
	if (!rules->frame_file)
		return NULL;
	hide_all_but_frames(rules->frame_file);
	rules->inflated_frames = dwarf_sections_inflate_frames(rules->frame_file);
	if (!cfi_check_debug_frame(rules->frame_file))
		return NULL;
	rules->frame_dwarf = dwarf_sections_begin(rules->frame_file->elf);
	rules->debug_frame = dwarf_getcfi(rules->frame_dwarf);
	return rules->debug_frame;
}

/** The rule at a function's first instruction. */
static struct rule entry_rule(const struct arch *arch)
{
	struct rule rule = { .kind = RULE_STEP,
			     .return_register = arch->link,
			     .cfa = { .base = arch->sp, .offset = arch->cfa_above_sp } };

	if (arch->link == REGISTER_NONE) {
		rule.return_register = arch->pc;
		rule.cfa.offset = arch->word_size;
		rule_add_load(&rule, arch->pc, arch->sp, 0);
	}
	return rule;
}

/** Only GNU ld and gold describe their stubs, and only on some architectures. */
static bool is_in_plt(const struct elf_file *file, uint64_t address)
{
	vector_each(section, &file->sections)
		if (address - section->header.sh_addr < section->header.sh_size &&
		    (starts_with(section->name, ".plt") || !strcmp(section->name, ".iplt")))
			return true;
	return false;
}

/** Threads begin in hand-written code, which often has no table to say that it has no caller. */
static bool is_root(const char *function)
{
	static const char *const roots[] = {
		"_start",
		"_dl_start_user",
		"clone",
		"__clone",
		"clone3",
		"__clone3",
		"thread_start",
		"runtime.goexit",
		"runtime.mstart",
		"runtime.rt0_go",
		"runtime.goexit.abi0",
		"runtime.mstart.abi0",
		"runtime.rt0_go.abi0",
	};

	for (size_t i = 0; i < ARRAY_LEN(roots); i++)
		if (!strcmp(function, roots[i]))
			return true;
	return false;
}

/** For a frame that saves no register but the link register, and that at its bottom. */
static struct rule plain_frame_rule(const struct arch *arch, int32_t frame_size)
{
	struct rule rule = entry_rule(arch);

	rule.cfa.offset += frame_size;
	if (arch->link == REGISTER_NONE)
		rule.saved[0].offset = frame_size;
	else if (frame_size)
		rule_add_load(&rule, arch->link, arch->sp, 0);
	return rule;
}

/** Here Go's runtime leaves a goroutine's stack for the thread's, and its tables do not say so. */
static bool switches_stacks(const char *function)
{
	static const char *const switches[] = { "runtime.systemstack", "runtime.mcall",
						"runtime.morestack", "runtime.asmcgocall" };

	for (size_t i = 0; i < ARRAY_LEN(switches); i++) {
		size_t length = strlen(switches[i]);

		if (starts_with(function, switches[i]) &&
		    (!function[length] || !strcmp(function + length, ".abi0")))
			return true;
	}
	return false;
}

/**
 * Generated code is crossed by its frame pointer. The trampoline through which Python 3.12 calls
 * each function has none on x86-64. It is known by its size, with or without an endbr64 in front:
 *
 *     sub $8, %rsp;  call *%rcx;  add $8, %rsp;  ret
 */
static struct rule generated_code_rule(struct dso_rules *rules, uint64_t offset)
{
	struct symbol symbol;

	if (rules->arch->elf_machine != EM_X86_64 || !image_symbol(rules->image, offset, &symbol) ||
	    !starts_with(symbol.name, "py::") || (symbol.size != 11 && symbol.size != 15))
		return (struct rule){ .kind = RULE_NO_TABLE };

	uint64_t bytes_left = symbol.start + symbol.size - offset;

	return plain_frame_rule(rules->arch, bytes_left > 1 && bytes_left <= 7 ? 8 : 0);
}

static struct rule jit_rule(struct dso_rules *rules, uint64_t offset)
{
	const struct dso *dso = rules->image->dso;
	struct rule rule;

	pthread_mutex_lock(&rules->image->lock);
	if (dso->kind != DSO_JITDUMP ||
	    !jit_tables_rule(&rules->jit_tables, dso->jitdump, rules->arch, offset, &rule))
		rule = generated_code_rule(rules, offset);
	pthread_mutex_unlock(&rules->image->lock);
	return rule;
}

/** Under the image's lock. */
static struct rule rule_without_eh_frame(struct dso_rules *rules, uint64_t offset, uint64_t address,
					 struct cfi_row *row)
{
	struct image *image = rules->image;
	const struct elf_file *layout = rules->layout, *runtime = image->files.runtime;
	const struct arch *arch = rules->arch;
	struct rule rule;
	struct symbol symbol;

	if (cfi_rule(debug_frame(rules), arch, address, &rule, row))
		return rule;

	uint64_t entry = layout->header.e_entry & ~(uint64_t)arch->has_thumb;
	bool has_symbol = image_symbol(image, offset, &symbol);
	int32_t go_frame = go_table_frame_size(image->go, address);

	if (has_symbol ? is_root(symbol.name) : entry && address - entry < ENTRY_CODE_SIZE)
		return (struct rule){ .kind = RULE_ROOT };
	if (go_frame >= 0 && go_frame <= MAX_GO_FRAME)
		return plain_frame_rule(arch, go_frame);
	if ((has_symbol && symbol.start == offset) || is_in_plt(layout, address))
		return entry_rule(arch);
	if (runtime && arch->elf_machine == EM_ARM && exidx_rule(runtime, address, &rule))
		return rule;
	return (struct rule){ .kind = runtime ? RULE_NO_TABLE : RULE_NO_FILE };
}

/** @offsets holds only @offset, and is widened to those that share the rule of a table. */
static struct rule work_out(struct dso_rules *rules, uint64_t offset, struct cfi_row *offsets)
{
	struct image *image = rules->image;
	struct rule rule;
	struct symbol symbol;
	uint64_t address;

	if (image->dso->kind == DSO_JIT || image->dso->kind == DSO_JITDUMP)
		return jit_rule(rules, offset);
	if (!rules->layout)
		return (struct rule){ .kind = RULE_NO_FILE };
	if (!elf_file_address(rules->layout, offset, &address))
		return (struct rule){ .kind = RULE_NO_TABLE };
	if (rules->is_go && image_symbol(image, offset, &symbol) && switches_stacks(symbol.name))
		return (struct rule){ .kind = RULE_SWITCH };

	struct cfi_row row = { address, address + 1, offsets->seeks_start };

	if (!eh_frames_rule(rules->eh_frames, rules->arch, address, &rule, &row)) {
		pthread_mutex_lock(&image->lock);
		rule = rule_without_eh_frame(rules, offset, address, &row);
		pthread_mutex_unlock(&image->lock);
	}
	offsets->start = offset - min_u64(address - row.start, offset);
	offsets->end = offset + min_u64(row.end - address, UINT32_MAX);
	return rule;
}

const struct rule *dso_rules_find(struct dso_rules *rules, uint64_t offset)
{
	const struct rule *rule = rule_index_find(&rules->known, offset);

	if (rule)
		return rule;

	// Two workers may work out one rule, but neither waits for the other.
	struct cfi_row row = { offset, .end = offset + 1 };
	struct rule found = work_out(rules, offset, &row);

	// No function begins within a row, and to look would bring all the code into memory.
	if (row.end == offset + 1)
		found.return_kind = start_code_judge(rules->image, rules->arch, offset, found.kind);
	pthread_mutex_lock(&rules->adding);
	rule = rule_index_find(&rules->known, offset);
	if (!rule) {
		rule = interner_get(&rules->distinct,
				    interner_add(&rules->distinct, &found, rule_size(&found)));
		rule_index_add(&rules->known, offset, rule);
	}
	pthread_mutex_unlock(&rules->adding);
	return rule;
}

enum frame_use dso_rules_frame_use(struct dso_rules *rules, uint64_t offset)
{
	if (offset >= rules->uses.size)
		return frame_use_of(rules->arch, dso_rules_find(rules, offset), rules->is_go);
	if (likely(frame_uses_get(&rules->uses, offset)))
		return frame_uses_get(&rules->uses, offset);

	struct cfi_row row = { offset, offset + 1, .seeks_start = true };
	struct rule rule = work_out(rules, offset, &row);

	pthread_mutex_lock(&rules->adding);
	frame_uses_set(&rules->uses, row.start, row.end - row.start,
		       frame_use_of(rules->arch, &rule, rules->is_go));
	pthread_mutex_unlock(&rules->adding);
	return frame_uses_get(&rules->uses, offset);
}

struct call_sites *dso_rules_call_sites(const struct dso_rules *rules)
{
	return rules->sites;
}

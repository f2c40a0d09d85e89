#include "util/replay/hidden_callers.h"

#include "util/base/meters.h"
#include "util/symbols/image.h"
#include "util/unwind/dso_rules.h"

enum {
	LARGEST_GO_WRAPPER = 64,  // Go's compiler makes no other tail calls
	MOST_JUMPS = 3,		  // that are followed from a call to the leaf
	MOST_CANDIDATES = 8	  // a function and those that it ends by jumping to
};

/** The kinds of question whose answers are kept. */
enum question {
	AT_ADDRESS,
	IN_FUNCTION,
	ENTERS_LEAF,
};

struct search {
	struct hidden_callers *callers;
	const struct replay *replay;
	struct rule_cache *rules;
	const struct arch *arch;
	struct chain_link link;
	struct symbol leaf;  // its name is NULL if there is none
};

/** The symbolizer takes locks, so a worker asks it once. */
static struct known_dso *know(const struct search *search, const struct dso *dso)
{
	struct hidden_callers *callers = search->callers;

	if (unlikely(dso->index >= callers->dsos.count))
		vector_resize(&callers->dsos, (size_t)dso->index + 1);

	struct known_dso *known = &callers->dsos.items[dso->index];

	if (unlikely(!known->image)) {
		known->image = replay_image(search->replay, dso);
		known->is_go = known->image->files.runtime &&
			       go_table_is_expected(known->image->files.runtime);
	}
	return known;
}

static struct image *image_of(const struct search *search, const struct dso *dso)
{
	return know(search, dso)->image;
}

static struct dso_rules *rules_of(const struct search *search, const struct dso *dso)
{
	return unwinder_rules(search->replay->unwinder, search->rules, search->arch, dso);
}

static enum frame_use frame_at(const struct search *search, const struct dso *dso, uint64_t offset)
{
	if (dso->kind != DSO_FILE && dso->kind != DSO_VDSO && dso->kind != DSO_JIT)
		return FRAME_UNKNOWN;
	return dso_rules_frame_use(rules_of(search, dso), offset);
}

/** Returns whether the answer at *@number is still to be filled in. */
static bool is_new(const struct search *search, uint32_t question, uint64_t leaf,
		   struct place other, uint32_t *number)
{
	struct hidden_answers *answers = &search->callers->answers;
	size_t known = answers->count;
	struct hidden_answer asked = { leaf, other.offset, search->link.leaf.dso->index,
				       other.dso->index,
				       .question = question << 1 | search->link.is_probe };

	*number = hidden_answers_intern(answers, &asked);
	search->callers->hits += *number < known;
	return *number == known;
}

/** Only a stub is sure to have its name. */
static bool function_at(const struct search *search, struct place place, struct symbol *function)
{
	return place.offset &&
	       image_symbol_extent(image_of(search, place.dso), place.offset, function) &&
	       !function->is_object;
}

static struct site_list sites_of(const struct search *search, const struct dso *dso,
				 const struct symbol *function)
{
	return call_sites_of(dso_rules_call_sites(rules_of(search, dso)), function);
}

static bool enters_leaf(const struct search *search, struct place target, unsigned jumps);

static bool any_enters_leaf(const struct search *search, const struct dso *dso,
			    const struct symbol *function, unsigned kind, unsigned jumps)
{
	struct site_list sites = sites_of(search, dso, function);

	vector_each(site, &sites)
		if (site->kind == kind &&
		    enters_leaf(search, (struct place){ dso, site->target }, jumps))
			return true;
	return false;
}

/** A stub bears the name of an export, which may be a resolver that chooses among functions. */
static bool stub_enters_leaf(const struct search *search, const char *name, size_t size,
			     unsigned jumps)
{
	const struct dso *dso = search->link.leaf.dso;

	if (!strncmp(search->leaf.name, name, size) && !search->leaf.name[size])
		return true;

	struct exported found =
		call_sites_find_export(dso_rules_call_sites(rules_of(search, dso)), name, size);
	struct place place = { dso, found.offset };
	struct symbol resolver;

	if (!found.is_resolver)
		return enters_leaf(search, place, jumps);
	return function_at(search, place, &resolver) &&
	       any_enters_leaf(search, dso, &resolver, SITE_ADDRESS, jumps);
}

static bool may_jump(const struct search *search, const struct dso *dso,
		     const struct symbol *function)
{
	if (know(search, dso)->is_go && function->size > LARGEST_GO_WRAPPER)
		return false;
	if (strstr(function->name, "@plt"))
		return true;

	struct site_list sites = sites_of(search, dso, function);

	vector_each(site, &sites)
		if (site->kind == SITE_JUMP)
			return true;
	return false;
}

/** Most targets lead nowhere else, whatever the leaf, and so need no answer for each leaf. */
static struct call_target call_target_at(const struct search *search, struct place target)
{
	struct call_target callee = { .target = target.offset };
	struct call_targets *known = &know(search, target.dso)->targets;
	const struct call_target *found = call_targets_find(known, &callee);
	struct symbol function;

	if (found)
		return *found;
	if (function_at(search, target, &function))
		callee = (struct call_target){ target.offset, function.start, true,
					       may_jump(search, target.dso, &function) };
	call_targets_intern(known, &callee);
	return callee;
}

static bool follow(const struct search *search, struct place target, unsigned jumps)
{
	struct symbol function;

	if (!function_at(search, target, &function))
		return false;

	const char *suffix = strstr(function.name, "@plt");

	return suffix ? stub_enters_leaf(search, function.name, suffix - function.name, jumps - 1)
		      : any_enters_leaf(search, target.dso, &function, SITE_JUMP, jumps - 1);
}

/** Whether a call of @target can come to the leaf's function with no further call. */
static bool enters_leaf(const struct search *search, struct place target, unsigned jumps)
{
	uint32_t number;

	if (!search->leaf.name || !target.offset)
		return false;
	if (target.dso == search->link.leaf.dso && target.offset == search->leaf.start)
		return true;

	struct call_target callee = call_target_at(search, target);

	if (callee.exists && target.dso == search->link.leaf.dso &&
	    callee.start == search->leaf.start)
		return true;
	if (!jumps || !callee.may_jump)
		return false;
	if (is_new(search, ENTERS_LEAF + jumps, search->leaf.start, target, &number)) {
		bool enters = follow(search, target, jumps);

		search->callers->answers.items[number].found.offset = enters;
	}
	return search->callers->answers.items[number].found.offset;
}

/** Whether the function at @target calls the leaf while it has no frame itself. */
static bool passes_unseen(const struct search *search, struct place target)
{
	struct symbol function;

	// In Go, every function that calls has a frame.
	if (know(search, target.dso)->is_go || !function_at(search, target, &function))
		return false;

	struct site_list sites = sites_of(search, target.dso, &function);

	vector_each(site, &sites) {
		if (site->kind != SITE_CALL)
			continue;
		if (frame_at(search, target.dso, site->end - 1) != FRAME_NONE)
			return false;  // as it will have at its other calls
		if (enters_leaf(search, (struct place){ target.dso, site->target }, MOST_JUMPS))
			return true;
	}
	return false;
}

/** A function whose frame the frame pointer may be in. */
struct candidate {
	struct symbol function;
	bool calls_with_frame, may_call_unseen;
	size_t calls_of_leaf;
	uint64_t last_call;
};

struct candidates {
	struct candidate items[MOST_CANDIDATES];
	size_t count;
	bool are_too_many;
};

static void add_candidate(const struct search *search, struct candidates *all, uint64_t offset)
{
	struct symbol function;

	if (!function_at(search, (struct place){ search->link.call.dso, offset }, &function) ||
	    function.start != offset)
		return;
	for (size_t i = 0; i < all->count; i++)
		if (all->items[i].function.start == offset)
			return;
	all->are_too_many |= all->count == MOST_CANDIDATES;
	if (!all->are_too_many)
		all->items[all->count++] = (struct candidate){ .function = function };
}

static void examine(const struct search *search, struct candidates *all, struct candidate *one)
{
	const struct dso *dso = search->link.call.dso;
	struct site_list sites = sites_of(search, dso, &one->function);

	vector_each(site, &sites) {
		struct place target = { dso, site->target };

		if (site->kind == SITE_ADDRESS)
			continue;

		// A rule costs more than the other questions, so it is asked for last.
		bool is_call = site->kind == SITE_CALL;
		bool enters = is_call && enters_leaf(search, target, MOST_JUMPS);
		bool passes = is_call && !enters && !one->may_call_unseen &&
			      passes_unseen(search, target);

		if (is_call && !enters && !passes && one->calls_with_frame)
			continue;

		bool has_frame = frame_at(search, dso, site->end - 1) == FRAME_KEPT;

		if (!is_call && !has_frame)  // else it is to a cold part
			add_candidate(search, all, site->target);
		if (!is_call || !has_frame)
			continue;
		one->calls_with_frame = true;
		one->may_call_unseen |= passes;
		one->calls_of_leaf += enters;
		one->last_call = enters ? site->end : one->last_call;
	}
}

/** The one candidate that calls the leaf; or, if none does, the one that calls at all. */
static struct hidden_caller choose(const struct candidates *all)
{
	const struct candidate *caller = NULL, *framed = NULL;
	size_t callers = 0, frames = 0;

	for (const struct candidate *one = all->items; one < all->items + all->count; one++) {
		if (one->calls_of_leaf || one->may_call_unseen)
			caller = one, callers++;
		if (one->calls_with_frame)
			framed = one, frames++;
	}
	if (all->are_too_many || (callers ?: frames) != 1)
		return (struct hidden_caller){ .has_gap = true };
	if (!caller || caller->may_call_unseen)
		return (struct hidden_caller){ (caller ?: framed)->function.start,
					       .has_gap = true };
	// With several calls, the line and the inlined calls of any one would be a guess.
	return caller->calls_of_leaf == 1
		       ? (struct hidden_caller){ caller->last_call, .is_return = true }
		       : (struct hidden_caller){ .offset = caller->function.start };
}

static struct hidden_caller work_out(const struct search *search, enum frame_use use)
{
	struct place call = search->link.call, callee = { call.dso, 0 };
	struct candidates all = { .count = 0 };

	// What follows no call is no return address, and says nothing of callers.
	if (call.dso->kind == DSO_FILE &&
	    !call_sites_may_end_at(image_of(search, call.dso), call.offset + 1, &callee.offset))
		return (struct hidden_caller){ 0 };

	bool may_be_whole =
		callee.offset ? enters_leaf(search, callee, MOST_JUMPS) : search->link.is_probe;

	if (may_be_whole && (search->link.is_probe || use == FRAME_UNKNOWN))
		return (struct hidden_caller){ 0 };
	add_candidate(search, &all, callee.offset);
	for (size_t i = 0; i < all.count; i++)
		examine(search, &all, &all.items[i]);

	struct hidden_caller found = choose(&all);

	// Where the chain may be right as it is, only proof changes it.
	if (use == FRAME_UNKNOWN ? found.has_gap : may_be_whole && !found.offset)
		return (struct hidden_caller){ 0 };
	return found;
}

/** All the addresses of a function at which it has no frame have one answer. */
static struct hidden_caller answer_for_function(struct search *search)
{
	struct place leaf = search->link.leaf;
	enum frame_use use = frame_at(search, leaf.dso, leaf.offset);
	uint32_t number;

	if (!leaf.offset || !image_symbol(image_of(search, leaf.dso), leaf.offset, &search->leaf) ||
	    search->leaf.is_object)
		search->leaf = (struct symbol){ 0 };
	if (use == FRAME_KEPT || (use == FRAME_UNKNOWN && !search->leaf.name))
		return (struct hidden_caller){ 0 };
	search->link.is_probe &= leaf.offset == search->leaf.start;
	if (is_new(search, IN_FUNCTION, search->leaf.start << 1 | (use == FRAME_UNKNOWN),
		   search->link.call, &number)) {
		struct hidden_caller found = work_out(search, use);

		search->callers->answers.items[number].found = found;
	}
	return search->callers->answers.items[number].found;
}

/** The kernels of other architectures read the link register themselves. */
static bool is_affected(const struct arch *arch)
{
	return arch && (arch->link == REGISTER_NONE || arch->elf_machine == EM_AARCH64);
}

struct hidden_caller hidden_callers_find(struct hidden_callers *callers,
					 const struct replay *replay, struct rule_cache *rules,
					 struct chain_link link)
{
	struct search search = { callers, replay,
				 rules,	  unwinder_arch(replay->unwinder, PERF_SAMPLE_REGS_ABI_64),
				 link,	  .leaf.name = NULL };
	uint32_t number;

	if (!is_affected(search.arch) ||
	    (link.leaf.dso->kind != DSO_FILE && link.leaf.dso->kind != DSO_VDSO))
		return (struct hidden_caller){ 0 };

	enum frame_use use = frame_at(&search, link.leaf.dso, link.leaf.offset);

	if (use == FRAME_NO_FILE) {  // a chain does not say whether its task has 32 bits
		search.arch = unwinder_arch(replay->unwinder, PERF_SAMPLE_REGS_ABI_32);
		if (!is_affected(search.arch))
			return (struct hidden_caller){ 0 };
		use = frame_at(&search, link.leaf.dso, link.leaf.offset);
	}
	if (use == FRAME_NO_FILE || use == FRAME_KEPT)
		return (struct hidden_caller){ 0 };
	if (is_new(&search, AT_ADDRESS, link.leaf.offset, link.call, &number)) {
		struct hidden_caller found = answer_for_function(&search);

		callers->answers.items[number].found = found;
	}
	return callers->answers.items[number].found;
}

void hidden_callers_fini(struct hidden_callers *callers)
{
	meters_count("hidden callers", callers->hits, callers->answers.count);
	hidden_answers_fini(&callers->answers);
	vector_each(dso, &callers->dsos)
		call_targets_fini(&dso->targets);
	vector_fini(&callers->dsos);
}

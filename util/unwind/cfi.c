#include "util/unwind/rule.h"

#include <dwarf.h>

#include "util/base/alloc.h"

static bool set_base(struct register_rule *reg, uint8_t base, uint64_t offset)
{
	reg->base = base;
	reg->offset = (int32_t)offset;
	return base != REGISTER_NONE && reg->offset == (int64_t)offset;
}

/** libdw gives every rule as an expression. Nearly all are of a few shapes that need no stack. */
static bool simplify(const struct arch *arch, const Dwarf_Op *ops, size_t count,
		     struct register_rule *reg)
{
	bool from_cfa = ops[0].atom == DW_OP_call_frame_cfa;

	if (count == 1 && (ops[0].atom == DW_OP_bregx || ops[0].atom == DW_OP_regx)) {
		reg->loads &= ops[0].atom == DW_OP_bregx;
		return set_base(reg, arch_register(arch, ops[0].number), ops[0].number2);
	}
	if (from_cfa && count == 1)
		return set_base(reg, BASE_CFA, 0);
	if (from_cfa && count == 2 && ops[1].atom == DW_OP_plus_uconst)
		return set_base(reg, BASE_CFA, ops[1].number);
	reg->base = BASE_EXPRESSION;
	reg->ops = ops;
	reg->op_count = count;
	return count <= UINT8_MAX;
}

static bool read_register(Dwarf_Frame *frame, const struct arch *arch, int column,
			  struct rule *rule)
{
	struct register_rule reg = { .target = arch_register(arch, column) };
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, column, room, &ops, &count))
		return false;
	// libdw also calls a register undefined if the table merely never mentions it.
	if (!count) {
		if (ops && reg.target == rule->return_register)
			rule->kind = RULE_ROOT;
		return true;
	}
	reg.loads = ops[count - 1].atom != DW_OP_stack_value;
	count -= !reg.loads;
	if (!count || !simplify(arch, ops, count, &reg) || reg.ops == room)
		return reg.target != rule->return_register;
	if (reg.target != arch->sp || reg.loads || reg.base != BASE_CFA || reg.offset)
		rule->saved[rule->count++] = reg;
	return true;
}

static void find_row(Dwarf_CFI *cfi, Dwarf_Frame *frame, uint64_t address, struct cfi_row *row)
{
	AUTO_FREE Dwarf_Frame *at_start = NULL;
	Dwarf_Addr start = address, end = 0, end_of_start = 0;

	dwarf_frame_info(frame, &start, &end, NULL);
	// After DW_CFA_restore_state, libdw gives the start of the row that was remembered.
	if (row->seeks_start && start < address && !dwarf_cfi_addrframe(cfi, start, &at_start))
		dwarf_frame_info(at_start, NULL, &end_of_start, NULL);
	row->start = end > address && end_of_start == end ? start : address;
	row->end = end > address ? end : address + 1;
}

bool cfi_rule(Dwarf_CFI *cfi, const struct arch *arch, uint64_t address, struct rule *rule,
	      struct cfi_row *row)
{
	AUTO_FREE Dwarf_Frame *frame = NULL;
	Dwarf_Op *ops;
	size_t count;

	*rule = (struct rule){ .kind = RULE_STEP };
	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return false;

	int return_column = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal);

	rule->return_register = arch_register(arch, return_column);
	if (rule->return_register == REGISTER_NONE || dwarf_frame_cfa(frame, &ops, &count) ||
	    !count || !simplify(arch, ops, count, &rule->cfa))
		return false;
	for (int column = 0; column < REGISTER_EXTRA; column++)
		if (!read_register(frame, arch, column, rule))
			return false;
	if (arch->extra_column && !read_register(frame, arch, arch->extra_column, rule))
		return false;
	if (row)
		find_row(cfi, frame, address, row);
	return true;
}

/** What only `script` can choose, since it sees addresses: -S 0xADDRESS, and --stop-bt. */
#pragma once

#include "util/select/sample_view.h"

/** A zeroed one changes nothing. */
struct script_choice {
	struct u64_vector addresses;  // run-time addresses, or offsets in a binary
	uint64_t range;		      // how many bytes each of them stands for; 0 is as 1
	struct interner functions;    // those that were listed among the addresses
	struct interner last_callers;
};

/** Takes over the list of --symbols, and leaves NULL there, if it holds an address. */
void script_choice_take_addresses(struct script_choice *choice, const char **list);
void script_choice_add_last_callers(struct script_choice *choice, const char *list);
void script_choice_fini(struct script_choice *choice);

static inline bool script_choice_needs_symbols(const struct script_choice *choice)
{
	return interner_count(&choice->functions) || interner_count(&choice->last_callers);
}

/** Whether the view's sample is shown. If so, its stack is cut after the first last caller. */
bool script_choice_apply(const struct script_choice *choice, struct sample_view *view);

/** A stored profile is passed on, and one run-time address of a kernel undoes its randomisation. */
#pragma once

#include "util/profile/profile.h"

/** Makes the kernel's addresses in the sealed @profile relative, or cuts them to their low bits. */
void kernel_addresses_hide(struct profile *profile);

/** Blanks the pointers in the values of @label, but for their digits within a page. */
void kernel_addresses_hide_in_text(struct profile *profile, const char *label);

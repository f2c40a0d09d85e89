#include "util/pprof/kernel_addresses.h"

#define IMAGE_ALIGNMENT (UINT64_C(1) << 21)  // a kernel is moved by multiples of this

/** What to take off @address, which lies in @dso. */
static uint64_t base_of(const struct profile_dso *dso, uint64_t address, bool is_kernels)
{
	uint64_t anchor = dso->kind == DSO_KERNEL && dso->origin ? dso->origin->anchor_address : 0;

	if (anchor && address - anchor <= UINT32_MAX)
		return anchor;
	return is_kernels || address >> 56 == 0xff ? address & -IMAGE_ALIGNMENT : 0;
}

void kernel_addresses_hide(struct profile *profile)
{
	vector_each(frame, &profile->frames) {
		const struct function *function = frame_function(profile, frame);
		const struct profile_dso *dso = frame_dso(profile, frame);
		bool is_kernels = frame->dso.n ? dso->kind == DSO_KERNEL && dso->origin
					       : frame->cpumode == PERF_RECORD_MISC_KERNEL &&
							 frame->offset >> 31 == 1;  // of 32 bits

		// It moves with its function, or its place in that would change.
		frame->offset -=
			base_of(dso, function && function->start ? function->start : frame->offset,
				is_kernels);
	}
	vector_each(function, &profile->functions) {
		const struct profile_dso *dso = &profile->dsos.items[function->dso.n];

		function->start -=
			base_of(dso, function->start, dso->kind == DSO_KERNEL && dso->origin);
	}
}

static void hide_pointers(char *at)
{
	while (*at) {
		size_t digits = strspn(at, "0123456789abcdef");

		// One with twelve is a negative number.
		if (digits == 16 && starts_with(at, "ff") && !starts_with(at, "ffffffffffff"))
			memset(at + 2, 'x', digits - 5);
		at += digits ?: 1;
	}
}

// The strings change in place, as the profile is only written or merged from now on.
void kernel_addresses_hide_in_text(struct profile *profile, const char *label)
{
	ptrdiff_t position = profile_find_label(profile, label);

	for (labels_id set = { 0 }; set.n < interner_count(&profile->label_sets); set.n++) {
		uint64_t value = profile_label(profile, set, position);

		if (value != LABEL_ABSENT)
			hide_pointers((char *)interner_get(&profile->strings, value));
	}
}

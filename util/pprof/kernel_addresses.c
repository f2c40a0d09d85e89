#include "util/pprof/kernel_addresses.h"

#define IMAGE_ALIGNMENT (UINT64_C(1) << 21)  // a kernel is moved by multiples of this

static bool is_in_kernel_half(uint64_t address)
{
	return address >> 56 == 0xff && address != LABEL_ABSENT;
}

/** What to take off @address, which lies in @dso. */
static uint64_t base_of(const struct profile_dso *dso, uint64_t address, bool is_kernels)
{
	uint64_t anchor = dso->kind == DSO_KERNEL && dso->origin ? dso->origin->anchor_address : 0;

	if (anchor && address - anchor <= UINT32_MAX)
		return anchor;
	return is_kernels || address >> 56 == 0xff ? address & -IMAGE_ALIGNMENT : 0;
}

// Here and below, values change in place, as the profile is only written or merged from now on.
static void cut_label(struct profile *profile, labels_id set, ptrdiff_t position)
{
	if (profile_label(profile, set, position) != LABEL_ABSENT)
		((uint64_t *)interner_get(&profile->label_sets, set.n))[position] %=
			IMAGE_ALIGNMENT;
}

/** Some labels are addresses that are kept as plain numbers. */
static void hide_numbers(struct profile *profile)
{
	ptrdiff_t code = profile_find_label(profile, "code_vaddr"),
		  data = profile_find_label(profile, "data_vaddr"),
		  identity = profile_find_label(profile, "data_identity"),
		  physical = profile_find_label(profile, "data_paddr");

	for (labels_id set = { 0 }; set.n < interner_count(&profile->label_sets); set.n++) {
		if (is_in_kernel_half(profile_label(profile, set, code)))
			cut_label(profile, set, code);
		// An identity in a process is a hash, which can have any top bits.
		if (!is_in_kernel_half(profile_label(profile, set, data < 0 ? identity : data)))
			continue;
		cut_label(profile, set, data);
		cut_label(profile, set, identity);
		cut_label(profile, set, physical);
	}
}

void kernel_addresses_hide(struct profile *profile)
{
	hide_numbers(profile);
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

void kernel_addresses_hide_in_text(struct profile *profile, const char *label)
{
	ptrdiff_t position = profile_find_label(profile, label);

	for (labels_id set = { 0 }; set.n < interner_count(&profile->label_sets); set.n++) {
		uint64_t value = profile_label(profile, set, position);

		if (value != LABEL_ABSENT)
			hide_pointers((char *)interner_get(&profile->strings, value));
	}
}

#include "util/elf/labels.h"

#include "util/base/text.h"

static bool is_from(const struct raw_symbol *symbol, const char *extension)
{
	return symbol->unit && ends_with(symbol->unit, extension);
}

/** Whether @label belongs to @function, which precedes it and has no size. */
static bool continues(const struct raw_symbol *function, const struct raw_symbol *label,
		      struct function_bounds *bounds)
{
	if (!label->is_private || label->start >= function->end ||
	    label->start >= function_bounds_limit(bounds, function->start))
		return false;
	if (strchr(label->name, '.') || function_bounds_start(bounds, function->start))
		return true;
	// An author who gives one function a type gives it to all. But NASM puts a dot in every
	// inner label, and the sizeless functions of crtstuff.c have none.
	return (function->merit & MERIT_TYPED) && !is_from(label, "asm") &&
	       !is_from(function, ".c");
}

static bool is_label(const struct raw_symbol *symbol)
{
	return symbol->is_unsized && !symbol->is_object && !(symbol->merit & MERIT_TYPED);
}

static void drop_inner_labels(struct raw_symbols *symbols, struct function_bounds *bounds)
{
	const struct raw_symbol *function = NULL;
	uint64_t reach = 0;  // of the functions that have a size
	size_t kept = 0;

	vector_each(symbol, symbols) {
		bool has_function = function && function->start < symbol->start;

		if (is_label(symbol) &&
		    (symbol->start < reach ||
		     (has_function && function->is_unsized && continues(function, symbol, bounds))))
			continue;
		symbols->items[kept++] = *symbol;
		if (symbol->is_object)
			continue;
		if (!function || has_function || !is_label(symbol))
			function = &symbols->items[kept - 1];
		if (!symbol->is_unsized)
			reach = max_u64(reach, symbol->end);
	}
	symbols->count = kept;
}

void labels_settle(struct raw_symbols *symbols, struct function_bounds *bounds)
{
	drop_inner_labels(symbols, bounds);

	struct raw_symbol *all = symbols->items;

	for (size_t first = 0, next = 0; first < symbols->count; first = next) {
		uint64_t sized_end = 0, end = 0;

		for (; next < symbols->count && all[next].start == all[first].start; next++) {
			end = max_u64(end, all[next].end);
			if (!all[next].is_unsized)
				sized_end = max_u64(sized_end, all[next].end);
		}
		if (next < symbols->count)
			end = min_u64(end, all[next].start);
		for (size_t i = first; i < next; i++) {
			all[i].end = sized_end ?: end;
			all[i].is_unsized = !sized_end;
		}
	}
}

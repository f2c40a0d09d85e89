#include "util/types/value.h"

#include "util/types/spot.h"

#define MAX_MAGNITUDE (INT64_C(1) << 47)

/** Keeps numbers so small that sums cannot overflow. Those that grow larger are hashes. */
static struct value bounded(struct value value)
{
	// The kernel's addresses are small as negative numbers.
	return value.stride < MAX_MAGNITUDE && value.offset < MAX_MAGNITUDE &&
			       value.offset > -MAX_MAGNITUDE
		       ? value
		       : UNKNOWN_VALUE;
}

struct value value_add(struct value a, struct value b)
{
	if (a.base && b.base)
		return (struct value){ VALUE_MIXED, .stride = 1 };

	struct value sum = a.base ? a : b;

	sum.offset = (int64_t)((uint64_t)a.offset + (uint64_t)b.offset);
	if (a.factor && a.factor == b.factor) {
		sum.stride = a.stride + b.stride;
	} else {
		sum.stride = stride_join(a.stride, b.stride);
		sum.factor = !a.stride ? b.factor : !b.stride ? a.factor : 0;
	}
	return bounded(sum);
}

struct value value_subtract(struct value a, struct value b)
{
	if (b.base)
		return value_same_base(a, b) && a.base == VALUE_POINTER
			       ? UNKNOWN_VALUE
			       : (struct value){ VALUE_MIXED, .stride = 1 };
	if (!a.factor || a.factor != b.factor || a.stride <= b.stride)
		return value_add(a, value_scale(b, -1));
	a.stride -= b.stride;
	a.offset = (int64_t)((uint64_t)a.offset - (uint64_t)b.offset);
	return bounded(a);
}

struct value value_scale(struct value value, int64_t times)
{
	uint64_t magnitude = times < 0 ? -(uint64_t)times : (uint64_t)times;

	if (times == 1)
		return value;
	if (value.base)
		value = UNKNOWN_VALUE;
	if (times <= 0)
		value.factor = 0;
	return __builtin_mul_overflow(value.offset, times, &value.offset) ||
			       __builtin_mul_overflow(value.stride, magnitude, &value.stride)
		       ? UNKNOWN_VALUE
		       : bounded(value);
}

struct value value_span(struct value a, struct value b)
{
	uint64_t apart = a.offset < b.offset ? (uint64_t)b.offset - (uint64_t)a.offset
					     : (uint64_t)a.offset - (uint64_t)b.offset;

	if (value_equal(a, b))
		return a;
	a.stride = stride_join(stride_join(a.stride, b.stride), apart);
	a.factor = 0;
	return bounded(a);
}

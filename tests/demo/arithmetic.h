/** Helpers that are always inlined, so that the demo has inline frames. */
#pragma once

#define INLINE static inline __attribute__((always_inline))

INLINE int divides(unsigned divisor, unsigned number)
{
	return number % divisor == 0;
}

INLINE unsigned next_collatz(unsigned number)
{
	return number % 2 ? 3 * number + 1 : number / 2;
}

/** The program of the demo recording. It uses no library, so one small file names every sample. */
#include "arithmetic.h"

static int is_prime(unsigned number)
{
	for (unsigned divisor = 2; divisor * divisor <= number; divisor++)
		if (divides(divisor, number))
			return 0;
	return number > 1;
}

static unsigned count_primes(unsigned limit)
{
	unsigned count = 0;

	for (unsigned number = 0; number < limit; number++)
		count += is_prime(number);
	return count;
}

static unsigned count_twin_primes(unsigned limit)
{
	unsigned count = 0;

	for (unsigned number = 0; number < limit; number++)
		count += is_prime(number) && is_prime(number + 2);
	return count;
}

static unsigned collatz_steps(unsigned number)
{
	unsigned steps = 0;

	for (; number > 1; steps++)
		number = next_collatz(number);
	return steps;
}

static unsigned longest_collatz(unsigned limit)
{
	unsigned longest = 0;

	for (unsigned number = 1; number < limit; number++) {
		unsigned steps = collatz_steps(number);

		if (steps > longest)
			longest = steps;
	}
	return longest;
}

int main(void)
{
	unsigned total = count_primes(1500000);

	total += count_twin_primes(700000);
	total += longest_collatz(100000);
	return !total;
}

// Calls main() and exits, on x86-64. It has no frame, so every call chain ends here.
__attribute__((naked)) void _start(void)
{
	__asm__("call main; mov %eax, %edi; mov $60, %eax; syscall");
}

/** Text files of the source tree, built into the program. */
#pragma once

/**
 * Defines @name as a C string that holds the file at @path, from the top of the source tree.
 * Write it on one line of a .c file: that is where the Makefile finds what the object depends on.
 */
#define EMBED(name, path)                                                  \
	__asm__(".pushsection .rodata\n" #name ":\n.incbin \"" path "\"\n" \
		".byte 0\n.popsection");                                   \
	extern const char name[] __attribute__((visibility("hidden")))

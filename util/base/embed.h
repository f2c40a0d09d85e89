/** Text files of the source tree, built into the program. */
#pragma once

/**
 * Defines @name as a C string that holds the file at @path, from the top of the source tree.
 * Write it on one line of a .c file: that is where the Makefile finds what the object depends on.
 * The name is global, as link-time optimisation may part the text from its users.
 */
#define EMBED(name, path)                                                           \
	__asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name \
		":\n.incbin \"" path "\"\n"                                         \
		".byte 0\n.popsection");                                            \
	extern const char name[] __attribute__((visibility("hidden")))

/** Names for what instructions refer to: functions, variables and the slots of the GOT. */
#pragma once

#include "util/symbols/image_code.h"

/** What is read once for each image. */
struct code_names;

void code_names_free(struct code_names *names);

/** Such as "main+0x1c" or "puts@got", for an @address of the same kind as @code's; or NULL. */
const char *code_name_address(const struct code *code, uint64_t address, struct arena *arena);

/**
 * Names what the loader of a module puts into the instruction of @size bytes at @address, or
 * returns NULL. *@target is set to its address, which is 0 unless it is code of the same module.
 */
const char *code_name_blank(const struct code *code, uint64_t address, size_t size,
			    struct arena *arena, uint64_t *target);

/**
 * What the fuzz targets share. A target is made of:
 *
 *   tests/fuzz/NAME.c          LLVMFuzzerTestOneInput()
 *   tests/fuzz/NAME.py         seeds(folder), which yields its first inputs as bytes
 *   tests/fuzz/NAME.dict       words of its format, if that helps
 *   tests/fuzz/findings/NAME/  inputs that once broke it, each named for the cause
 */
#pragma once

#include "cmd/cli/command.h"

/** Returns 0. A failed assert() is a finding, like any crash. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/** The path of a file in memory that holds @data until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/**
 * Runs a command on the input at @path, with one thread and no binary or symbol of this machine,
 * and drops what it prints. @words are its name and options, with spaces between them. Returns
 * whether it succeeded.
 */
bool fuzz_command(struct error *(*run)(struct invocation *invocation), const char *words,
		  const char *path);

/**
 * Finding the ELF files of a DSO. The one that ran must pass trust_binary(), and the others must
 * have its build-id or, where there is none, belong with it.
 */
#pragma once

#include "util/locate/dso_files.h"
#include "util/locate/symbol_options.h"
#include "util/machine/dso.h"

/** Searches for the files of a DSO_FILE. */
void locate_file(const struct symbol_options *options, const struct dso *dso,
		 struct dso_files *files);

/** Adds what of the recording bears on locate_file(), so that an equal @key means equal files. */
void locate_add_key(const struct symbol_options *options, const struct dso *dso, struct text *key);

/** Goes on to the costly places if @files has no DWARF. Call it when that is first needed. */
void locate_debug(const struct symbol_options *options, const struct dso *dso,
		  struct dso_files *files);

/** The file into which dwz moved what the debug file of @files has in common with others; or NULL.
 */
const struct elf_file *locate_shared(const struct symbol_options *options, struct dso_files *files);

/**
 * Finding the ELF files of a DSO. A file is used only if it has the recorded build-id or, where
 * none was recorded, if it belongs with the file that is at the recorded path now.
 */
#pragma once

#include "util/locate/dso_files.h"
#include "util/locate/symbol_options.h"
#include "util/machine/dso.h"

/** Searches for the files of a DSO_FILE. */
void locate_file(const struct symbol_options *options, const struct dso *dso,
		 struct dso_files *files);

/** Goes on to the costly places if @files has no DWARF. Call it when that is first needed. */
void locate_debug(const struct symbol_options *options, const struct dso *dso,
		  struct dso_files *files);

/** The file into which dwz moved what the debug file of @files has in common with others; or NULL.
 */
const struct elf_file *locate_shared(const struct symbol_options *options, struct dso_files *files);

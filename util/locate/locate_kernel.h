/** Finding the ELF files of a kernel and its modules. */
#pragma once

#include "util/locate/dso_files.h"
#include "util/locate/symbol_options.h"
#include "util/machine/dso.h"

/** Searches for the vmlinux of a kernel of @release. @build_id is empty if it is not known. */
void locate_vmlinux(const struct symbol_options *options, const char *release,
		    const struct build_id *build_id, struct dso_files *files);

/** The same for a DSO_MODULE. Without a build-id, a file must have been built for @release. */
void locate_module(const struct symbol_options *options, const char *release, const struct dso *dso,
		   const struct build_id *build_id, struct dso_files *files);

/** Goes on to the costly places for either. A server would send hundreds of megabytes. */
void locate_in_debug_dirs_and_servers(const struct symbol_options *options, const struct dso *dso,
				      struct dso_files *files);

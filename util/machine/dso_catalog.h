/** Decides which DSO a mapping record is about: its kind, its names and its build-id. */
#pragma once

#include "util/base/interner.h"
#include "util/machine/containers.h"
#include "util/machine/dso.h"
#include "util/perfdata/recording.h"

struct dso_catalog {
	VECTOR(struct dso *) dsos;  // by index
	struct dso *kernel;	    // or NULL

	struct containers containers;  // none, unless its owner looks for them

	struct interner names;
	struct u64_map listed;	   // a name's number to its place in the recording's build-id table
	struct u64_map contested;  // has the numbers of names that are listed with several ids
	struct u64_map jit_of_pid;  // the index of its latest generation
	struct interner identities;
	struct u32_vector dso_of_identity;
	const struct features *features;
	struct arena arena;
};

void dso_catalog_init(struct dso_catalog *catalog, const struct features *features);
void dso_catalog_fini(struct dso_catalog *catalog);

const struct dso *dso_catalog_user(struct dso_catalog *catalog, const struct sideband *mmap);
struct dso *dso_catalog_jit(struct dso_catalog *catalog, int32_t pid);
/** Notes that the program which now has @pid has generated code in [@start, @end). */
void dso_catalog_note_jit_code(struct dso_catalog *catalog, int32_t pid, uint64_t start,
			       uint64_t end);
/** From @time_ns on, @pid is another program, by a fork or an exec. */
void dso_catalog_reuse_pid(struct dso_catalog *catalog, int32_t pid, uint64_t time_ns);
/** The code of @pid in the mapping called @path. */
const struct dso *dso_catalog_named_jit(struct dso_catalog *catalog, int32_t pid, const char *path);
/** What @pid has of @parent, a DSO_JIT, after a fork. */
const struct dso *dso_catalog_inherited_jit(struct dso_catalog *catalog, int32_t pid,
					    const struct dso *parent);
/** The caller gives a new one its jitdump, which the catalog then owns. */
struct dso *dso_catalog_jitdump(struct dso_catalog *catalog, const struct sideband *mmap);
const struct dso *dso_catalog_kernel(struct dso_catalog *catalog, const struct sideband *mmap);
const struct dso *dso_catalog_module(struct dso_catalog *catalog, const struct sideband *mmap);
const struct dso *dso_catalog_ksymbol(struct dso_catalog *catalog, const struct sideband *ksymbol);

/** Notes which of the files so far had their paths taken by others. */
void dso_catalog_find_rivals(struct dso_catalog *catalog);

/** Whether the recording has a build-id or symbols for what @mmap maps, or it is no file at all. */
bool dso_catalog_is_identified(struct dso_catalog *catalog, const struct sideband *mmap);

/** Whether the name of a kernel mapping is that of the kernel image itself. */
bool dso_is_kernel_image(const char *name);

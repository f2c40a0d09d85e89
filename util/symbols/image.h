/** What is known of one DSO. Once it is loaded, only what is under its lock changes. */
#pragma once

#include "util/dwarf/lines.h"
#include "util/elf/go_table.h"
#include "util/locate/locate.h"
#include "util/symbols/kallsyms_loader.h"
#include "util/symbols/perf_map.h"
#include "util/symbols/symbolizer.h"

struct image {
	const struct dso *dso;
	const struct symbol_options *options;
	struct dso_files files;	   // where it all came from, and what else was tried
	const char *symbols_path;  // the ELF or kallsyms file that gave the symbols, or NULL

	// An offset becomes an address by the segments of @layout, or else by adding a bias.
	const struct elf_file *layout;
	uint64_t symbol_bias, line_bias;

	struct symtab *symtab, *stubs;
	struct cache_entry cached_symbols;  // that @symtab lies in, if it does
	struct symtab *recorded;  // what the recorder stored, by offset; it goes before the others
	const struct kallsyms *kallsyms;  // that @symtab is borrowed from, or NULL
	bool demangles;
	bool had_dwarf;		    // when loaded; more may be found later, under the lock
	struct go_table *go;	    // of a Go program that lacks symbols or DWARF
	struct perf_map *perf_map;  // of a DSO_JIT
	const struct image *own_jit, *parent_jit;  // or else the images that have it: see dso.h

	// For --demangle-kernel, as a table of kallsyms is shared and has names as they are:
	struct interner kernel_names;
	pthread_mutex_t names_lock;

	pthread_mutex_t lock;  // for loading, and for every call into libelf and libdw
	bool is_loaded;
	size_t load_attempts;  // how many of the files' attempts were made in loading
	// NULL until asked for:
	struct lines *lines;
	struct symtab *marks;  // where Arm code, Thumb code and data begin
	struct code_names *code_names;
};

/** What the images of one recording are loaded from. */
struct image_sources {
	struct symbol_options options;
	const struct recording *recording;
	const struct features *features;
	struct kallsyms_loader *kallsyms;      // of the files that other recordings may use too
	struct kallsyms_loader *own_kallsyms;  // of the copies that were made for this one
	struct diagnostics *diagnostics;
};

struct image *image_new(const struct dso *dso, const struct symbol_options *options);
void image_free(struct image *image);

/** The checksum of a source @file that image_lines() gave, or NULL. */
const uint8_t *image_source_md5(struct image *image, const char *file);

/** Whether the file at @path, which @image was loaded from, may go into a page or an archive. */
bool image_may_pass_on(const struct image *image, const char *path);

/** As image_symbol(), but by the addresses that the image's symbols have. */
bool image_symbol_at(struct image *image, uint64_t address, struct symbol *symbol);

/** Loads @image unless that has been done. @kernel is as for symbolizer_image(). */
void image_load(struct image *image, const struct image_sources *sources, const struct dso *kernel);

void image_load_file(struct image *image, const struct image_sources *sources);

/** Reads the symbols and PLT stubs of the files that the image has found. */
void image_load_elf_symbols(struct image *image);

/** A file that is used in spite of a doubt is noted as accepted, with the doubt as its reason. */
void image_load_perf_map(struct image *image, const struct image_sources *sources);
bool image_jit_symbol(const struct image *image, uint64_t address, struct symbol *symbol);
void image_load_jitdump(struct image *image, const struct image_sources *sources);

/** Adds what simpleperf or hiperf stored, unless the image has found better. */
void image_load_recorded(struct image *image, const struct image_sources *sources);

void image_load_kernel(struct image *image, const struct image_sources *sources);
void image_load_module(struct image *image, const struct image_sources *sources,
		       const struct dso *kernel);

/** What turns the kernel's addresses into those of the vmlinux that has been found by now. */
uint64_t image_vmlinux_bias(const struct image *image);

/** Wherever it came from, elf_rawfile() of `files.runtime` gives its bytes. */
void image_load_vdso(struct image *image, const struct image_sources *sources,
		     const struct dso *kernel);

/** The tables of the Firefox Profiler's format. Each is an object of columns of equal length. */
#pragma once

#include "ui/export/firefox_stacks.h"
#include "ui/write/json.h"
#include "util/system/compress.h"
#include "util/system/output.h"

struct firefox_tables {
	const struct subject *subject;
	const struct tracks *tracks;
	struct json json;
	struct output *output;	   // is drained now and then
	struct gzip_stream *gzip;  // NULL if the JSON goes straight into the output

	// What the threads share, in order of first use.
	struct interner strings;
	struct u64_map sources;	 // by string
	struct u64_map libs;	 // by DSO
};

/** Writes the members of a thread that are tables. With @is_load, its periods are its CPU use. */
void firefox_tables_write_thread(struct firefox_tables *tables, const struct track *track,
				 const struct firefox_stacks *stacks, bool is_load);

/** Writes the members of the profile that the threads refer to. This comes after all of them. */
void firefox_tables_write_shared(struct firefox_tables *tables);

void firefox_tables_fini(struct firefox_tables *tables);

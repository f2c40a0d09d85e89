/** What each event means for pairing: whose entry or exit it is, or what it counts. */
#pragma once

#include "util/latency/pairing.h"
#include "util/tracepoint/tracepoints.h"

enum pairing_role {
	CALL_NONE,
	CALL_ENTRY,
	CALL_EXIT,
	CALL_COUNTER,  // read with an entry or an exit
};

struct pairing_source {
	enum pairing_role role;
	const char *name;		    // system:event, without terms and modifiers
	const struct trace_format *format;  // NULL if its samples have no fields
	uint32_t callee;		    // unless it has a number
	uint32_t counter;		    // among the pairing's
	bool has_partner;
	const struct trace_field *number;  // of the system call, in raw_syscalls
	VECTOR(const struct trace_field *) key;
};

struct pairing_sources {
	VECTOR(struct pairing_source) events;  // as in the recording
	struct tracepoints *tracepoints;
	struct pairing *pairing;
	const char *arch;
	struct interner names;	// of the callees, in their order
	struct u64_map callee_of_number;
};

/** Adds the callees and counters to @pairing. Call pairing_sources_fini() even if it fails. */
MUST_CHECK struct error *pairing_sources_find(struct pairing_sources *sources,
					      struct pairing *pairing,
					      const struct recording *recording,
					      const struct pairing_options *options);
void pairing_sources_fini(struct pairing_sources *sources);

/** The callee called @name, which is added if it is new. */
uint32_t pairing_sources_callee(struct pairing_sources *sources, const char *name, bool is_syscall);

/** The same for a system call. */
uint32_t pairing_sources_syscall(struct pairing_sources *sources, const char *name);
uint32_t pairing_sources_numbered(struct pairing_sources *sources, int32_t number,
				  bool is_32_bit_task);

/** The name of an event, less the system that a tracepoint has before a colon. */
static inline const char *without_system(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

static inline const struct trace_field *pairing_source_field(const struct pairing_source *source,
							     const char *name)
{
	return source->format ? trace_format_find(source->format, name) : NULL;
}

/**
 * Finds system calls and probes among the events of a recording, by their names and fields. Gives
 * them their roles and callees. Fails if there are none; @path is for that message.
 */
MUST_CHECK struct error *pairing_sources_discover(struct pairing_sources *sources,
						  const char *path);

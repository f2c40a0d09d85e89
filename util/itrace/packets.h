/**
 * The packets of Intel PT, by libipt. Only those that steer the flow of control come out, each with
 * its whole address. The others have by then moved the reader's clock or changed its mode.
 */
#pragma once

#include "util/base/error.h"
#include "util/perfdata/features.h"

/** How the counters in a trace become the recording's time. */
struct trace_clock {
	bool is_timed;
	struct time_conversion conversion;
	uint32_t ticks_per_crystal[2];	// a numerator and a denominator; 0 if not known
	uint8_t mtc_shift;		// an MTC packet counts in 2^this ticks of the crystal
	uint8_t nominal_ratio;		// of the TSC to the bus clock
};

enum packet_kind {
	PACKET_TNT,	 // which way some conditional branches went
	PACKET_TIP,	 // where an indirect branch went
	PACKET_ENABLE,	 // TIP.PGE
	PACKET_DISABLE,	 // TIP.PGD
	PACKET_FUP,	 // where something interrupted the flow, or an overflow ended
	PACKET_PSB,	 // all up to PSBEND; it has an address if tracing is on
	PACKET_OVERFLOW,
	PACKET_DAMAGE,
	PACKET_END,
};

enum code_mode {
	MODE_64_BIT,
	MODE_32_BIT,
	MODE_FOREIGN,  // 16-bit code, or a guest's
};

struct packet {
	enum packet_kind kind;
	uint8_t bit_count;
	bool is_abort;	 // a FUP at which a transaction was given up
	uint64_t value;	 // the address, or 0; or the bits, with the first at the top
};

struct libipt;

/** A zeroed reader has no packets. All its members are as of the current packet. */
struct packets {
	struct packet packet;
	size_t offset;	// of its end
	uint64_t tsc, time_ns, cycles;
	uint8_t ratio;	// of the core's clock to the bus clock; or 0
	enum code_mode mode;

	bool gives_all_fups;  // also those that only place another packet; may be set at any time

	const struct libipt *libipt;
	const struct trace_clock *clock;
	struct pt_packet_decoder *decoder;
	size_t own_size;
	uint64_t near_tsc, last_ip;
	enum code_mode host_mode;
	bool is_in_guest, fup_is_taken, fup_aborts;
	uint64_t aligned_tsc, crystal_ticks;  // where the last TMA set out from, and the way since
	uint8_t last_mtc, mtc_mask;	      // the mask is 0 before any TMA
	bool has_mtc;			      // since that TMA
	uint64_t anchor_tsc, anchor_cycles;   // the last time that was not told by cycles
};

/** The result is for free(). */
MUST_CHECK struct error *libipt_new(struct libipt **result);

/**
 * Reads the PSB that begins the @size @bytes. Packets end at @own_size, or with a PSB that begins
 * there. @near_tsc gives the top byte, which a trace leaves out.
 */
void packets_start(struct packets *packets, const struct libipt *libipt,
		   const struct trace_clock *clock, const uint8_t *bytes, size_t size,
		   size_t own_size, uint64_t near_tsc);

/** After damage, only the end comes. */
void packets_advance(struct packets *packets);

void packets_fini(struct packets *packets);

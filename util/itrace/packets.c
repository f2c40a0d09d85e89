#include "util/itrace/packets.h"

// libipt is made for x86 alone, and perfsift must build elsewhere too.
#if !defined(__x86_64__) && !defined(__i386__)

struct error *libipt_new(UNUSED struct libipt **result)
{
	return error_new("libipt, which decodes Intel PT, exists only for x86 machines");
}

void packets_start(UNUSED struct packets *packets, UNUSED const struct libipt *libipt,
		   UNUSED const struct trace_clock *clock, UNUSED const uint8_t *bytes,
		   UNUSED size_t size, UNUSED size_t own_size, UNUSED uint64_t near_tsc)
{
	abort();
}

void packets_advance(UNUSED struct packets *packets)
{
	abort();
}

void packets_fini(UNUSED struct packets *packets)
{
}

#else

#include <intel-pt.h>

#include "util/system/library.h"

#define LIBIPT_SYMBOLS(X) \
	X(pt_pkt_alloc_decoder) X(pt_pkt_free_decoder) X(pt_pkt_sync_set) X(pt_pkt_next)
LIBRARY(libipt, LIBIPT_SYMBOLS, .file = "libipt.so." LIBRARY_STRING(LIBIPT_VERSION_MAJOR),
	.package = "libipt2")

enum {
	TSC_BITS = 56,
	CRYSTAL_BITS = 16,  // that a TMA packet has
};

struct error *libipt_new(struct libipt **result)
{
	*result = xcalloc(1, sizeof(**result));
	return libipt_load(*result);
}

static void set_time(struct packets *packets, uint64_t tsc)
{
	if (tsc <= packets->tsc || !packets->clock->is_timed)
		return;
	packets->tsc = tsc;
	packets->time_ns = time_conversion_apply(&packets->clock->conversion, tsc);
}

static void anchor_time(struct packets *packets, uint64_t tsc)
{
	packets->anchor_tsc = tsc;
	packets->anchor_cycles = packets->cycles;
	set_time(packets, tsc);
}

static void take_tsc(struct packets *packets, uint64_t low_bits)
{
	uint64_t ahead = (low_bits - packets->near_tsc) << (64 - TSC_BITS);

	// A guest's counter is offset from the host's.
	if (!packets->is_in_guest)
		anchor_time(packets,
			    packets->near_tsc + (uint64_t)((int64_t)ahead >> (64 - TSC_BITS)));
}

static uint64_t crystal_to_tsc(const struct trace_clock *clock, uint64_t ticks)
{
	return ticks * clock->ticks_per_crystal[0] / clock->ticks_per_crystal[1];
}

/** It says where the crystal stood at the TSC before it. */
static void take_tma(struct packets *packets, struct pt_packet_tma tma)
{
	const struct trace_clock *clock = packets->clock;

	if (!clock->ticks_per_crystal[1] || !packets->anchor_tsc || packets->is_in_guest)
		return;
	packets->aligned_tsc = packets->anchor_tsc - tma.fc -
			       crystal_to_tsc(clock, bits_at(tma.ctc, 0, clock->mtc_shift));
	packets->crystal_ticks = 0;
	packets->last_mtc = (uint8_t)(tma.ctc >> clock->mtc_shift);
	packets->mtc_mask = (uint8_t)((1U << (CRYSTAL_BITS - clock->mtc_shift)) - 1);
	packets->has_mtc = false;
}

static void take_mtc(struct packets *packets, uint8_t mtc)
{
	uint8_t gain = mtc - packets->last_mtc;

	if (!packets->mtc_mask)
		return;
	packets->crystal_ticks +=
		(uint64_t)(packets->has_mtc ? gain ?: UINT8_MAX + 1 : gain & packets->mtc_mask)
		<< packets->clock->mtc_shift;
	packets->last_mtc = mtc;
	packets->has_mtc = true;
	anchor_time(packets,
		    packets->aligned_tsc + crystal_to_tsc(packets->clock, packets->crystal_ticks));
}

static void take_cycles(struct packets *packets, uint64_t cycles)
{
	packets->cycles += cycles;
	if (packets->ratio && packets->anchor_tsc)
		set_time(packets, packets->anchor_tsc + (packets->cycles - packets->anchor_cycles) *
								packets->clock->nominal_ratio /
								packets->ratio);
}

static uint64_t take_address(struct packets *packets, struct pt_packet_ip ip)
{
	unsigned bits = ip.ipc == pt_ipc_update_16 ? 16 : ip.ipc == pt_ipc_update_32 ? 32 : 48;

	if (ip.ipc == pt_ipc_suppressed)
		return 0;
	if (ip.ipc == pt_ipc_full)
		packets->last_ip = ip.ip;
	else if (ip.ipc == pt_ipc_sext_48)
		packets->last_ip = (uint64_t)((int64_t)(ip.ip << 16) >> 16);
	else
		packets->last_ip = packets->last_ip >> bits << bits | ip.ip;
	return packets->last_ip;
}

static void take_mode(struct packets *packets, const struct pt_packet_mode *mode)
{
	if (mode->leaf == pt_mol_tsx) {
		packets->fup_aborts = mode->bits.tsx.abrt;
		packets->fup_is_taken = !mode->bits.tsx.abrt;
	} else {
		packets->host_mode = mode->bits.exec.csl   ? MODE_64_BIT
				     : mode->bits.exec.csd ? MODE_32_BIT
							   : MODE_FOREIGN;
	}
}

/** Applies a packet that does not steer the flow. */
static void take_state(struct packets *packets, const struct pt_packet *raw)
{
	switch (raw->type) {
	case ppt_tsc:
		take_tsc(packets, raw->payload.tsc.tsc);
		return;
	case ppt_tma:
		take_tma(packets, raw->payload.tma);
		return;
	case ppt_mtc:
		take_mtc(packets, raw->payload.mtc.ctc);
		return;
	case ppt_cyc:
		take_cycles(packets, raw->payload.cyc.value);
		return;
	case ppt_cbr:
		anchor_time(packets, packets->tsc);
		packets->ratio = raw->payload.cbr.ratio;
		return;
	case ppt_ptw:
		packets->fup_is_taken = raw->payload.ptw.ip;
		return;
	case ppt_exstop:
		packets->fup_is_taken = raw->payload.exstop.ip;
		return;
	case ppt_pip:
		packets->is_in_guest = raw->payload.pip.nr;
		break;
	case ppt_mode:
		take_mode(packets, &raw->payload.mode);
		break;
	default:
		return;
	}
	packets->mode = packets->is_in_guest ? MODE_FOREIGN : packets->host_mode;
}

static inline bool read_raw(struct packets *packets, struct pt_packet *raw)
{
	int status = packets->libipt->pt_pkt_next(packets->decoder, raw, sizeof(*raw));

	if (likely(status >= 0)) {
		packets->offset += raw->size;
		return true;
	}
	packets->packet =
		(struct packet){ .kind = status == -pte_eos ? PACKET_END : PACKET_DAMAGE };
	packets->own_size = 0;
	return false;
}

static void read_psb_group(struct packets *packets)
{
	struct packet psb = { .kind = PACKET_PSB };
	struct pt_packet raw;

	packets->last_ip = 0;
	while (read_raw(packets, &raw)) {
		if (raw.type == ppt_fup)
			psb.value = take_address(packets, raw.payload.ip);
		take_state(packets, &raw);
		if (raw.type == ppt_psbend || raw.type == ppt_ovf) {
			packets->packet = raw.type == ppt_ovf
						  ? (struct packet){ .kind = PACKET_OVERFLOW }
						  : psb;
			break;
		}
	}
	packets->fup_is_taken = packets->fup_aborts = false;
}

static void read_closing_psb(struct packets *packets)
{
	struct pt_packet raw;

	if (packets->offset == packets->own_size && read_raw(packets, &raw) && raw.type == ppt_psb)
		read_psb_group(packets);
	else
		packets->packet.kind = PACKET_END;
	if (packets->packet.kind != PACKET_PSB)	 // the next piece tells of that
		packets->packet = (struct packet){ .kind = PACKET_END };
	packets->own_size = 0;
}

/** Returns whether @raw has become the current packet. */
static bool take_other(struct packets *packets, const struct pt_packet *raw)
{
	struct packet packet = { .is_abort = packets->fup_aborts };

	switch (raw->type) {
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
	case ppt_fup:
		packet.kind = raw->type == ppt_tip	 ? PACKET_TIP
			      : raw->type == ppt_fup	 ? PACKET_FUP
			      : raw->type == ppt_tip_pge ? PACKET_ENABLE
							 : PACKET_DISABLE;
		packet.value = take_address(packets, raw->payload.ip);
		break;
	case ppt_ovf:
		packet.kind = PACKET_OVERFLOW;
		packets->last_ip = 0;
		break;
	case ppt_psb:
		read_psb_group(packets);
		return true;
	default:
		take_state(packets, raw);
		return false;
	}

	bool is_wanted =
		packet.kind != PACKET_FUP || !packets->fup_is_taken || packets->gives_all_fups;

	packets->packet = packet;
	packets->fup_is_taken = packets->fup_aborts = false;
	return is_wanted;
}

void packets_advance(struct packets *packets)
{
	struct pt_packet raw;

	while (likely(packets->offset < packets->own_size)) {
		if (!read_raw(packets, &raw))
			return;
		if (raw.type != ppt_tnt_8 && raw.type != ppt_tnt_64) {
			if (take_other(packets, &raw))
				return;
		} else if (likely(raw.payload.tnt.bit_size)) {
			packets->packet.kind = PACKET_TNT;
			packets->packet.bit_count = raw.payload.tnt.bit_size;
			packets->packet.value = raw.payload.tnt.payload
						<< (64 - raw.payload.tnt.bit_size);
			return;
		}
	}
	read_closing_psb(packets);
}

void packets_start(struct packets *packets, const struct libipt *libipt,
		   const struct trace_clock *clock, const uint8_t *bytes, size_t size,
		   size_t own_size, uint64_t near_tsc)
{
	struct pt_config config = { sizeof(config), .begin = (uint8_t *)bytes,
				    .end = (uint8_t *)bytes + size };

	packets_fini(packets);
	*packets = (struct packets){ .libipt = libipt,
				     .clock = clock,
				     .decoder = libipt->pt_pkt_alloc_decoder(&config),
				     .own_size = own_size,
				     .near_tsc = near_tsc };
	if (!packets->decoder)
		alloc_fail();
	libipt->pt_pkt_sync_set(packets->decoder, 0);
	packets_advance(packets);
}

void packets_fini(struct packets *packets)
{
	if (packets->decoder)
		packets->libipt->pt_pkt_free_decoder(packets->decoder);
	packets->decoder = NULL;
}

#endif

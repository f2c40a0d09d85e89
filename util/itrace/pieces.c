/** Puts each buffer together from the records that hold its parts, and cuts it at its PSBs. */
#include "util/itrace/trace.h"

#include "util/system/file.h"

enum {
	PSB_SIZE = 16,
	MOST_PSB_GROUP = 512,  // from a PSB to its PSBEND, with padding
	SCAN_SIZE = 256 * 1024,
	ALIGNMENT = 8,	// to which perf pads the data of a record
};

static const uint8_t psb[PSB_SIZE] = { 2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82,
				       2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82 };

static const struct extent *extent_at(const struct trace *trace, uint64_t position)
{
	size_t low = 0;

	for (size_t high = trace->extents.count; high - low > 1;) {
		size_t middle = low + (high - low) / 2;

		if (trace->extents.items[middle].position <= position)
			low = middle;
		else
			high = middle;
	}
	return &trace->extents.items[low];
}

struct error *pieces_read(const struct trace *trace, uint64_t position, uint64_t size,
			  struct byte_vector *bytes)
{
	vector_reserve(bytes, size);
	bytes->count = 0;
	for (const struct extent *extent = extent_at(trace, position); bytes->count < size;
	     extent++) {
		uint64_t at = position + bytes->count - extent->position;
		uint64_t wanted = min_u64(size - bytes->count, extent->size - at);
		ssize_t got = file_read_at(extent->data->fd, bytes->items + bytes->count, wanted,
					   extent->data->file_offset + at);

		if (got < 0)
			return error_from_errno("cannot read %s", trace->recording->path);
		if ((uint64_t)got < wanted)
			return error_new(
				"%s shrank while it was being read; try again once nothing is writing to it",
				trace->recording->path);
		bytes->count += wanted;
	}
	return NULL;
}

static int compare_extents(const void *left, const void *right, UNUSED void *context)
{
	const struct extent *a = left, *b = right;

	return COMPARE(a->data->buffer, b->data->buffer) ?: COMPARE(a->data, b->data);
}

/** Whether @next takes up the buffer where the extent before it ends. */
static bool goes_on(const struct trace *trace, const struct extent *next)
{
	const struct aux_data *last = next[-1].data;

	return !trace->has_snapshots && last->buffer == next->data->buffer &&
	       next->data->offset > last->offset &&
	       last->offset + last->size - next->data->offset < ALIGNMENT;
}

static void list_extents(struct trace *trace)
{
	vector_each(data, &trace->recording->aux_data)
		if (data->size)
			vector_push(&trace->extents, (struct extent){ 0, data, data->size });
	vector_sort(&trace->extents, compare_extents, NULL);
	for (size_t i = 1; i < trace->extents.count; i++) {
		struct extent *extent = &trace->extents.items[i];

		if (goes_on(trace, extent))
			extent[-1].size = extent->data->offset - extent[-1].data->offset;
		extent->position = extent[-1].position + extent[-1].size;
	}
}

static void add_piece(struct trace *trace, uint64_t position, const uint8_t *bytes, size_t size)
{
	const struct extent *extent = extent_at(trace, position);
	AUTO(packets_fini) struct packets packets = { 0 };

	size = min_u64(size, MOST_PSB_GROUP);
	packets_start(&packets, trace->libipt, &trace->clock, bytes, size, size,
		      extent->data->reference);
	vector_push(&trace->pieces,
		    (struct piece){ extent->data, position,
				    .offset = extent->data->offset + (position - extent->position),
				    .first_ns = packets.time_ns, .limit_ns = UINT64_MAX });
}

/** Adds a piece for each PSB from @start to @end, between which the buffer has no gap. */
static struct error *scan(struct trace *trace, uint64_t start, uint64_t end)
{
	AUTO_VECTOR struct byte_vector window = { 0 };

	while (start < end) {
		struct error *error =
			pieces_read(trace, start,
				    min_u64(end - start, SCAN_SIZE + 2 * MOST_PSB_GROUP), &window);
		size_t at = 0;

		if (error)
			return error;
		for (const uint8_t *found;
		     at < SCAN_SIZE &&
		     (found = memmem(window.items + at, window.count - at, psb, PSB_SIZE)) &&
		     found < window.items + SCAN_SIZE;
		     at += PSB_SIZE) {
			at = found - window.items;
			// The packet before may end as a PSB begins, but none after begins so.
			for (size_t last = at + PSB_SIZE;
			     at < last && at + PSB_SIZE + 2 <= window.count &&
			     !memcmp(window.items + at + PSB_SIZE, psb, 2);)
				at += 2;
			add_piece(trace, start + at, window.items + at, window.count - at);
		}
		start += max_u64(at, SCAN_SIZE);
	}
	return NULL;
}

static uint64_t order_of(const struct trace *trace, const struct piece *piece)
{
	return trace->clock.is_timed ? piece->first_ns : piece->offset;
}

/**
 * A snapshot may repeat the end of the one before. Drops the repeats among the pieces from @first
 * on, and returns where the rest now begin. *@is_joined tells whether there were any.
 */
static size_t drop_repeats(struct trace *trace, size_t first, bool *is_joined)
{
	struct piece *pieces = trace->pieces.items;
	uint64_t last = order_of(trace, &pieces[first - 1]);
	size_t kept = first;

	while (kept < trace->pieces.count && order_of(trace, &pieces[kept]) < last)
		kept++;
	// The last piece of a snapshot is cut short, so the later copy is the one to keep.
	*is_joined = kept < trace->pieces.count && order_of(trace, &pieces[kept]) == last;
	first -= *is_joined;
	memmove(pieces + first, pieces + kept, (trace->pieces.count - kept) * sizeof(*pieces));
	trace->pieces.count -= kept - first;
	return first;
}

static struct error *cut_stretch(struct trace *trace, uint64_t start, uint64_t end)
{
	size_t first = trace->pieces.count;
	struct error *error = scan(trace, start, end);
	struct piece *pieces = trace->pieces.items;
	bool is_joined = false;

	// A snapshot begins wherever its ring buffer was being overwritten.
	if (!trace->has_snapshots)
		trace->unsynchronised_bytes +=
			(first < trace->pieces.count ? pieces[first].position : end) - start;
	if (error || first == trace->pieces.count)
		return error;
	for (size_t i = first; i < trace->pieces.count; i++) {
		uint64_t next = i + 1 < trace->pieces.count ? pieces[i + 1].position : end;

		pieces[i].size = next - pieces[i].position;
		pieces[i].closing_size = (uint32_t)min_u64(end - next, MOST_PSB_GROUP);
	}
	if (trace->has_snapshots && first &&
	    pieces[first - 1].data->buffer == pieces[first].data->buffer)
		first = drop_repeats(trace, first, &is_joined);
	if (first < trace->pieces.count && !is_joined)
		pieces[first].follows_gap = true;
	return NULL;
}

static uint64_t owner_of(const struct trace *trace, int32_t cpu, int32_t tid)
{
	return (uint32_t)(trace->is_per_cpu ? cpu : tid);
}

static int compare_truncations(const void *left, const void *right, void *trace)
{
	const struct truncation *a = left, *b = right;

	return COMPARE(owner_of(trace, a->cpu, a->tid), owner_of(trace, b->cpu, b->tid))
		       ?: COMPARE(a->offset, b->offset);
}

/** Ends @piece where the kernel first stopped tracing in it, and returns whether it did. */
static bool truncate_piece(const struct trace *trace, struct piece *piece)
{
	const struct truncation *all = trace->schedule.truncations.items;
	struct truncation start = { piece->data->cpu, piece->data->tid, piece->offset };
	size_t low = 0, count = trace->schedule.truncations.count;

	for (size_t high = count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (compare_truncations(&all[middle], &start, (void *)trace) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	start.offset += piece->size;
	if (low == count || compare_truncations(&all[low], &start, (void *)trace) > 0)
		return false;
	piece->size = all[low].offset - piece->offset;
	piece->closing_size = 0;
	return true;
}

static void relate_pieces(struct trace *trace)
{
	vector_sort(&trace->schedule.truncations, compare_truncations, trace);
	vector_each(piece, &trace->pieces) {
		piece->is_first = piece == trace->pieces.items ||
				  piece[-1].data->buffer != piece->data->buffer;
		if (piece->is_first) {
			piece->follows_gap = false;
			continue;
		}
		piece->follows_gap |= !trace->has_snapshots && truncate_piece(trace, piece - 1);
		piece->first_ns = piece->first_ns ?: piece[-1].first_ns;
		if (piece->first_ns > piece[-1].first_ns)
			piece[-1].limit_ns = piece->first_ns;
	}
}

struct error *pieces_cut(struct trace *trace)
{
	struct error *error = NULL;

	list_extents(trace);
	for (size_t first = 0, end; first < trace->extents.count && !error; first = end) {
		const struct extent *extents = trace->extents.items;

		for (end = first + 1; end < trace->extents.count && goes_on(trace, &extents[end]);)
			end++;
		error = cut_stretch(trace, extents[first].position,
				    extents[end - 1].position + extents[end - 1].size);
	}
	relate_pieces(trace);
	return error;
}

#include "util/machine/jit_code.h"

#include "util/base/radix_sort.h"

static bool is_in_time_order(const struct recording *recording)
{
	vector_each(chunk, &recording->chunks)
		if (chunk->last_ns)
			return true;
	return false;
}

static void add_events(struct jit_events *events, const struct dso *dso,
		       const struct sideband *mmap, bool is_timed)
{
	vector_each(placement, &dso->jitdump->placements) {
		const struct jit_function *function =
			&dso->jitdump->functions.items[placement->function];
		uint64_t start = placement->address;
		struct jit_event event = {
			.moment = { is_timed ? placement->time_ns : 0, 0 },
			.pid = mmap->pid,
			.mapping = { start, start + function->size, function->offset, .dso = dso },
		};

		if (moment_before(event.moment, mmap->head.moment))
			event.moment = mmap->head.moment;
		vector_push(events, event);
	}
}

void jit_code_read(const struct recording *recording, struct jit_roots roots,
		   struct dso_catalog *catalog, struct jit_events *events)
{
	bool is_timed = is_in_time_order(recording);
	struct u64_map reads = { 0 };

	vector_each(record, &recording->sideband)
		if (jitdump_is_announced_by(record))
			dso_catalog_jitdump(catalog, record);
	dso_catalog_find_rivals(catalog);
	vector_each(record, &recording->sideband) {
		if (!jitdump_is_announced_by(record))
			continue;

		struct dso *dso = dso_catalog_jitdump(catalog, record);

		if (dso->jitdump)
			continue;
		dso->jitdump = jitdump_new(recording, record, dso, roots, &reads);
		dso_catalog_jit(catalog, record->pid)->jitdump = dso->jitdump;
		add_events(events, dso, record, is_timed);
	}
	u64_map_fini(&reads);
	vector_radix_sort(events);
}

/** Finds the next part of *@rest that @space has no mapping of @kind in, and takes it off. */
static bool take_gap(const struct address_spaces *spaces, space_id space, enum dso_kind kind,
		     struct mapping *rest, struct mapping *gap)
{
	while (rest->start < rest->end) {
		const struct mapping *next = address_space_next(spaces, space, rest->start);
		uint64_t start = rest->start;
		bool is_covered = next && next->start <= start;

		rest->start = min_u64(rest->end, !next	      ? UINT64_MAX
						 : is_covered ? next->end
							      : next->start);
		*gap = (struct mapping){ start, rest->start, start, .dso = rest->dso };
		if (!is_covered || next->dso->kind != kind)
			return true;
	}
	return false;
}

space_id jit_code_map_area(struct address_spaces *spaces, space_id space, space_id *known,
			   struct mapping area)
{
	struct mapping rest = area, fresh, bare;

	while (take_gap(spaces, *known, DSO_JIT, &rest, &fresh))
		while (take_gap(spaces, space, DSO_JITDUMP, &fresh, &bare))
			space = address_space_map(spaces, space, bare);
	if (area.dso->kind == DSO_JIT)
		*known = address_space_map(spaces, *known, area);
	return space;
}

space_id jit_code_inherit(struct address_spaces *spaces, space_id space, space_id known,
			  struct dso_catalog *catalog, int32_t pid)
{
	const struct mapping *next;

	for (uint64_t at = 0; (next = address_space_next(spaces, known, at));) {
		next = address_space_next(spaces, space, max_u64(at, next->start));
		if (!next)
			break;

		struct mapping part = *next;

		at = part.end;
		if (part.dso->kind != DSO_JIT)
			continue;
		dso_catalog_note_jit_code(catalog, pid, part.start, part.end);
		part.dso = dso_catalog_inherited_jit(catalog, pid, part.dso);
		space = address_space_map(spaces, space, part);
	}
	return space;
}

#include "util/latency/pairing_counters.h"

void pairing_counters_init(struct pairing_counters *counters, const struct recording *recording)
{
	*counters = (struct pairing_counters){ .recording = recording };
	vector_each(event, &recording->events)
		for (size_t i = 0; i < event->ids.count; i++)
			*u64_map_at(&counters->slot_of_id, event->ids.items[i]) = i;
}

void pairing_counters_fini(struct pairing_counters *counters)
{
	u64_map_fini(&counters->slot_of_id);
	u64_map_fini(&counters->births);
	u64_map_fini(&counters->totals);
	u64_map_fini(&counters->highest);
	u64_map_fini(&counters->last_reader);
	u64_map_fini(&counters->last_slot);
}

void pairing_counters_note_birth(struct pairing_counters *counters, int32_t tid)
{
	++*u64_map_at(&counters->births, (uint32_t)tid);
}

static uint64_t exchange(struct u64_map *map, uint64_t key, uint64_t value)
{
	uint64_t *at = u64_map_at(map, key), before = *at;

	*at = value;
	return before;
}

uint64_t pairing_counters_take(struct pairing_counters *counters, const struct sample *sample,
			       uint32_t name)
{
	const struct attr *attr = &counters->recording->events.items[sample->head.event].attr;
	uint32_t tid = (uint32_t)sample->head.tid;
	uint64_t thread = u64_map_get(&counters->births, tid, 0) << 32 | tid;
	uint64_t owner = attr_has(attr, ATTR_INHERIT) ? thread : UINT64_MAX;
	uint64_t slot = u64_map_get(&counters->slot_of_id, sample->id, 0);
	uint64_t family = hash_pair(hash_pair(owner, slot), name);
	uint64_t *total = u64_map_at(&counters->totals, hash_pair(owner, sample->id));
	uint64_t *highest = u64_map_at(&counters->highest, family);

	*total += sample->period;

	uint64_t gain = *total - min_u64(*total, *highest);
	bool is_same_reader = exchange(&counters->last_reader, family, thread) == thread;
	bool is_same_slot = exchange(&counters->last_slot, hash_pair(thread, name), slot) == slot;

	*highest += gain;
	return is_same_reader && is_same_slot ? gain : 0;
}

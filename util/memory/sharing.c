#include "util/memory/sharing.h"

#define LEAST_SHARE 0.0005
#define ROW_LABEL "c2c_row"

enum field {
	OWNER,
	ADDRESS,
	DATA,
	SOURCE,
	IP,
	PID,
	TID,
	THREAD_NAME,
	// These a recording may lack.
	CPU,
	WEIGHT,
	PHYSICAL,
	FIELDS
};

static const char *const label_names[FIELDS] = {
	"data_identity", "data_vaddr",	"data_addr", "data_src", "code_vaddr", "pid",
	"tid",		 "thread_name", "cpu",	     "weight",	 "data_paddr",
};

/** An entry of the profile, with its labels read. */
struct access {
	const struct entry *entry;
	uint64_t values[FIELDS];
	uint64_t kinds;
};

/** What is kept of every line, of which there may be millions. */
struct line_tally {
	uint64_t identity;
	uint64_t contended, kinds;
	uint32_t shown;	 // its position among the lines, plus 1
};

static uint64_t line_tally_hash(const struct line_tally *tally)
{
	return hash_u64(tally->identity);
}

static bool line_tally_equal(const struct line_tally *a, const struct line_tally *b)
{
	return a->identity == b->identity;
}

DEFINE_TABLE(line_tallies, struct line_tally, line_tally_hash, line_tally_equal);

struct gathering {
	struct sharing *sharing;
	struct profile *profile;
	ptrdiff_t positions[FIELDS];
	struct line_tallies tallies;
	struct interner row_keys;
	struct u32_vector row_of_key;  // the position in its line
	struct u32_vector key_of_graph_entry;
	struct interner seen;  // what a line or a row has been given already
};

uint64_t sharing_kinds(enum sharing_measure measure)
{
	static const uint64_t kinds[] = { ACCESS_HITM, ACCESS(LOCAL_HITM), ACCESS(REMOTE_HITM),
					  ACCESS_PEER };

	return kinds[measure];
}

/** False for the samples of another event, which are no accesses. */
static bool read_access(const struct gathering *gathering, const struct entry *entry,
			struct access *access)
{
	const struct profile *profile = gathering->profile;
	uint64_t *values = access->values;

	access->entry = entry;
	for (enum field field = 0; field < FIELDS; field++)
		values[field] = profile_label(profile, entry->labels, gathering->positions[field]);
	if (values[SOURCE] == LABEL_ABSENT || values[DATA] == LABEL_ABSENT)
		return false;
	access->kinds = access_kinds(values[SOURCE], values[ADDRESS],
				     profile_frame(profile, (frame_id){ values[DATA] })->dso.n &&
					     profile_frame(profile, entry->leaf)->dso.n);
	return true;
}

static uint64_t contended_in(const struct sharing *sharing, const struct access *access)
{
	return __builtin_popcountll(access->kinds & sharing_kinds(sharing->options.measure)) *
	       access->entry->weight.samples;
}

static struct line_tally *tally_of(struct gathering *gathering, const struct access *access)
{
	struct line_tally key = { .identity =
					  access->values[OWNER] & -gathering->sharing->line_size };

	return line_tallies_upsert(&gathering->tallies, &key);
}

/** Whether this is the first time that @value was offered to @owner, as the @field of an access. */
static bool is_new(struct gathering *gathering, uint64_t owner, enum field field, uint64_t value)
{
	size_t count = interner_count(&gathering->seen);

	return interner_add(&gathering->seen, (uint64_t[]){ owner, field, value },
			    3 * sizeof(uint64_t)) == count;
}

static void add_to_part(struct gathering *gathering, struct sharing_part *part, uint64_t owner,
			const struct access *access)
{
	const struct sharing *sharing = gathering->sharing;
	uint64_t physical = access->values[PHYSICAL];

	if (!part->counts.of[ACCESS_RECORDS]) {
		part->address = access->values[ADDRESS];
		part->example = *access->entry;
	}
	access_counts_add(&part->counts, access->kinds, access->entry->weight.samples);
	if (!physical || physical == LABEL_ABSENT ||
	    !is_new(gathering, owner, PHYSICAL, physical & -sharing->line_size))
		return;

	uint32_t node = topology_node_of_memory(&sharing->features->topology, physical);

	part->physical_lines++;
	if (node != NO_NODE && is_new(gathering, owner, OWNER, node))
		vector_push(&part->memory_nodes, node);
}

static void add_latency(struct sharing_row *row, const struct access *access)
{
	static const uint64_t kinds[SHARING_LATENCIES] = { ACCESS(REMOTE_HITM), ACCESS(LOCAL_HITM),
							   ACCESS(REMOTE_PEER), ACCESS(LOCAL_PEER),
							   ACCESS(LOADS) };
	uint64_t samples = access->entry->weight.samples, cycles = access->values[WEIGHT];

	for (size_t i = 0; i < SHARING_LATENCIES && cycles != LABEL_ABSENT; i++) {
		if (access->kinds & kinds[i]) {
			weight_add(&row->latencies[i],
				   (struct weight){ samples, samples * cycles });
			return;
		}
	}
}

static void add_to_row(struct gathering *gathering, struct sharing_row *row, uint32_t key,
		       const struct access *access)
{
	const struct sharing *sharing = gathering->sharing;
	const uint64_t *values = access->values;
	uint64_t samples = access->entry->weight.samples;

	add_to_part(gathering, &row->part, key, access);
	add_latency(row, access);
	if (is_new(gathering, key, TID, values[TID]))
		vector_push(&row->threads,
			    (struct sharing_thread){ (int32_t)values[PID], (int32_t)values[TID],
						     interner_get(&gathering->profile->strings,
								  values[THREAD_NAME]) });
	// Those of one CPU are summed once they are sorted.
	if (values[CPU] != LABEL_ABSENT)
		vector_push(&row->cpus,
			    (struct sharing_cpu){ .cpu = values[CPU],
						  .contended = contended_in(sharing, access),
						  .stores = access->kinds & ACCESS(STORES) ? samples
											   : 0 });
}

static void add_to_line(struct gathering *gathering, uint32_t position, const struct access *access)
{
	struct sharing *sharing = gathering->sharing;
	struct sharing_line *line = &sharing->lines.items[position];
	const uint64_t *values = access->values;
	unsigned by = sharing->options.keys;
	frame_id leaf = access->entry->leaf;
	uint64_t parts[] = {
		position,
		values[ADDRESS] % sharing->line_size,
		by & SHARING_BY_PID ? values[PID] : 0,
		by & SHARING_BY_TID ? values[TID] : 0,
		by & SHARING_BY_CODE ? leaf.n : 0,
		by & SHARING_BY_DSO ? profile_frame(gathering->profile, leaf)->dso.n : 0,
	};
	uint32_t key = interner_add(&gathering->row_keys, parts, sizeof(parts));

	if (!line->rows.count)
		line->data = (frame_id){ values[DATA] };
	if (key == gathering->row_of_key.count) {
		vector_push(&gathering->row_of_key, line->rows.count);
		vector_push(&line->rows,
			    (struct sharing_row){ .ip = values[IP], .graph_row = key });
	}
	line->period += access->entry->weight.period;
	add_to_part(gathering, &line->part, ~(uint64_t)position, access);
	add_to_row(gathering, &line->rows.items[gathering->row_of_key.items[key]], key, access);
	if (sharing->options.graph.type != GRAPH_NONE) {
		vector_push(&sharing->selection.entries, *access->entry);
		vector_push(&gathering->key_of_graph_entry, key);
	}
}

static void gather(struct gathering *gathering, const struct selection *selection)
{
	struct sharing *sharing = gathering->sharing;
	struct access access;

	vector_each(entry, &selection->entries) {
		if (!read_access(gathering, entry, &access))
			continue;

		struct line_tally *tally = tally_of(gathering, &access);

		access_counts_add(&sharing->total, access.kinds, entry->weight.samples);
		tally->contended += contended_in(sharing, &access);
		tally->kinds |= access.kinds;
	}

	uint64_t total =
		access_counts_sum(&sharing->total, sharing_kinds(sharing->options.measure));

	vector_each(tally, &gathering->tallies) {
		sharing->shared_lines += !!(tally->kinds & (ACCESS_HITM | ACCESS_PEER));
		if (sharing->options.shows_all ||
		    (total && (double)tally->contended / (double)total >= LEAST_SHARE)) {
			vector_push(&sharing->lines, (struct sharing_line){ 0 });
			tally->shown = sharing->lines.count;
		}
	}
	vector_each(entry, &selection->entries) {
		if (!read_access(gathering, entry, &access))
			continue;

		const struct line_tally *tally = tally_of(gathering, &access);

		if (tally->kinds & (ACCESS_HITM | ACCESS_PEER))
			access_counts_add(&sharing->shared, access.kinds, entry->weight.samples);
		if (tally->shown)
			add_to_line(gathering, tally->shown - 1, &access);
	}
}

/** The more contended first. One kind of HITM is told apart by the other. */
static int compare_contention(const struct sharing *sharing, const struct sharing_part *a,
			      const struct sharing_part *b)
{
	uint64_t kinds = sharing_kinds(sharing->options.measure);
	uint64_t wider = kinds & ACCESS_HITM ? ACCESS_HITM : kinds;

	return COMPARE(access_counts_sum(&b->counts, kinds), access_counts_sum(&a->counts, kinds))
		       ?: COMPARE(access_counts_sum(&b->counts, wider),
				  access_counts_sum(&a->counts, wider));
}

static int compare_lines(const void *left, const void *right, void *sharing)
{
	const struct sharing_line *a = left, *b = right;

	return compare_contention(sharing, &a->part, &b->part)
		       ?: COMPARE(a->part.address, b->part.address)
			  ?: COMPARE(a->rows.items[0].graph_row, b->rows.items[0].graph_row);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct sharing *sharing = context;
	const struct sharing_row *a = left, *b = right;
	const struct sharing_thread *x = a->threads.items, *y = b->threads.items;
	unsigned by = sharing->options.keys;

	return COMPARE(a->part.address % sharing->line_size, b->part.address % sharing->line_size)
		       ?: compare_contention(sharing, &a->part, &b->part)
			  ?: (by & SHARING_BY_PID ? COMPARE(x->pid, y->pid) : 0)
			     ?: (by & SHARING_BY_TID ? COMPARE(x->tid, y->tid) : 0)
				?: COMPARE(a->ip, b->ip) ?: COMPARE(a->graph_row, b->graph_row);
}

/** For nodes, and for CPUs, which begin with their number. */
static int compare_u32(const void *a, const void *b, UNUSED void *context)
{
	return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

static int compare_threads(const void *a, const void *b, UNUSED void *context)
{
	return COMPARE(((const struct sharing_thread *)a)->tid,
		       ((const struct sharing_thread *)b)->tid);
}

static void finish_row(const struct sharing *sharing, struct sharing_row *row)
{
	size_t kept = 0;

	vector_sort(&row->part.memory_nodes, compare_u32, NULL);
	vector_sort(&row->threads, compare_threads, NULL);
	vector_sort(&row->cpus, compare_u32, NULL);
	vector_each(cpu, &row->cpus) {
		if (kept && row->cpus.items[kept - 1].cpu == cpu->cpu) {
			row->cpus.items[kept - 1].contended += cpu->contended;
			row->cpus.items[kept - 1].stores += cpu->stores;
			continue;
		}
		cpu->node = topology_node_of_cpu(&sharing->features->topology, cpu->cpu);
		row->cpus.items[kept++] = *cpu;
	}
	row->cpus.count = kept;
}

/** The graphs are those of a report whose one key is the row, and which knows only one event. */
static void make_graphs(struct gathering *gathering, const struct answer *answer)
{
	struct sharing *sharing = gathering->sharing;
	struct profile *profile = gathering->profile;
	struct selection *selection = &sharing->selection;
	size_t label = profile_add_label(profile, (struct label){ ROW_LABEL, LABEL_NUMBER });
	AUTO_FREE uint64_t *values = xcalloc(profile->labels.count, sizeof(*values));
	AUTO_FREE uint32_t *row_of_key = xcalloc(gathering->row_of_key.count, sizeof(*row_of_key));
	uint32_t event = selection->entries.items[0].event;

	vector_resize(&selection->totals, profile->events.count);
	vector_resize(&selection->shown, profile->events.count);
	vector_each(entry, &selection->entries) {
		values[label] =
			gathering->key_of_graph_entry.items[entry - selection->entries.items];
		entry->labels = profile_add_label_set(profile, values);
		entry->event = event;
		weight_add(&selection->totals.items[event], entry->weight);
		weight_add(&selection->shown.items[event], entry->weight);
	}
	layout_add(&sharing->layout, &(struct sort_key){ ROW_LABEL, "", KEY_OF_LABEL, label_cell,
							 .label = ROW_LABEL });
	report_init(&sharing->report, profile, selection,
		    &(struct report_options){ .layout = &sharing->layout,
					      .sites = answer->query->filter.sites,
					      .graph = sharing->options.graph,
					      .grouping = GROUP_NONE,
					      .jobs = answer->subject.jobs });
	for (size_t i = 0; i < selection->entries.count; i++)
		row_of_key[gathering->key_of_graph_entry.items[i]] =
			sharing->report.row_of_entry.items[i];
	vector_each(line, &sharing->lines)
		vector_each(row, &line->rows)
			row->graph_row = row_of_key[row->graph_row];
}

struct error *sharing_measure(struct sharing *sharing, struct query *query, struct answer *answer,
			      const struct sharing_options *options, uint64_t line_size)
{
	const struct replay *replay = &answer->replay;

	*sharing = (struct sharing){ .features = &replay->recording->features,
				     .options = *options,
				     .line_size = line_size };
	if (replay_has_field(replay, UINT64_MAX) &&
	    !(replay_has_field(replay, PERF_SAMPLE_DATA_SRC) &&
	      replay_has_field(replay, PERF_SAMPLE_ADDR)))
		return error_new(
			"%s has no memory accesses; record with 'perf c2c record', or try 'perfsift report -s type', which takes clock samples",
			answer->subject.title);
	if (!answer->traits.has_stacks)
		sharing->options.graph.type = GRAPH_NONE;
	query->needs.stacks = sharing->options.graph.type != GRAPH_NONE;
	query->needs.lines |= query->needs.stacks && query->filter.sites.inlines;
	for (enum field field = 0; field < FIELDS; field++)
		request_label(&query->needs, label_names[field]);
	query->needs.spare_labels = 1;

	struct error *error = query_profile(query, answer);

	if (error)
		return error;

	struct gathering gathering = { .sharing = sharing, .profile = answer->profile };

	sharing->profile = answer->profile;
	for (enum field field = 0; field < FIELDS; field++)
		gathering.positions[field] =
			profile_find_label(answer->profile, label_names[field]);
	gather(&gathering, &answer->subject.selection);
	vector_each(line, &sharing->lines) {
		line->part.address &= -line_size;
		vector_sort(&line->part.memory_nodes, compare_u32, NULL);
		vector_each(row, &line->rows)
			finish_row(sharing, row);
		vector_sort(&line->rows, compare_rows, sharing);
	}
	vector_sort(&sharing->lines, compare_lines, sharing);
	if (sharing->selection.entries.count)
		make_graphs(&gathering, answer);
	line_tallies_fini(&gathering.tallies);
	interner_fini(&gathering.row_keys);
	interner_fini(&gathering.seen);
	vector_fini(&gathering.row_of_key);
	vector_fini(&gathering.key_of_graph_entry);
	return NULL;
}

void sharing_fini(struct sharing *sharing)
{
	vector_each(line, &sharing->lines) {
		vector_each(row, &line->rows) {
			vector_fini(&row->part.memory_nodes);
			vector_fini(&row->cpus);
			vector_fini(&row->threads);
		}
		vector_fini(&line->part.memory_nodes);
		vector_fini(&line->rows);
	}
	vector_fini(&sharing->lines);
	report_fini(&sharing->report);
	selection_fini(&sharing->selection);
	layout_fini(&sharing->layout);
}

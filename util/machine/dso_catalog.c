#include "util/machine/dso_catalog.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "util/base/text.h"
#include "util/machine/jitdump.h"

#define KERNEL_NAME "[kernel.kallsyms]"

// As on x86 and Arm. The host's own value is no better a guess for another machine's recording.
enum {
	RECORDED_MAP_HUGETLB = 0x40000
};

enum {
	MAX_JIT_ANCESTORS = 16	// beyond which a child's own perf map is not looked at
};

/** What tells two DSOs apart. It has no padding, so its bytes can be interned. */
struct identity {
	uint64_t kind, path, jit_name, parent_jit, inode, start, size, pid, generation;
	uint8_t build_id[BUILD_ID_MAX_SIZE + 4];
};

/** The length of a module's file name without .ko and any compression suffix; 0 for other files. */
static size_t module_stem(const char *file)
{
	static const char *const suffixes[] = { ".ko", ".ko.gz", ".ko.xz", ".ko.zst" };

	for (size_t i = 0; i < ARRAY_LEN(suffixes); i++)
		if (ends_with(file, suffixes[i]))
			return strlen(file) - strlen(suffixes[i]);
	return 0;
}

static const char *module_name(struct dso_catalog *catalog, const char *path)
{
	const char *file = base_name(path);
	size_t stem = module_stem(file);
	AUTO_FREE char *name = stem ? xasprintf("[%.*s]", (int)stem, file) : xstrdup(file);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return interner_keep(&catalog->names, name);
}

bool dso_is_kernel_image(const char *name)
{
	// Old recorders wrote [kernel.kallsyms.text] and [kernel.kallsyms._text].
	return starts_with(name, "[kernel.kallsyms") || starts_with(name, "[kernel.vmlinux");
}

/** The name under which an entry of the build-id table is looked up. */
static const char *listed_name(struct dso_catalog *catalog, const struct recorded_build_id *entry)
{
	if (entry->cpumode != PERF_RECORD_MISC_KERNEL || starts_with(entry->path, "[vdso"))
		return entry->path;
	if (dso_is_kernel_image(entry->path))
		return KERNEL_NAME;
	if (entry->path[0] == '[' || module_stem(base_name(entry->path)))
		return module_name(catalog, entry->path);
	return strstr(entry->path, "vmlinux") ? KERNEL_NAME : entry->path;
}

void dso_catalog_init(struct dso_catalog *catalog, const struct features *features)
{
	*catalog = (struct dso_catalog){ .features = features };
	for (size_t i = 0; i < features->build_ids.count; i++) {
		const char *name = listed_name(catalog, &features->build_ids.items[i]);
		uint32_t number = interner_add_string(&catalog->names, name);
		uint64_t earlier = u64_map_get(&catalog->listed, number, i);

		if (!build_id_equal(&features->build_ids.items[earlier].id,
				    &features->build_ids.items[i].id))
			*u64_map_at(&catalog->contested, number) = true;
		*u64_map_at(&catalog->listed, number) = i;
	}
}

void dso_catalog_fini(struct dso_catalog *catalog)
{
	vector_each(dso, &catalog->dsos)
		if ((*dso)->kind == DSO_JITDUMP)
			jitdump_free((*dso)->jitdump);
	vector_fini(&catalog->dsos);
	containers_fini(&catalog->containers);
	interner_fini(&catalog->names);
	u64_map_fini(&catalog->listed);
	u64_map_fini(&catalog->contested);
	u64_map_fini(&catalog->jit_of_pid);
	interner_fini(&catalog->identities);
	vector_fini(&catalog->dso_of_identity);
	arena_fini(&catalog->arena);
}

static const struct recorded_build_id *find_listed(struct dso_catalog *catalog, const char *name)
{
	uint32_t number = interner_add_string(&catalog->names, name);
	uint64_t place = u64_map_get(&catalog->listed, number, UINT64_MAX);

	return place == UINT64_MAX ? NULL : &catalog->features->build_ids.items[place];
}

static struct build_id expected_build_id(struct dso_catalog *catalog, const struct sideband *mmap,
					 const char *name)
{
	const struct recorded_build_id *listed = find_listed(catalog, name);

	return mmap->mmap.build_id.size || !listed ? mmap->mmap.build_id : listed->id;
}

static struct dso *add(struct dso_catalog *catalog, const struct dso *wanted)
{
	struct identity identity = {
		.kind = wanted->kind,
		.path = interner_add_string(&catalog->names, wanted->path),
		.inode = wanted->inode,
		.start = wanted->start,
		.size = wanted->size,
		.jit_name = wanted->own_jit ? 1 + interner_add_string(&catalog->names, wanted->name)
					    : 0,
		.parent_jit = wanted->parent_jit ? 1 + wanted->parent_jit->index : 0,
		// A child that was running before the recording began has its parent's dump mapped.
		.pid = wanted->first_mapped_ns ? wanted->pid : 0,
		// Dumps are looked up more than once, so not in order of time.
		.generation = wanted->kind == DSO_JITDUMP || wanted->kind == DSO_JIT
				      ? wanted->generation
				      : 0,
	};

	memcpy(identity.build_id, wanted->build_id.bytes, BUILD_ID_MAX_SIZE);

	uint32_t number = interner_add(&catalog->identities, &identity, sizeof(identity));

	if (number < catalog->dso_of_identity.count) {
		struct dso *known = catalog->dsos.items[catalog->dso_of_identity.items[number]];

		// Maps read from /proc have no generation. Two that differ mean a reused inode.
		known->generation = known->generation ?: wanted->generation;
		if (!wanted->generation || known->generation == wanted->generation)
			return known;
	}

	struct dso *dso = arena_copy(&catalog->arena, wanted, sizeof(*wanted));

	dso->index = catalog->dsos.count;
	dso->path = interner_keep(&catalog->names, wanted->path);
	dso->name = interner_keep(&catalog->names, wanted->name);
	vector_push(&catalog->dsos, dso);
	vector_resize(&catalog->dso_of_identity, interner_count(&catalog->identities));
	catalog->dso_of_identity.items[number] = dso->index;
	return dso;
}

/** Adds @wanted as the file that @mmap maps. */
static struct dso *add_file(struct dso_catalog *catalog, struct dso wanted,
			    const struct sideband *mmap)
{
	wanted.inode = mmap->mmap.inode;
	wanted.generation = mmap->mmap.generation;
	wanted.device = makedev(mmap->mmap.major, mmap->mmap.minor);
	wanted.first_mapped_ns = mmap->head.time_ns;

	struct dso *dso = add(catalog, &wanted);

	dso->container_root =
		dso->container_root ?: containers_find(&catalog->containers, mmap->pid).root;
	dso->last_mapped_ns = max_u64(dso->last_mapped_ns, mmap->head.time_ns);
	if (mmap->mmap.protection & PROT_EXEC) {
		dso->last_code_offset = max_u64(dso->last_code_offset, mmap->mmap.file_offset);
		dso->longest_code = max_u64(dso->longest_code, mmap->mmap.length);
	}
	return dso;
}

static bool can_have_rivals(const struct dso *dso)
{
	return dso->inode && (dso->kind == DSO_FILE || dso->kind == DSO_JITDUMP);
}

/** Equal paths are one pointer. */
static uint64_t place_of(const struct dso *dso)
{
	return hash_pair((uintptr_t)dso->path, dso->device);
}

static uint64_t file_of(const struct dso *dso)
{
	return hash_pair(hash_pair(place_of(dso), dso->inode), dso->generation);
}

static void raise_to(uint64_t *latest, uint64_t time_ns)
{
	*latest = max_u64(*latest, time_ns);
}

/** Where their code lay apart, a line of the map can only be of one generation. */
static void find_jit_rivals(struct dso_catalog *catalog)
{
	AUTO(u64_map_fini) struct u64_map starts = { 0 }, ends = { 0 };	 // of later code, by pid

	for (size_t i = catalog->dsos.count; i-- > 0;) {
		struct dso *dso = catalog->dsos.items[i];
		uint32_t pid = dso->pid;

		if (!dso->code_end || dso->own_jit)
			continue;

		uint64_t start = u64_map_get(&starts, pid, UINT64_MAX);

		dso->is_superseded =
			start < dso->code_end && dso->code_start < u64_map_get(&ends, pid, 0);
		*u64_map_at(&starts, pid) = min_u64(start, dso->code_start);
		raise_to(u64_map_at(&ends, pid), dso->code_end);
	}
}

// A file that is mapped again after another has come lives beside it, in another container.
void dso_catalog_find_rivals(struct dso_catalog *catalog)
{
	AUTO(u64_map_fini) struct u64_map counts = { 0 }, arrivals = { 0 };

	find_jit_rivals(catalog);
	vector_each(each, &catalog->dsos) {
		const struct dso *dso = *each;

		if (!can_have_rivals(dso))
			continue;
		++*u64_map_at(&counts, (uintptr_t)dso->path);
		raise_to(u64_map_at(&arrivals, place_of(dso)), dso->first_mapped_ns);
		raise_to(u64_map_at(&arrivals, file_of(dso)), dso->first_mapped_ns);
	}
	vector_each(each, &catalog->dsos) {
		struct dso *dso = *each;

		if (!can_have_rivals(dso))
			continue;
		dso->shares_path = u64_map_get(&counts, (uintptr_t)dso->path, 0) > 1;
		dso->is_overwritten = u64_map_get(&arrivals, file_of(dso), 0) > dso->last_mapped_ns;
		dso->is_superseded =
			u64_map_get(&arrivals, place_of(dso), 0) > dso->last_mapped_ns ||
			(dso->shares_path &&
			 u64_map_get(&catalog->contested,
				     interner_add_string(&catalog->names, dso->path), false));
	}
}

static bool is_anonymous(const struct sideband *mmap)
{
	const char *name = mmap->name;

	return !strcmp(name, "//anon") || !strcmp(name, "[heap]") ||
	       starts_with(name, "/dev/zero") || starts_with(name, "/anon_hugepage") ||
	       starts_with(name, "[stack") || starts_with(name, "/SYSV") ||
	       (mmap->mmap.flags & RECORDED_MAP_HUGETLB);
}

bool dso_catalog_is_identified(struct dso_catalog *catalog, const struct sideband *mmap)
{
	return is_anonymous(mmap) || expected_build_id(catalog, mmap, mmap->name).size ||
	       recorded_symbols_find(&catalog->features->recorded_symbols, mmap->name);
}

static struct dso *find_jit(const struct dso_catalog *catalog, int32_t pid)
{
	uint64_t index = u64_map_get(&catalog->jit_of_pid, (uint32_t)pid, UINT64_MAX);

	return index == UINT64_MAX ? NULL : catalog->dsos.items[index];
}

static struct dso *add_jit(struct dso_catalog *catalog, const struct dso *wanted)
{
	struct dso *dso = add(catalog, wanted);

	*u64_map_at(&catalog->jit_of_pid, (uint32_t)wanted->pid) = dso->index;
	return dso;
}

struct dso *dso_catalog_jit(struct dso_catalog *catalog, int32_t pid)
{
	struct dso *known = find_jit(catalog, pid);

	if (known)
		return known;

	AUTO_FREE char *path = xasprintf(PERF_MAP_PATH, pid);
	AUTO_FREE char *name = xasprintf("[JIT] tid %" PRId32, pid);
	struct container container = containers_find(&catalog->containers, pid);

	return add_jit(catalog, &(struct dso){ .kind = DSO_JIT,
					       .path = path,
					       .name = name,
					       .pid = pid,
					       .container_root = container.root,
					       .inner_pid = container.inner_pid });
}

void dso_catalog_note_jit_code(struct dso_catalog *catalog, int32_t pid, uint64_t start,
			       uint64_t end)
{
	struct dso *dso = dso_catalog_jit(catalog, pid);

	dso->code_start = dso->code_end ? min_u64(dso->code_start, start) : start;
	raise_to(&dso->code_end, end);
}

void dso_catalog_reuse_pid(struct dso_catalog *catalog, int32_t pid, uint64_t time_ns)
{
	const struct dso *former = find_jit(catalog, pid);

	if (!former || !former->code_end)
		return;

	struct dso next = *former;

	next.generation++;
	next.first_mapped_ns = time_ns;
	next.code_start = next.code_end = 0;
	add_jit(catalog, &next);
}

static const struct dso *add_jit_part(struct dso_catalog *catalog, int32_t pid, const char *name,
				      const struct dso *parent)
{
	const struct dso *own = dso_catalog_jit(catalog, pid);
	struct dso part = *own;

	part.name = name ?: own->name;
	part.own_jit = own;
	part.parent_jit = parent;
	return add(catalog, &part);
}

const struct dso *dso_catalog_named_jit(struct dso_catalog *catalog, int32_t pid, const char *path)
{
	return add_jit_part(catalog, pid, base_name(path), NULL);
}

const struct dso *dso_catalog_inherited_jit(struct dso_catalog *catalog, int32_t pid,
					    const struct dso *parent)
{
	bool is_named = parent->own_jit && parent->name != parent->own_jit->name;
	size_t ancestors = 0;

	for (const struct dso *dso = parent; dso; dso = dso->parent_jit)
		ancestors++;
	return ancestors > MAX_JIT_ANCESTORS
		       ? parent
		       : add_jit_part(catalog, pid, is_named ? parent->name : NULL, parent);
}

struct dso *dso_catalog_jitdump(struct dso_catalog *catalog, const struct sideband *mmap)
{
	struct dso dso = {
		.kind = DSO_JITDUMP,
		.path = mmap->name,
		.name = base_name(mmap->name),
		.pid = mmap->pid,
	};

	return add_file(catalog, dso, mmap);
}

/** Only a 32-bit task has its vdso in the first 4 GiB of a 64-bit machine. */
static const char *vdso_name(struct dso_catalog *catalog, const struct sideband *mmap)
{
	bool has_both = strstr(catalog->features->arch, "64") || find_listed(catalog, "[vdso32]");

	return has_both && mmap->mmap.start <= UINT32_MAX ? "[vdso32]" : "[vdso]";
}

const struct dso *dso_catalog_user(struct dso_catalog *catalog, const struct sideband *mmap)
{
	struct dso dso = { .kind = DSO_FILE, .path = mmap->name, .name = base_name(mmap->name) };

	if (is_anonymous(mmap)) {
		if (mmap->mmap.protection & PROT_EXEC)
			return dso_catalog_jit(catalog, mmap->pid);
		dso.kind = DSO_DATA;
		return add(catalog, &dso);
	}
	if (!strcmp(mmap->name, "[vdso]")) {
		dso.kind = DSO_VDSO;
		dso.path = dso.name = vdso_name(catalog, mmap);
		dso.is_32_bit = mmap->mmap.start <= UINT32_MAX;
	}
	dso.build_id = expected_build_id(catalog, mmap, dso.path);
	dso.has_listed_id = dso.build_id.size && !mmap->mmap.build_id.size;
	return add_file(catalog, dso, mmap);
}

const struct dso *dso_catalog_kernel(struct dso_catalog *catalog, const struct sideband *mmap)
{
	const struct recorded_build_id *listed = find_listed(catalog, KERNEL_NAME);
	const char *bracket = strchr(mmap->name, ']');
	struct dso dso = {
		.kind = DSO_KERNEL,
		.path = listed ? listed->path : KERNEL_NAME,
		.name = listed && strstr(listed->path, "vmlinux") ? "[kernel.vmlinux]"
								  : KERNEL_NAME,
		.build_id = expected_build_id(catalog, mmap, KERNEL_NAME),
		.start = mmap->mmap.start,
		.size = mmap->mmap.length,
		.anchor_name = interner_keep(&catalog->names, bracket ? bracket + 1 : ""),
		.anchor_address = mmap->mmap.file_offset,
	};

	if (!catalog->kernel)
		catalog->kernel = add(catalog, &dso);
	return catalog->kernel;
}

const struct dso *dso_catalog_module(struct dso_catalog *catalog, const struct sideband *mmap)
{
	const char *name = module_name(catalog, mmap->name);
	struct dso dso = {
		.kind = DSO_MODULE,
		.path = mmap->name,
		.name = name,
		.build_id = expected_build_id(catalog, mmap, name),
		.start = mmap->mmap.start,
		.size = mmap->mmap.length,
	};

	return add(catalog, &dso);
}

const struct dso *dso_catalog_ksymbol(struct dso_catalog *catalog, const struct sideband *ksymbol)
{
	struct dso dso = {
		.kind = DSO_KSYMBOL,
		.path = ksymbol->name,
		.name = ksymbol->name,
		.start = ksymbol->ksymbol.start,
		.size = ksymbol->ksymbol.length,
	};

	return add(catalog, &dso);
}

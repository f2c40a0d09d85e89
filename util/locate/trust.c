#include "util/locate/trust.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <nettle/md5.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/locate/stored_root.h"
#include "util/system/file.h"
#include "util/system/zip.h"

#define SECOND ((int64_t)NS_PER_SECOND)
// Nix, Bazel and zip files give every file a time in or before 1980.
#define FIRST_REAL_TIME_NS (400000000 * SECOND)

enum {
	LARGEST_PAGE_SIZE = 64 << 10,
	MAX_KERNEL_SIZE = 1 << 28,
};

static const struct belief PLAUSIBLE = { TRUST_PLAUSIBLE, NULL }, VOUCHED = { TRUST_VOUCHED, NULL };

static struct belief contradicted(bool believes_all, const char *reason)
{
	return believes_all ? PLAUSIBLE : (struct belief){ TRUST_CONTRADICTED, reason };
}

/** What the file system tells of a file. */
struct file_facts {
	bool exists;
	bool has_lasting_inode;	 // which is also the one that the kernel records
	uint64_t device, inode, generation;
	int64_t created_ns, modified_ns, changed_ns;
};

static uint32_t generation_of(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	uint32_t generation[2] = { 0 };	 // declared as a long, but file systems write an int

	return fd < 0 || ioctl(fd, FS_IOC_GETVERSION, generation) ? 0 : generation[0];
}

/** The file is opened only if its generation could tell it from that of @dso, which may be NULL. */
static struct file_facts facts_of(const char *name, const struct dso *dso)
{
	AUTO_FREE char *path = zip_outer_path(name);
	struct statfs system;
	struct statx status;

	if (statfs(path, &system) ||
	    statx(AT_FDCWD, path, 0, STATX_BASIC_STATS | STATX_BTIME, &status))
		return (struct file_facts){ 0 };

	uint32_t type = system.f_type;
	struct statx_timestamp born =
		status.stx_mask & STATX_BTIME ? status.stx_btime : status.stx_mtime;

	return (struct file_facts){
		.exists = true,
		.has_lasting_inode = type != OVERLAYFS_SUPER_MAGIC && type != FUSE_SUPER_MAGIC &&
				     type != V9FS_MAGIC && type != MSDOS_SUPER_MAGIC &&
				     type != EXFAT_SUPER_MAGIC && type != CIFS_SUPER_MAGIC &&
				     type != SMB2_SUPER_MAGIC && type != NFS_SUPER_MAGIC,
		.device = makedev(status.stx_dev_major, status.stx_dev_minor),
		.inode = status.stx_ino,
		.generation = dso && dso->generation && dso->inode == status.stx_ino
				      ? generation_of(path)
				      : 0,
		.created_ns = origin_ns(born.tv_sec, born.tv_nsec),
		.modified_ns = origin_ns(status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec),
		.changed_ns = origin_ns(status.stx_ctime.tv_sec, status.stx_ctime.tv_nsec),
	};
}

static bool is_under(const char *root, const struct dso *dso, const struct file_facts *file)
{
	AUTO_FREE char *place = file_path_in_root(root, dso->path);
	AUTO_FREE char *outer = zip_outer_path(place);
	struct stat status;

	return !stat(outer, &status) && status.st_dev == file->device &&
	       status.st_ino == file->inode;
}

/** Whether @file is the one at the path of @dso, by whatever name, and this the recorded host. */
static bool is_in_place(const struct origin *origin, const struct dso *dso,
			const struct file_facts *file)
{
	if (origin->host == HOST_OTHER ||
	    (origin->host == HOST_UNNAMED && dso->device && dso->device != file->device))
		return false;
	return is_under("", dso, file) ||
	       (dso->container_root && is_under(dso->container_root, dso, file));
}

/** Whether @file is the recorded inode, whatever has been written to it since. */
static struct belief compare_inodes(const struct origin *origin, const struct dso *dso,
				    const struct file_facts *file)
{
	bool has_generations = dso->generation && file->generation;

	if (!file->exists || !dso->inode)
		return PLAUSIBLE;
	// A generation is random, so it tells a file even from within a container of another name.
	if (dso->inode == file->inode && has_generations &&
	    (uint32_t)dso->generation == file->generation)
		return VOUCHED;

	bool is_here = is_in_place(origin, dso, file);

	if (dso->inode == file->inode && !has_generations &&
	    (is_here || (origin->host != HOST_OTHER && dso->device == file->device)))
		return VOUCHED;
	// An overlay may show another inode than the one beneath it, but then also another device.
	if (!is_here || (!file->has_lasting_inode && dso->device != file->device))
		return PLAUSIBLE;
	return contradicted(origin->believes_all, dso->inode == file->inode
							  ? "its inode has been reused"
							  : "its inode differs");
}

/** Where ids are reused, as by `cp new app`, only the time tells. */
static const char *rewriting_of(const struct origin *origin, const struct dso *dso,
				const struct file_facts *file)
{
	if (file->modified_ns > origin->ended_ns)
		return "it is newer than the recording";
	if (dso->first_mapped_ns && file->modified_ns > origin->created_ns &&
	    file->modified_ns > origin_latest(origin, dso->first_mapped_ns))
		return "it was rewritten during the recording";
	return NULL;
}

static struct belief judge_inode(const struct origin *origin, const struct dso *dso,
				 const struct file_facts *file)
{
	struct belief belief = compare_inodes(origin, dso, file);
	const char *rewriting = rewriting_of(origin, dso, file);

	if (rewriting && belief.trust != TRUST_CONTRADICTED &&
	    (belief.trust == TRUST_VOUCHED || is_in_place(origin, dso, file)))
		return contradicted(origin->believes_all, rewriting);
	return belief;
}

struct belief trust_inode(const struct origin *origin, const struct dso *dso, const char *path)
{
	struct file_facts file = facts_of(path, dso);

	return judge_inode(origin, dso, &file);
}

/** Where the archive has its own word on @dso, which the caller frees; NULL if it has none. */
static char *stored_by_inode(const struct origin *origin, const struct dso *dso)
{
	char *path = origin->stored_root ? stored_root_inode_path(origin->stored_root, dso) : NULL;

	if (path && !access(path, F_OK))
		return path;
	free(path);
	return NULL;
}

bool trust_doubts_build_id(const struct origin *origin, const struct dso *dso)
{
	if (!dso->has_listed_id || origin->believes_all)
		return false;

	AUTO_FREE char *stored = stored_by_inode(origin, dso);

	if (dso->is_superseded || stored)
		return true;

	struct file_facts facts = facts_of(dso->path, dso);
	struct elf_file *namesake = NULL;

	facts.modified_ns = MIN(facts.modified_ns, facts.changed_ns);  // it may lie in the future
	// If it came later, perf cannot have read it: with the same id it is the same build again.
	if (facts.changed_ns > origin->ended_ns ||
	    judge_inode(origin, dso, &facts).trust != TRUST_CONTRADICTED)
		return false;
	error_free(elf_file_open(dso->path, &namesake));

	bool is_namesakes = namesake && build_id_equal(&namesake->build_id, &dso->build_id);

	elf_file_free(namesake);
	return is_namesakes;
}

/** A loader first maps all segments in one piece, which may well be longer than the file. */
static bool is_too_small(const struct dso *dso, const struct elf_file *file)
{
	uint64_t start = UINT64_MAX, end = 0;
	size_t size = 0;

	elf_rawfile(file->elf, &size);
	vector_each(segment, &file->segments) {
		start = min_u64(start, segment->p_vaddr);
		end = max_u64(end, segment->p_vaddr + segment->p_memsz);
	}

	uint64_t room = max_u64(size, end > start ? end - start : 0);

	return dso->last_code_offset >= size ||
	       dso->longest_code > room + UINT64_C(2) * LARGEST_PAGE_SIZE;
}

struct belief trust_binary(const struct origin *origin, const struct dso *dso,
			   const struct elf_file *file)
{
	bool has_id = dso->build_id.size && build_id_equal(&dso->build_id, &file->build_id);
	bool doubts_id = trust_doubts_build_id(origin, dso);

	if (dso->build_id.size && !doubts_id)
		return has_id ? VOUCHED
			      : (struct belief){ TRUST_CONTRADICTED, "it has another build-id" };

	AUTO_FREE char *stored = stored_by_inode(origin, dso);
	struct belief belief = trust_inode(origin, dso, file->path);

	if (stored && !strcmp(stored, file->path))
		return VOUCHED;
	if (stored && starts_with(file->path, origin->stored_root))
		return contradicted(origin->believes_all, "it is another file of the same path");
	if (belief.trust == TRUST_CONTRADICTED)
		return belief;
	if (is_too_small(dso, file))
		return contradicted(origin->believes_all, "it is smaller than what was mapped");
	if (belief.trust == TRUST_VOUCHED)
		return belief;
	if (has_id || (dso->is_superseded && !dso->build_id.size))
		return contradicted(
			origin->believes_all,
			dso->is_superseded
				? "another file took the path during the recording"
				: "it is a copy of the host's namesake, whose inode differs");
	return PLAUSIBLE;
}

/** Nothing but the pid ties a JIT's file to its process, and pids recur. */
static const char *other_run_of(const struct origin *origin, const struct dso *dso,
				const struct file_facts *file)
{
	struct process_life life = origin_life(origin, dso->pid);
	int64_t running_since_ns = origin_start_of_running(dso->pid);

	if (dso->kind == DSO_JIT && dso->generation)
		life.born_ns = dso->first_mapped_ns;
	if (origin->last_record_ns &&
	    file->modified_ns < origin_earliest(origin, life.born_ns) - 2 * SECOND)
		return "it was last written before the process began";
	if (running_since_ns > origin->ended_ns + SECOND && file->modified_ns >= running_since_ns)
		return "a later process has the pid, and has written it";
	// Time enough to copy it out of a container.
	if (life.exited_ns && file->modified_ns > origin->ended_ns + 60 * SECOND)
		return "it was written after the process had ended";
	// A JVM writes its map when asked, which may be well after the recording.
	if (!(running_since_ns && running_since_ns < origin->ended_ns) &&
	    file->created_ns > origin->ended_ns + 3600 * SECOND &&
	    file->modified_ns > origin->ended_ns + 3600 * SECOND)
		return "it was created long after the recording";
	return NULL;
}

struct belief trust_perf_map(const struct origin *origin, const struct dso *dso, const char *path,
			     bool is_hosts)
{
	if (dso->is_superseded)
		return contradicted(
			origin->believes_all,
			"a later program of the recording had the pid, and code in its place");
	if (!is_hosts)
		return PLAUSIBLE;
	if (origin->host == HOST_OTHER)
		return contradicted(origin->believes_all, "the recording was made on another host");

	struct file_facts file = facts_of(path, NULL);
	const char *reason = other_run_of(origin, dso, &file);

	return reason ? contradicted(origin->believes_all, reason) : VOUCHED;
}

struct belief trust_jitdump(const struct origin *origin, const struct dso *dso, const char *path)
{
	struct file_facts file = facts_of(path, dso);
	struct belief belief = compare_inodes(origin, dso, &file);
	const char *reason = NULL;

	if (belief.trust == TRUST_CONTRADICTED)
		return belief;
	if (dso->is_overwritten || (dso->is_superseded && belief.trust != TRUST_VOUCHED))
		reason = "a later process of the recording wrote its dump at that path";
	else if (belief.trust == TRUST_VOUCHED || is_in_place(origin, dso, &file))
		reason = other_run_of(origin, dso, &file);
	return reason ? contradicted(origin->believes_all, reason) : belief;
}

/** Before 5.3, perf ended the map at the first module, or else at the top of memory. */
static bool has_telling_length(const struct origin *origin, const struct dso *kernel)
{
	const struct features *features = &origin->recording->features;
	char *minor;
	unsigned long major = strtoul(features->perf_version, &minor, 10);

	if (major && major * 1000 + strtoul(minor + !!*minor, NULL, 10) < 5003)
		return false;
	return kernel && kernel->anchor_address && kernel->size && kernel->size < MAX_KERNEL_SIZE &&
	       kernel->size < UINT64_MAX - kernel->start && !features->from_hiperf;
}

struct belief trust_kernel(const struct origin *origin, const struct dso *kernel,
			   struct kernel_marks marks)
{
	if (!has_telling_length(origin, kernel) || !marks.anchor || !marks.text_end)
		return PLAUSIBLE;

	uint64_t end = kernel->start + kernel->size - kernel->anchor_address + marks.anchor;

	return end == marks.text_end || end == marks.data_end
		       ? PLAUSIBLE
		       : contradicted(origin->believes_all,
				      "it is of another kernel, which differs in length");
}

bool trust_kernel_is_cut(const struct origin *origin, const struct dso *kernel,
			 struct kernel_marks marks)
{
	return !origin->believes_all && has_telling_length(origin, kernel) && marks.anchor &&
	       !marks.text_end;
}

struct belief trust_source(const struct source_facts *facts, bool believes_all)
{
	if (facts->md5) {
		uint8_t digest[MD5_DIGEST_SIZE], reversed[MD5_DIGEST_SIZE];
		struct md5_ctx hash;

		md5_init(&hash);
		md5_update(&hash, facts->size, (const uint8_t *)facts->text);
		md5_digest(&hash, sizeof(digest), digest);
		// GNU as takes it for a number, and writes that in the target's byte order.
		for (size_t i = 0; i < sizeof(digest); i++)
			reversed[i] = digest[sizeof(digest) - 1 - i];
		return memcmp(digest, facts->md5, sizeof(digest)) != 0 &&
				       memcmp(reversed, facts->md5, sizeof(digest)) != 0
			       ? contradicted(believes_all,
					      "its checksum is not the one in the binary")
			       : VOUCHED;
	}
	if (!facts->is_in_named_folder && facts->built_ns > FIRST_REAL_TIME_NS &&
	    facts->modified_ns > facts->built_ns)
		return contradicted(believes_all, "it is newer than the binary");
	return PLAUSIBLE;
}

/** What follows @folder in the @real path, from the slash on; NULL if it lies elsewhere. */
static const char *rest_under(const char *real, const char *folder)
{
	AUTO_FREE char *top = realpath(folder, NULL);
	size_t length = top && top[1] ? strlen(top) : 0;

	return top && !strncmp(real, top, length) && (real[length] == '/' || !real[length])
		       ? real + length
		       : NULL;
}

bool trust_is_users_own(const struct symbol_options *options, const char *path, const char *folder)
{
	const char *named[] = { folder, options->symfs, options->buildid_dir, options->vmlinux };
	AUTO_FREE char *outer = zip_outer_path(path);
	AUTO_FREE char *real = realpath(outer, NULL);

	if (!real)
		return false;
	for (size_t i = 0; i < ARRAY_LEN(named); i++)
		if (named[i] && rest_under(real, named[i]))
			return true;
	vector_each(root, &options->debug_roots)
		if (rest_under(real, *root))
			return true;

	// People also work in / and in their home, whose hidden folders hold their keys.
	const char *rest = rest_under(real, ".");

	if (!rest || rest == real || strstr(rest, "/."))
		return false;
	// Nor is what its owner keeps from everyone else meant to be passed on.
	for (char *end; *rest; *end = '\0') {
		struct stat status;

		if (stat(real, &status) || !(status.st_mode & (S_IRGRP | S_IROTH)))
			return false;
		end = strrchr(real, '/');
	}
	return true;
}

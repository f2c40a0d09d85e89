#include "cmd/common/protect.h"

#include <elf.h>
#include <fnmatch.h>
#include <fts.h>
#include <sys/stat.h>

#include "util/archive/pack.h"
#include "util/perfdata/file_header.h"
#include "util/perfdata/file_kind.h"
#include "util/system/decompress.h"
#include "util/system/file.h"
#include "util/system/read_guard.h"

#define LIST_MARK "file://"

static bool is_same(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_file(const char *path, const struct stat *file)
{
	struct stat other;

	return path && !stat(strcmp(path, "-") ? path : "/dev/stdin", &other) &&
	       is_same(&other, file);
}

static bool is_part_name(const char *name)
{
	return !fnmatch("data?(.+([0-9]))", name, FNM_EXTMATCH);
}

/** A recording may be a directory, with its parts at the top and the kernel's in kcore_dir. */
static bool is_part_of(const char *recording, const struct stat *file)
{
	FTS *walk = fts_open((char *[]){ (char *)recording, NULL }, FTS_LOGICAL, NULL);
	bool found = false;

	for (FTSENT *node; walk && !found && (node = fts_read(walk));) {
		if (node->fts_info == FTS_F &&
		    (node->fts_level > 1 || is_part_name(node->fts_name)))
			found = is_same(node->fts_statp, file);
		else if (node->fts_level > 1 ||
			 (node->fts_level && strcmp(node->fts_name, "kcore_dir") != 0))
			fts_set(walk, node, FTS_SKIP);
	}
	if (walk)
		fts_close(walk);
	return found;
}

/** A new file called data.9 would from then on be read as a part. */
static bool would_join(const char *recording, const char *output)
{
	const char *name = base_name(output);
	AUTO_FREE char *folder = xasprintf("%.*s.", (int)(name - output), output);
	struct stat status;

	return is_part_name(name) && !stat(folder, &status) && is_file(recording, &status);
}

/** The filters take lists such as main,file://names.txt. */
static bool is_listed(const char *word, const struct stat *file)
{
	while ((word = strstr(word, LIST_MARK))) {
		word += strlen(LIST_MARK);

		AUTO_FREE char *path = xstrndup(word, strcspn(word, ","));

		if (is_file(path, file))
			return true;
	}
	return false;
}

static bool is_list_among(const struct string_vector *words, const struct stat *file)
{
	vector_each(word, words)
		if (**word == '@' && is_file(*word + 1, file))
			return true;
	return false;
}

static bool is_named(const struct invocation *invocation, const struct stat *file)
{
	const struct query *query = &invocation->query;
	bool found = is_file(query->archive, file) || is_file(query->files.kallsyms, file) ||
		     is_file(query->files.vmlinux, file) ||
		     is_list_among(&invocation->given.paths, file) ||
		     is_list_among(&invocation->given.base, file);

	for (int i = 0; i < invocation->argc; i++)
		found |= is_listed(invocation->argv[i], file);
	return found;
}

static bool begins_with_magic(const char *path, char magic[MAGIC_SIZE])
{
	AUTO_CLOSE int fd = file_open_regular(path);

	return file_read_at(fd, magic, MAGIC_SIZE, 0) == MAGIC_SIZE &&
	       file_header_has_magic(magic, MAGIC_SIZE);
}

/** The parts of a directory have no header, so the one beside them tells. */
static bool is_part_of_any(const char *path)
{
	const char *name = base_name(path);
	AUTO_FREE char *folder = xstrndup(path, name - path);
	bool is_kernels = ends_with(folder, "/kcore_dir/");
	AUTO_FREE char *header = xasprintf("%s%sdata", folder, is_kernels ? "../" : "");
	char magic[MAGIC_SIZE];

	return (is_kernels || is_part_name(name)) && begins_with_magic(header, magic);
}

/** Other binary formats can pass for the start of a pprof file, but not by name or packed. */
static bool is_profile(int fd, const char *path)
{
	char magic[MAGIC_SIZE] = "";

	file_read_at(fd, magic, sizeof(magic), 0);
	return decompress_recognises(magic, sizeof(magic)) ||
	       !fnmatch("*.@(pb|pprof|prof)", path, FNM_EXTMATCH);
}

/** Only the command that makes such a file may replace one. */
static const char *kind_of_stored(const struct invocation *invocation, const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	enum file_kind kind = FILE_KIND_RECORDING;
	struct error *unreadable = file_kind_of(fd, path, &kind),
		     *no_archive = pack_check_name(path);
	const char *what = NULL;

	if (!unreadable && (kind == FILE_KIND_RECORDING || kind == FILE_KIND_PACKED_RECORDING))
		what = "a recording";
	else if (!unreadable && kind == FILE_KIND_PPROF &&
		 !invocation->query.needs.is_for_storage && is_profile(fd, path))
		what = "a stored profile";
	else if (!no_archive && invocation->command->run != archive_command)
		what = "an archive";
	error_free(unreadable);
	error_free(no_archive);
	return what;
}

/** -o is easily typed for -i, and no command writes files of these kinds. */
static const char *kind_of_input(const char *path)
{
	AUTO_FREE char *target = realpath(path, NULL);
	char magic[MAGIC_SIZE] = "";

	if (begins_with_magic(path, magic))
		return "a recording";
	if (!memcmp(magic, ELFMAG, SELFMAG))
		return "a binary";
	if (is_part_of_any(target ?: path))
		return "a part of a recording";
	if (!fnmatch("perf-[0-9]*.map", base_name(target ?: path), 0))
		return "a JIT map";
	return fnmatch("jit-[0-9]*.dump", base_name(target ?: path), 0) ? NULL : "a jitdump";
}

static struct error *refuse_input(const char *output)
{
	return error_new("%s is an input; name another file to write", output);
}

struct error *protect_inputs(const struct invocation *invocation, const char *output)
{
	struct input_list inputs = invocation->query.inputs,
			  usual = { (struct input[]){ { .path = DEFAULT_INPUT }, { .path = "-" } },
				    2, 2 };
	struct stat file;
	bool exists = strcmp(output, "-") != 0 && !stat(output, &file) && S_ISREG(file.st_mode);

	if (!inputs.count)
		inputs = usual;
	vector_each(input, &inputs) {
		if (exists && (is_file(input->path, &file) || is_part_of(input->path, &file)))
			return refuse_input(output);
		if (would_join(input->path, output))
			return error_new("%s would become a part of %s; name another file to write",
					 output, input->path);
	}
	if (!exists)
		return NULL;
	if (is_named(invocation, &file))
		return refuse_input(output);

	const char *kind = kind_of_input(output) ?: kind_of_stored(invocation, output);

	read_guard_watch(&file);
	return kind ? error_new("%s is %s, which may be an input; name another file to write",
				output, kind)
		    : NULL;
}

#include "util/perfdata/file_kind.h"

#include <ctype.h>
#include <regex.h>

#include "util/perfdata/file_header.h"
#include "util/perfdata/folded_text.h"
#include "util/perfdata/pprof_wire.h"
#include "util/system/decompress.h"
#include "util/system/file.h"

#define GIVE_RECORDING "give -i a file that perf record wrote"
#define GIVE_SOURCE "give -i the perf.data that it was made from"
#define GIVE_ARCHIVE "give an archive of perf's or perfsift's to --archive, and unpack any other"

enum {
	PACKED_HEAD_SIZE = 256 * 1024,	// zstd yields nothing until it has a whole block
	HEAD_SIZE = 16 * 1024,		// reaches past the comments of `perf script --header`
};

/** What people give by mistake. */
static const struct lookalike {
	const char *what, *cure;
	const char *magic;  // that a binary file has at the offset
	size_t offset;
	const char *line;  // a pattern that some line of a text matches
} lookalikes[] = {
	{ "an ELF file", "record the program with perf record, and give -i the recording",
	  .magic = "\177ELF" },
	{ "a tar archive", GIVE_ARCHIVE, .magic = "ustar", .offset = 257 },
	{ "a bzip2 file", GIVE_ARCHIVE, .magic = "1AY&SY", .offset = 4 },
	{ "a zip archive", "unpack it first", .magic = "PK\3\4" },
	{ "a jitdump", GIVE_RECORDING, .magic = "DTiJ" },
	{ "text from perf report", GIVE_SOURCE,
	  .line = "^# +(Samples: |Overhead |Children |Total Lost Samples|To display the perf)" },
	{ "text from perf script", GIVE_SOURCE,
	  .line = " [0-9]+\\.[0-9]{6,9}: |^[\t ]+[0-9a-f]+ .* \\(.*\\)\r?$" },
}, any_text = { "text", GIVE_RECORDING ", or put @ before a list of them", .line = "^" };

static bool is_text(const struct text *head)
{
	vector_each(c, head)
		if ((uint8_t)*c < ' ' && !isspace((uint8_t)*c) && *c != '\033')
			return false;
	return true;
}

static bool looks_like(struct text *head, const struct lookalike *lookalike)
{
	if (lookalike->magic) {
		size_t length = strlen(lookalike->magic);

		return head->count >= lookalike->offset + length &&
		       !memcmp(head->items + lookalike->offset, lookalike->magic, length);
	}

	regex_t pattern;

	if (!is_text(head))
		return false;
	if (regcomp(&pattern, lookalike->line, REG_EXTENDED | REG_NEWLINE | REG_NOSUB))
		alloc_fail();

	bool matches = !regexec(&pattern, text_string(head), 0, NULL, 0);

	regfree(&pattern);
	return matches;
}

/** Returns what cut the unpacking short, if it left too little to go by. */
static struct error *unpack_head(struct text *head)
{
	AUTO(text_fini) struct text packed = *head;

	*head = (struct text){ 0 };

	struct error *flaw = decompress(packed.items, packed.count, HEAD_SIZE, head);

	if (head->count < MAGIC_SIZE)
		return flaw;
	error_free(flaw);
	return NULL;
}

static struct error *refuse(const char *path, const struct lookalike *lookalike)
{
	return error_new("%s is not a perf.data file but %s; %s", path, lookalike->what,
			 lookalike->cure);
}

struct error *file_kind_of(int fd, const char *path, enum file_kind *kind)
{
	AUTO(text_fini) struct text head = { 0 };

	vector_reserve(&head, PACKED_HEAD_SIZE);

	ssize_t got = file_read_at(fd, head.items, PACKED_HEAD_SIZE, 0);

	if (got < 0)
		return error_from_errno("cannot read %s", path);
	head.count = got;

	bool is_packed = decompress_recognises(head.items, head.count);
	struct error *error = is_packed ? unpack_head(&head) : NULL;

	if (error)
		return error_wrap(error, "nothing can be unpacked from %s", path);
	if (!head.count)
		return error_new("%s is empty; check that perf record ran, and record again", path);
	*kind = is_packed ? FILE_KIND_PACKED_RECORDING : FILE_KIND_RECORDING;
	if (file_header_has_magic(head.items, head.count))
		return NULL;

	bool may_be_pprof = pprof_wire_recognises(head.items, head.count);

	head.count = min_u64(head.count, HEAD_SIZE);
	// These come first, since pprof has no magic number and text can pass for it.
	for (size_t i = 0; i < ARRAY_LEN(lookalikes); i++)
		if (looks_like(&head, &lookalikes[i]))
			return refuse(path, &lookalikes[i]);
	*kind = FILE_KIND_FOLDED;
	if (folded_text_form(head.items, head.count) != FOLDED_NONE)
		return NULL;
	if (looks_like(&head, &any_text))
		return refuse(path, &any_text);
	*kind = FILE_KIND_PPROF;
	return may_be_pprof ? NULL : error_new("%s is not a perf.data file; " GIVE_RECORDING, path);
}

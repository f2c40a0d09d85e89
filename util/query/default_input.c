/**
 * What is read when no input is named. Standard input may be a recording, but as well the lines of
 * a shell's loop or a pipe that nobody writes to, so it is looked at without taking a byte.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/perfdata/file_header.h"
#include "util/perfdata/file_kind.h"
#include "util/perfdata/folded_text.h"
#include "util/query/input_list.h"
#include "util/system/decompress.h"
#include "util/system/file.h"

enum {
	PATIENCE_MS = 2000,
	PAUSE_MS = 10,
	PEEK_SIZE = 64 * 1024,
};

static ssize_t peek(mode_t mode, uint8_t *bytes)
{
	int copy[2];

	if (S_ISREG(mode))
		return pread(STDIN_FILENO, bytes, PEEK_SIZE, lseek(STDIN_FILENO, 0, SEEK_CUR));
	if (S_ISSOCK(mode))
		return recv(STDIN_FILENO, bytes, PEEK_SIZE, MSG_PEEK | MSG_DONTWAIT);
	if (pipe2(copy, O_CLOEXEC))
		return -1;

	ssize_t size = tee(STDIN_FILENO, copy[1], PEEK_SIZE, SPLICE_F_NONBLOCK);

	size = size > 0 ? read(copy[0], bytes, size) : size;
	close(copy[0]);
	close(copy[1]);
	return size;
}

/** "build 1" is a line of folded stacks too, but a loop's lines seldom look like "a;b 1". */
static bool has_folded_callers(const uint8_t *bytes, size_t size)
{
	AUTO(text_fini) struct text text = { 0 };
	char *stack, *count;

	if (folded_text_form(bytes, size) != FOLDED_BLANK)
		return false;
	folded_text_decode(bytes, size, &text);
	for (char *rest = (char *)text_string(&text), *line; (line = folded_text_next_line(&rest));)
		if (folded_text_split(line, FOLDED_BLANK, &stack, &count) && strchr(stack, ';') &&
		    !strstr(stack, "; "))
			return true;
	return false;
}

static bool begins_input(const uint8_t *bytes, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("head", MFD_CLOEXEC);
	AUTO(text_fini) struct text unpacked = { 0 };
	bool is_packed = decompress_recognises(bytes, size);
	enum file_kind kind;

	// So little may not yet unpack to anything. Reading it will tell, and never misleads.
	if (is_packed) {
		struct error *flaw = decompress(bytes, size, PEEK_SIZE, &unpacked);
		bool is_too_little = flaw && unpacked.count < MAGIC_SIZE;

		error_free(flaw);
		if (is_too_little)
			return true;
	}
	if (!file_write(fd, bytes, size))
		return file_header_has_magic(bytes, size);

	struct error *error = file_kind_of(fd, "", &kind);
	bool is_input = !error &&
			(kind != FILE_KIND_FOLDED || is_packed || has_folded_callers(bytes, size));

	error_free(error);
	return is_input;
}

/** Whether these few bytes are not just a short line. */
static bool may_be_cut(const uint8_t *bytes, size_t size)
{
	return size < MAGIC_SIZE && !memchr(bytes, '\n', size);
}

const char *input_default(struct diagnostics *diagnostics)
{
	AUTO_FREE uint8_t *bytes = xmalloc(PEEK_SIZE);
	struct pollfd wait = { STDIN_FILENO, POLLIN | POLLRDHUP, 0 };
	bool has_file = !access(DEFAULT_INPUT, F_OK);
	struct stat status;

	if (fstat(STDIN_FILENO, &status) ||
	    !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISREG(status.st_mode)))
		return DEFAULT_INPUT;
	diagnostics_begin_stage(diagnostics, "waiting for a recording on standard input", 0);
	if (!TEMP_FAILURE_RETRY(poll(&wait, 1, has_file ? PATIENCE_MS : -1))) {
		WARN(diagnostics, "idle-input", 0, .subjects = { DEFAULT_INPUT });
		return DEFAULT_INPUT;
	}

	ssize_t size = peek(status.st_mode, bytes);

	for (int ms = 0; size > 0 && may_be_cut(bytes, size) && ms < PATIENCE_MS; ms += PAUSE_MS) {
		if (S_ISREG(status.st_mode) || wait.revents & (POLLHUP | POLLRDHUP))
			break;
		usleep(PAUSE_MS * 1000);
		poll(&wait, 1, 0);
		size = peek(status.st_mode, bytes);
	}
	return size > 0 && begins_input(bytes, size) ? "-" : DEFAULT_INPUT;
}

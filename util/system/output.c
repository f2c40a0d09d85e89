#include "util/system/output.h"

#include <errno.h>
#include <unistd.h>

#include "util/system/file.h"

enum {
	WORTH_WRITING = 64 * 1024
};

struct output output_to_stdout(void)
{
	return (struct output){ .fd = STDOUT_FILENO, .name = "standard output" };
}

struct error *output_redirect(struct output *output, const char *path)
{
	if (!strcmp(path, "-"))
		return NULL;

	struct error *error = atomic_file_open(&output->file, path, 0666);

	if (!error) {
		output->fd = output->file.fd;
		output->name = path;
	}
	return error;
}

static void send_bytes(struct output *output, const void *bytes, size_t size)
{
	if (output->is_paged && size) {
		output->is_paged = false;
		pager_start(&output->pager, output->fd);
	}
	if (output->stopped ||
	    file_write(output->pager.pid ? output->pager.fd : output->fd, bytes, size))
		return;
	output->stopped = true;
	if (errno != EPIPE)
		output->error = error_from_errno("cannot write to %s", output->name);
}

static void flush(struct output *output)
{
	send_bytes(output, output->text.items, output->text.count);
	output->text.count = 0;
}

void output_drain(struct output *output)
{
	if (output->text.count >= WORTH_WRITING)
		flush(output);
}

void output_write(struct output *output, const void *bytes, size_t size)
{
	if (size < WORTH_WRITING) {
		text_add_bytes(&output->text, bytes, size);
		output_drain(output);
		return;
	}
	flush(output);
	send_bytes(output, bytes, size);
}

struct error *output_close(struct output *output, struct error *error)
{
	flush(output);
	text_fini(&output->text);
	error = error_first(error_first(error, output->error), pager_finish(&output->pager));
	return output->file.path ? atomic_file_close(&output->file, error) : error;
}

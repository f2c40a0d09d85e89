#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/unit.h"
#include "util/system/file.h"
#include "util/system/output.h"

static void only_regular_files_are_opened(UNUSED void **state)
{
	char folder[] = "/tmp/perfsift-test-XXXXXX";

	assert_non_null(mkdtemp(folder));

	AUTO_FREE char *fifo = xasprintf("%s/fifo", folder);
	AUTO_CLOSE int fd = file_open_regular("/proc/self/exe");

	assert_true(fd >= 0);
	assert_int_equal(mkfifo(fifo, 0600), 0);
	assert_int_equal(file_open_regular(fifo), -1);
	assert_int_equal(file_open_regular("/dev/null"), -1);
	assert_int_equal(file_open_regular(folder), -1);
	assert_int_equal(errno, EISDIR);
	unlink(fifo);
	rmdir(folder);
}

static void reads_stop_at_the_end_of_a_temporary_file(UNUSED void **state)
{
	AUTO_CLOSE int fd = -1;
	char buffer[16] = "";
	struct stat status;

	assert_no_error(file_temporary(&fd));
	assert_int_equal(fstat(fd, &status), 0);
	assert_int_equal(status.st_nlink, 0);
	assert_true(file_write(fd, "abcdef", 6));
	assert_int_equal(file_read_at(fd, buffer, sizeof(buffer), 2), 4);
	assert_string_equal(buffer, "cdef");
	assert_int_equal(file_read_at(fd, buffer, sizeof(buffer), 6), 0);
	assert_int_equal(file_read_at(fd, buffer, sizeof(buffer), UINT64_MAX - 3), 0);
}

static void failed_read_names_the_file_and_the_cause(UNUSED void **state)
{
	AUTO(text_fini) struct text text = { 0 };

	assert_error(file_read("/dev/null/list", &text), "/dev/null/list: Not a directory");
}

static void lines_end_in_lf_crlf_or_nothing(UNUSED void **state)
{
	char text[] = "\none\r\n\r\n\n two \nthree", *rest = text;

	assert_string_equal(file_next_line(&rest), "one");
	assert_string_equal(file_next_line(&rest), " two ");
	assert_string_equal(file_next_line(&rest), "three");
	assert_null(file_next_line(&rest));
}

static void output_keeps_small_and_large_writes_in_order(UNUSED void **state)
{
	AUTO(text_fini) struct text expected = { 0 }, written = { 0 };
	struct output output = { .name = "a file" };
	struct random random = { 1 };

	assert_no_error(file_temporary(&output.fd));
	for (int i = 0; i < 100; i++) {
		size_t start = expected.count, size = 1 + random_below(&random, 1 << i % 19);

		text_repeat(&expected, (char)i, size);
		output_write(&output, expected.items + start, size);
	}
	assert_no_error(output_close(&output, NULL));
	assert_int_equal(lseek(output.fd, 0, SEEK_SET), 0);
	assert_true(file_read_rest(output.fd, &written));
	assert_int_equal(written.count, expected.count);
	assert_memory_equal(written.items, expected.items, expected.count);
	close(output.fd);
}

static void file_left_by_a_process_with_our_pid_is_no_obstacle(UNUSED void **state)
{
	char folder[] = "/tmp/perfsift-test-XXXXXX";
	struct atomic_file killed, file;

	assert_non_null(mkdtemp(folder));

	AUTO_FREE char *path = xasprintf("%s/profile", folder);

	// Without O_TMPFILE, as on NFS, a temporary file has its name from the start.
	assert_no_error(atomic_file_open(&killed, path, 0600));
	close(creat(killed.temporary_path, 0600));
	killed.has_name = true;
	assert_no_error(atomic_file_open(&file, path, 0600));
	assert_no_error(atomic_file_close(&file, NULL));
	assert_error(atomic_file_close(&killed, error_new("killed")), "killed");
	assert_int_equal(unlink(path), 0);
	assert_int_equal(rmdir(folder), 0);
}

static void full_disk_is_an_error(UNUSED void **state)
{
	AUTO_CLOSE int fd = open("/dev/full", O_WRONLY);
	struct output output = { .fd = fd, .name = "the report" };

	output_write(&output, "x", 1);
	assert_error(output_close(&output, NULL), "the report: No space left");
}

static void closed_pipe_stops_output_without_an_error(UNUSED void **state)
{
	int ends[2];

	signal(SIGPIPE, SIG_IGN);
	assert_int_equal(pipe(ends), 0);
	close(ends[0]);

	struct output output = { .fd = ends[1], .name = "a pipe" };

	text_repeat(&output.text, 'x', 1 << 20);
	output_drain(&output);
	assert_true(output.stopped);
	assert_no_error(output_close(&output, NULL));
	close(ends[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_regular_files_are_opened),
		cmocka_unit_test(reads_stop_at_the_end_of_a_temporary_file),
		cmocka_unit_test(failed_read_names_the_file_and_the_cause),
		cmocka_unit_test(lines_end_in_lf_crlf_or_nothing),
		cmocka_unit_test(output_keeps_small_and_large_writes_in_order),
		cmocka_unit_test(file_left_by_a_process_with_our_pid_is_no_obstacle),
		cmocka_unit_test(full_disk_is_an_error),
		cmocka_unit_test(closed_pipe_stops_output_without_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

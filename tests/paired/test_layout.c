// Moving a binary in memory between pairs.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/unit.h"
#include "util/bench/layout.h"
#include "util/system/file.h"

enum {
	PAGES = 256,
	MOVES = 8,
};

#define FRAME_MASK ((UINT64_C(1) << 55) - 1)

/** The physical frame of each page of the file. Only root is told them; others get 0. */
static void read_frames(int fd, uint64_t frames[PAGES])
{
	size_t page = getpagesize();
	AUTO_CLOSE int map = open("/proc/self/pagemap", O_RDONLY);
	char *view = mmap(NULL, PAGES * page, PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);

	assert_true(view != MAP_FAILED);
	memset(frames, 0, PAGES * sizeof(*frames));
	file_read_at(map, frames, PAGES * sizeof(*frames), (uintptr_t)view / page * 8);
	munmap(view, PAGES * page);
	for (size_t i = 0; i < PAGES; i++)
		frames[i] &= FRAME_MASK;
}

/** How often a page lay where it had one or two moves before; or -1, if that cannot be seen. */
static ptrdiff_t count_returns(void)
{
	AUTO(layout_shuffler_fini) struct layout_shuffler shuffler = { 0 };
	AUTO(diagnostics_fini) struct diagnostics diagnostics;
	AUTO_FREE char *bytes = xcalloc(PAGES, getpagesize());
	AUTO_CLOSE int fd = -1;
	uint64_t frames[MOVES][PAGES];
	ptrdiff_t returns = 0;

	diagnostics_init(&diagnostics);
	assert_null(file_temporary(&fd));
	assert_true(file_write(fd, bytes, (size_t)PAGES * getpagesize()));

	AUTO_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

	layout_note_file(&shuffler, 0, 0, path);
	for (size_t move = 0; move < MOVES; move++) {
		layout_move_files(&shuffler, (size_t[]){ 0, 0 }, &diagnostics);
		read_frames(fd, frames[move]);
		for (size_t i = 0; move > 1 && i < PAGES; i++)
			returns += frames[move][i] == frames[move - 1][i] ||
				   frames[move][i] == frames[move - 2][i];
	}
	// A file in tmpfs cannot be moved, which is warned of.
	return !frames[0][0] || diagnostics.warnings.count ? -1 : returns;
}

static void a_file_does_not_keep_coming_back_to_its_pages(UNUSED void **state)
{
	ptrdiff_t returns = count_returns();

	if (returns < 0)
		skip();
	assert_in_range(returns, 0, MOVES * PAGES / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_file_does_not_keep_coming_back_to_its_pages),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

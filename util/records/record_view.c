#include "util/records/record_view.h"

#include <sys/mman.h>

void record_view_move(struct record_view *view, int fd, uint64_t offset, uint64_t end)
{
	record_view_fini(view);

	void *bytes = mmap(NULL, end - offset, PROT_READ, MAP_PRIVATE, fd, (off_t)offset);

	if (bytes != MAP_FAILED)
		*view = (struct record_view){ bytes, offset, end };
}

void record_view_fini(struct record_view *view)
{
	if (view->bytes)
		munmap((void *)view->bytes, view->end - view->offset);
	*view = (struct record_view){ 0 };
}

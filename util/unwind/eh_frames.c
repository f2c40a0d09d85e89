#include "util/unwind/eh_frames.h"

#include "util/symbols/image.h"
#include "util/unwind/cfi_check.h"

enum {
	HANDLES = 16,
	STRIPE_SIZE = 16 * 1024,  // of the addresses that go to one handle
};

struct handle {
	pthread_mutex_t lock;
	bool was_tried;
	Dwarf_CFI *cfi;
};

struct eh_frames {
	struct image *image;
	bool was_checked, is_sound;  // under the image's lock
	size_t handle_count;
	struct handle handles[HANDLES];
};

struct eh_frames *eh_frames_new(struct image *image)
{
	struct eh_frames *frames = xcalloc(1, sizeof(*frames));
	const struct elf_file *file = image->files.runtime;

	frames->image = image;
	// Without the table for searches, each handle would decode every entry.
	frames->handle_count = file && elf_file_section(file, ".eh_frame_hdr") ? HANDLES : 1;
	for (size_t i = 0; i < HANDLES; i++)
		frames->handles[i].lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
	return frames;
}

void eh_frames_free(struct eh_frames *frames)
{
	for (size_t i = 0; i < HANDLES; i++)
		if (frames->handles[i].cfi)
			dwarf_cfi_end(frames->handles[i].cfi);
	free(frames);
}

static void open_handle(struct eh_frames *frames, struct handle *handle)
{
	const struct elf_file *file = frames->image->files.runtime;

	pthread_mutex_lock(&frames->image->lock);
	if (frames->is_sound)
		handle->cfi = dwarf_getcfi_elf(file->elf);
	else if (file && !frames->was_checked)
		handle->cfi = cfi_check_open_eh_frame(file);
	frames->is_sound |= handle->cfi != NULL;
	frames->was_checked = handle->was_tried = true;
	pthread_mutex_unlock(&frames->image->lock);
}

bool eh_frames_rule(struct eh_frames *frames, const struct arch *arch, uint64_t address,
		    struct rule *rule, struct cfi_row *row)
{
	struct handle *handle = &frames->handles[address / STRIPE_SIZE % frames->handle_count];

	pthread_mutex_lock(&handle->lock);
	if (!handle->was_tried)
		open_handle(frames, handle);

	bool is_found = cfi_rule(handle->cfi, arch, address, rule, row);

	pthread_mutex_unlock(&handle->lock);
	return is_found;
}

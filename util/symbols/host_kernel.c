#include "util/symbols/host_kernel.h"

#include <sys/utsname.h>

#include "util/base/file.h"
#include "util/symbols/elf_file.h"

struct build_id host_kernel_build_id(void)
{
	AUTO_CLOSE int fd = file_open_regular("/sys/kernel/notes");
	AUTO(text_fini) struct text notes = { 0 };

	if (fd < 0 || !file_read_rest(fd, &notes))
		return (struct build_id){ 0 };
	return elf_notes_build_id(notes.items, notes.count, false);
}

bool host_kernel_has_release(const struct features *features)
{
	struct utsname host;

	return !uname(&host) && !strcmp(features->os_release, host.release) &&
	       !strcmp(features->arch, host.machine);
}

bool host_kernel_matches(const struct features *features, const struct build_id *recorded)
{
	if (!recorded->size)
		return host_kernel_has_release(features);

	struct build_id running = host_kernel_build_id();

	return build_id_equal(&running, recorded);
}

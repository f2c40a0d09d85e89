#include "util/locate/host_kernel.h"

#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "util/elf/elf_file.h"
#include "util/locate/origin.h"
#include "util/system/file.h"

static struct build_id read_build_id(const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	AUTO(text_fini) struct text notes = { 0 };

	if (fd < 0 || !file_read_rest(fd, &notes))
		return (struct build_id){ 0 };
	return elf_notes_build_id(notes.items, notes.count, false);
}

struct build_id host_kernel_build_id(void)
{
	return read_build_id("/sys/kernel/notes");
}

struct build_id host_module_build_id(const char *name)
{
	name += *name == '[';

	AUTO_FREE char *path = xasprintf("/sys/module/%.*s/notes/.note.gnu.build-id",
					 (int)strcspn(name, "]/"), name);

	return read_build_id(path);
}

struct text host_vdso(void)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel hands over a number
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct text bytes = { 0 };

	// The whole file is mapped, and its section headers come last.
	if (header)
		text_add_bytes(&bytes, header,
			       header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
	return bytes;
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
		return host_kernel_has_release(features) && origin_host(features) != HOST_OTHER;

	struct build_id running = host_kernel_build_id();

	return build_id_equal(&running, recorded);
}

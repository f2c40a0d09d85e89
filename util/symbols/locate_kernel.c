#include "util/symbols/locate_kernel.h"

#include "util/symbols/search.h"

void locate_vmlinux(const struct symbol_options *options, const char *release,
		    const struct build_id *build_id, struct dso_files *files)
{
	struct search search = { options, files, "", *build_id, NULL };

	if (options->vmlinux) {
		search_path(&search, "%s", options->vmlinux);
		return;
	}
	// Only a build-id can vouch for a file that does not have the release in its path.
	if (build_id->size)
		search_path(&search, "./vmlinux");
	if (options->symfs)
		search.root = options->symfs;
	if (build_id->size)
		search_path(&search, "/boot/vmlinux");
	if (*release) {
		search_path(&search, "/boot/vmlinux-%s", release);
		search_path(&search, DEBUG_ROOT "/boot/vmlinux-%s", release);
		search_path(&search, "/lib/modules/%s/build/vmlinux", release);
		search_path(&search, DEBUG_ROOT "/lib/modules/%s/vmlinux", release);
		search_path(&search, DEBUG_ROOT "/boot/vmlinux-%s.debug", release);
	}
	search_by_build_id(&search);
}

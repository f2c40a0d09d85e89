#include "ui/export/exporters.h"

#include "ui/export/tracks.h"
#include "ui/fdo/compiler_profiles.h"
#include "ui/flamegraph/flamegraph.h"
#include "ui/html/html.h"
#include "ui/latency/latency_output.h"

static const struct exporter exporters[] = {
	{ "folded", ".folded .collapsed", folded_request, folded_write, .is_binary = false },
	{ "pprof", ".pb.gz .pprof .pb .pprof.gz .pgo", pprof_export_request, pprof_export_write,
	  .is_binary = true },
	{ "speedscope", ".speedscope .speedscope.json", tracks_request, speedscope_write,
	  .is_binary = false },
	{ "firefox", ".firefox.json .json.gz", tracks_request, firefox_write, .is_binary = false },
	{ "callgrind", ".callgrind callgrind.out", callgrind_request, callgrind_write,
	  .is_binary = false },
	{ "chrome", ".trace.json .chrome.json", .write_calls = chrome_write },
	{ "svg", ".svg", flamegraph_export_request, flamegraph_export, .shows_baseline = true },
	{ "html", ".html .htm", html_request, .write_with_code = html_write,
	  .shows_baseline = true },
	{ "llvm", ".llvm.prof", .write_feedback = llvm_profile_write },
	{ "gcc", ".gcov fbdata.afdo", .write_feedback = gcc_profile_write, .is_binary = true },
	{ "bolt", ".fdata", .write_feedback = bolt_profile_write },
};

/** The length of the longest of the exporter's endings that @path has. */
static size_t matching_ending(const struct exporter *exporter, const char *path)
{
	AUTO_FREE char *endings = xstrdup(exporter->endings);
	size_t longest = 0;

	for (char *rest = endings, *ending; (ending = strsep(&rest, " "));)
		if (ends_with(path, ending))
			longest = max_u64(longest, strlen(ending));
	return longest;
}

const char *exporter_name(size_t index)
{
	return index < ARRAY_LEN(exporters) ? exporters[index].name : NULL;
}

struct error *exporter_choose(const char *name, const char *path, const struct exporter **chosen)
{
	AUTO(text_fini) struct text known = { 0 };
	size_t best = 0;

	for (const struct exporter *exporter = exporters;
	     exporter < exporters + ARRAY_LEN(exporters); exporter++) {
		size_t fit = name ? !strcmp(name, exporter->name)
				  : matching_ending(exporter, path ?: "");

		if (fit > best) {
			best = fit;
			*chosen = exporter;
		}
		text_printf(&known, " %s", exporter->name);
	}
	if (best)
		return NULL;
	return error_new("the format does not follow from %s; give --format, one of:%s",
			 path ?: "standard output", text_string(&known));
}

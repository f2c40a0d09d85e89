#include "cmd/cli/settings.h"

#include "util/report/graph_options.h"
#include "util/system/perfconfig.h"

// What goes to a file or a program is the same for everybody.
#define FOR_PEOPLE "format output "

enum use {
	AS_VALUE,
	IF_TRUE,   // the switch is given; false is the default
	IF_FALSE,  // its negation is given
	TRUE_NEGATES,
	FALSE_GIVES,
};

static const struct setting {
	const char *key;       // one that ends in a dot is followed by the command's name
	const char *commands;  // NULL for all that have the option
	const char *option;
	enum use use;
	const char *unless;  // other options that overrule it
} settings[] = {
	{ "report.children", "report", "children", IF_FALSE, FOR_PEOPLE "fields" },
	{ "report.group", "report", "group", IF_FALSE, FOR_PEOPLE "group-sort-idx" },
	{ "report.percent-limit", "report", "percent-limit", AS_VALUE, FOR_PEOPLE },
	{ "report.skip-empty", "report", "skip-empty", IF_FALSE, FOR_PEOPLE },
	{ "report.sort_order", "report", "sort", AS_VALUE,
	  FOR_PEOPLE "fields mem-mode branch-stack branch-history total-cycles" },
	{ "hist.percentage", "report diff", "percentage", AS_VALUE, FOR_PEOPLE },
	{ "diff.compute", "diff", "compute", AS_VALUE, FOR_PEOPLE },
	{ "diff.order", "diff", "order", AS_VALUE, FOR_PEOPLE },
	{ "annotate.demangle", "annotate", "demangle", IF_FALSE, FOR_PEOPLE },
	{ "annotate.disassembler_style", "annotate report", "disassembler-style", AS_VALUE,
	  FOR_PEOPLE },
	{ "annotate.hide_src_code", "annotate report", "source", TRUE_NEGATES,
	  FOR_PEOPLE "source-only" },
	{ "annotate.show_nr_samples", "annotate", "show-nr-samples", IF_TRUE,
	  FOR_PEOPLE "show-total-period percent-type" },
	{ "annotate.show_total_period", "annotate", "show-total-period", IF_TRUE,
	  FOR_PEOPLE "show-nr-samples percent-type" },
	{ "buildid.dir", NULL, "buildid-dir", AS_VALUE, "archive" },
	{ "tui.", NULL, "stdio", FALSE_GIVES, "tui" },
	{ "pager.", NULL, "pager", IF_FALSE, "" },
};

struct applying {
	const struct cli *cli;
	struct invocation *invocation;
	const struct interner *given;
	struct perfconfig config;
};

static bool has_any(const struct interner *names, const char *list)
{
	AUTO_FREE char *copy = xstrdup(list);

	for (char *rest = copy, *name; (name = strsep(&rest, " "));)
		if (interner_has_string(names, name))
			return true;
	return false;
}

static struct error *store(const struct applying *applying, const struct setting *setting,
			   const char *word)
{
	bool truth = false;

	if (setting->use != AS_VALUE && !perfconfig_truth(word, &truth))
		return error_new("'%s' is not true or false", word);
	if (setting->use != AS_VALUE &&
	    truth != (setting->use == IF_TRUE || setting->use == TRUE_NEGATES))
		return NULL;
	cli_each_option(option, applying->cli)
		if (!strcmp(option->name, setting->option))
			return cli_store(
				&(struct cli_spelling){
					option, (char *)group_->values + option->offset,
					setting->use == IF_FALSE || setting->use == TRUE_NEGATES },
				setting->use == AS_VALUE ? word : NULL,
				&applying->invocation->arena);
	return NULL;
}

static void warn_of(const struct applying *applying, const struct perfconfig_entry *entry,
		    struct error *error)
{
	if (error)
		perfconfig_warn(entry, error->message, &applying->invocation->diagnostics);
	error_free(error);
}

static void apply(const struct applying *applying, const struct setting *setting)
{
	struct invocation *invocation = applying->invocation;
	const char *command = invocation->command->name;
	AUTO_FREE char *key =
		xasprintf("%s%s", setting->key, ends_with(setting->key, ".") ? command : "");
	const struct perfconfig_entry *entry = perfconfig_find(&applying->config, key);
	AUTO(interner_fini) struct interner own = { 0 };

	interner_add_string(&own, command);
	if (!entry || !has_any(&own, setting->commands ?: command) ||
	    has_any(applying->given, setting->option) || has_any(applying->given, setting->unless))
		return;
	// These can also be given outside the command's own options.
	if (!strcmp(key, "buildid.dir") &&
	    (invocation->query.buildid_dir || getenv("PERF_BUILDID_DIR")))
		return;
	if (starts_with(key, "pager.") && invocation->given.pager)
		return;

	struct error *error =
		store(applying, setting, arena_strdup(&invocation->arena, entry->value));

	if (!error && setting->use == AS_VALUE && setting->commands)
		invocation->settings_used =
			arena_printf(&invocation->arena, "%s; %s sets %s",
				     invocation->settings_used ?: "", entry->path, key);
	warn_of(applying, entry, error);
}

/** These are the words of -g, which are laid over them one by one. */
static void gather_graph_words(const struct applying *applying)
{
	static const char *const keys[] = { "print-type", "order", "sort-key", "threshold",
					    "print-limit" };
	AUTO(text_fini) struct text words = { 0 };
	bool has_threshold = false;

	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		AUTO_FREE char *key = xasprintf("call-graph.%s", keys[i]);
		const struct perfconfig_entry *entry = perfconfig_find(&applying->config, key);
		size_t start = words.count;

		if (!entry)
			continue;
		// A limit is the second number.
		text_printf(&words, "%s%s,",
			    ends_with(key, "limit") && !has_threshold ? "0.5," : "", entry->value);

		struct error *error =
			graph_options_parse(&(struct graph_options){ 0 }, text_string(&words));

		words.count = error ? start : words.count;
		has_threshold = !error && ends_with(key, "threshold");
		warn_of(applying, entry, error);
	}
	applying->invocation->given.graph_settings =
		arena_strdup(&applying->invocation->arena, text_string(&words));
}

void settings_apply(const struct cli *cli, struct invocation *invocation,
		    const struct interner *given)
{
	struct applying applying = { cli, invocation, .given = given };

	perfconfig_read(&applying.config, &invocation->diagnostics);
	for (size_t i = 0; applying.config.entries.count && i < ARRAY_LEN(settings); i++)
		apply(&applying, &settings[i]);
	if (!strcmp(invocation->command->name, "report") && !has_any(given, FOR_PEOPLE))
		gather_graph_words(&applying);
	perfconfig_fini(&applying.config);
}

#include "cmd/common/perf_habits.h"

#define STORE_KEYS "mem,symbol,dso,symbol_daddr,dso_daddr,tlb,locked"

struct error *perf_habits_refuse(const char *word)
{
	static const char *const cures[][2] = {
		{ "record", "use 'perf record' with the same options, and then 'perfsift report'" },
		{ "top",
		  "use 'perf top', or 'perf record -g -p PID -- sleep 10' and then 'perfsift report'" },
		{ "trace", "use 'perf trace', or 'perf trace record' and then 'perfsift latency'" },
		{ "probe", "use 'perf probe'" },
		{ "list", "use 'perf list'; 'perfsift evlist' lists the events of a recording" },
		{ "config", "use 'perf config', whose settings perfsift follows" },
		{ "inject", "use 'perf inject', though jitdumps are read without it" },
	};

	for (size_t i = 0; i < ARRAY_LEN(cures); i++)
		if (!strcmp(word, cures[i][0]))
			return error_new(
				"'%s' is not a command, as perfsift only reads recordings; %s",
				word, cures[i][1]);
	return NULL;
}

/** The value of the option at *@at, which is then its last word; NULL if that is another one. */
static const char *take_value(char ***at, const char *letter, const char *name)
{
	const char *word = **at;

	if (starts_with(word, name) && word[strlen(name)] == '=')
		return word + strlen(name) + 1;
	if (!strcmp(word, name) || (letter && !strcmp(word, letter)))
		return (*at)[1] ? *++*at : "";
	return letter && starts_with(word, letter) ? word + strlen(letter) : NULL;
}

/** perf mem's own options may stand on either side of `report`, and the rest are report's. */
static struct error *translate_mem(struct invocation *invocation)
{
	enum {
		OWN_WORDS = 4
	};
	char **words =
		arena_alloc(&invocation->arena, (invocation->argc + OWN_WORDS) * sizeof(*words));
	const char *keys = "+", *value;
	bool is_report = false, shows_physical = false, shows_pages = false;
	int count = 0;

	words[count++] = (char *)"report";
	words[count++] = (char *)"--mem-mode";
	words[count++] = (char *)"--show-nr-samples";
	words[count++] =
		(char *)"--mem-mode";  // keeps a place for the keys, ahead of any that are given
	for (char **at = invocation->argv + 1; *at; at++) {
		if (!is_report && !strcmp(*at, "record"))
			return error_new(
				"perfsift only reads recordings; use 'perf mem record', and then 'perfsift mem report'");
		if (!is_report && !strcmp(*at, "report"))
			is_report = true;
		else if (!strcmp(*at, "-p") || !strcmp(*at, "--phys-data"))
			shows_physical = true;
		else if (!strcmp(*at, "--data-page-size"))
			shows_pages = true;
		else if ((value = take_value(&at, "-x", "--field-separator")))
			words[count++] =
				arena_printf(&invocation->arena, "--field-separator=%s", value);
		else if (!(value = take_value(&at, "-t", "--type")))
			words[count++] = *at;
		else if (starts_with(value, "load") || starts_with(value, "store"))
			keys = strstr(value, "load") ? "+" : STORE_KEYS ",";
		else
			return error_new("--type: '%s' is not load or store", value);
		is_report |= *at && (!strcmp(*at, "-h") || !strcmp(*at, "--help"));
	}
	if (!is_report)
		return error_new("'mem' needs 'report' after it");
	if (*keys != '+' || shows_physical || shows_pages)
		words[OWN_WORDS - 1] = arena_printf(&invocation->arena, "--sort=%s%s%s", keys,
						    shows_physical ? "phys_daddr," : "",
						    shows_pages ? "data_page_size" : "");
	invocation->argv = words;
	invocation->argc = count;
	return NULL;
}

struct error *perf_habits_translate(struct invocation *invocation)
{
	char **at = invocation->argv;

	for (const char *value; *at; at++) {
		if (!strcmp(*at, "--no-pager"))
			invocation->given.pager = CLI_OFF;
		else if (!strcmp(*at, "-p") || !strcmp(*at, "--paginate"))
			invocation->given.pager = CLI_ON;
		else if ((value = take_value(&at, NULL, "--buildid-dir")))
			invocation->query.buildid_dir = value;
		else
			break;
	}
	invocation->argc -= (int)(at - invocation->argv);
	invocation->argv = at;
	return *at && !strcmp(*at, "mem") ? translate_mem(invocation) : NULL;
}

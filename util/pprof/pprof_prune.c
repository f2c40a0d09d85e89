/**
 * A profile can name frames, such as an allocator's own, that readers are to drop along with all
 * that they call. Their cost then falls to the caller.
 */
#include <regex.h>

#include "util/pprof/pprof_file.h"

enum {
	MAX_PATTERN_SIZE = 8192
};

enum fate {
	KEPT,
	CALLEES_DROPPED,  // for a call that is inlined in it
	DROPPED,
};

/** Counted repeats and back references could take any time and memory. */
static bool is_tame(const char *pattern)
{
	for (const char *at = pattern; *at; at++) {
		if (*at == '{' || (*at == '\\' && strchr("123456789", at[1])))
			return false;
		at += *at == '\\';
	}
	return strlen(pattern) <= MAX_PATTERN_SIZE;
}

static struct error *compile(const struct pprof_file *file, uint64_t string, regex_t *compiled)
{
	if (string >= file->strings.count)
		return error_new("its frames to drop are past the end of the string table");

	const char *pattern = file->strings.items[string];
	AUTO(text_fini) struct text posix = { 0 };

	for (const char *at = pattern; *at; at++) {
		if (starts_with(at, "\\d")) {
			text_add(&posix, "[0-9]");
			at++;
			continue;
		}
		text_add_char(&posix, *at);
		if (*at == '\\' && at[1])
			text_add_char(&posix, *++at);
		else if (starts_with(at, "(?:"))
			at += 2;
	}

	AUTO_FREE char *whole = xasprintf("^(%s)$", text_string(&posix));

	if (is_tame(pattern) && !regcomp(compiled, whole, REG_EXTENDED | REG_NOSUB))
		return NULL;
	return error_new(
		"its pattern of frames to drop or keep, '%.100s', is not supported; apply it with 'pprof -proto'",
		pattern);
}

/** A pattern may leave out a function's parameters. */
static bool matches(const regex_t *pattern, const char *name)
{
	const char *open = strchrnul(name, '(');

	while (starts_with(open, "(anonymous namespace)") || starts_with(open, "()("))
		open = strchrnul(open + 1, '(');

	AUTO_FREE char *stem = xstrndup(name, open - name);

	return *name &&
	       (!regexec(pattern, name, 0, NULL, 0) || !regexec(pattern, stem, 0, NULL, 0));
}

static enum fate prune_location(const struct pprof_file *file, const bool *is_dropped,
				Pprof__Location *location)
{
	for (size_t i = location->n_lines; i--;) {
		uint64_t function = location->lines[i]->function;

		if (!function || !is_dropped[u64_map_get(&file->functions, function, 0)])
			continue;
		if (i + 1 == location->n_lines)
			return DROPPED;
		location->lines += i + 1;
		location->n_lines -= i + 1;
		return CALLEES_DROPPED;
	}
	return KEPT;
}

struct error *pprof_prune_prepare(struct pprof_file *file)
{
	const Pprof__Profile *head = file->head;
	regex_t drop, keep;

	if (!head->drop_frames)
		return NULL;

	struct error *error = compile(file, head->drop_frames, &drop);

	if (error)
		return error;
	error = compile(file, head->keep_frames, &keep);
	if (!error) {
		AUTO_FREE bool *is_dropped = xcalloc(head->n_functions, sizeof(*is_dropped));

		for (size_t i = 0; i < head->n_functions; i++) {
			const char *name = file->strings.items[head->functions[i]->name];

			is_dropped[i] = matches(&drop, name) && !matches(&keep, name);
		}
		file->fates = arena_alloc(&file->arena, head->n_locations + 1);
		for (size_t i = 0; i < head->n_locations; i++)
			file->fates[i] = prune_location(file, is_dropped, head->locations[i]);
		regfree(&keep);
	}
	regfree(&drop);
	return error;
}

void pprof_prune(const struct pprof_file *file, Pprof__Sample *sample)
{
	bool has_own_frame = false;  // before that, dropping would leave no stack at all

	for (size_t i = sample->n_locations; file->fates && i--;) {
		enum fate fate = file->fates[sample->locations[i]];

		has_own_frame |= fate != DROPPED;
		if (fate != KEPT && has_own_frame) {
			sample->locations += i + (fate == DROPPED);
			sample->n_locations -= i + (fate == DROPPED);
			return;
		}
	}
}

#include "util/symbols/kallsyms.h"

#include <pthread.h>

#include "util/base/radix_sort.h"
#include "util/base/table.h"
#include "util/system/file.h"

enum {
	PAGE_BYTES = 4096,
	SHORT_LINE_SIZE = 32,
};

struct module {
	const char *name;
	struct raw_symbols symbols;  // until the table is made of them
	struct symtab *symtab;
	uint64_t first_code;
};

static uint64_t module_hash(const struct module *module)
{
	return hash_string(module->name);
}

static bool module_equal(const struct module *a, const struct module *b)
{
	return !strcmp(a->name, b->name);
}

DEFINE_TABLE(module_table, struct module, module_hash, module_equal);

/** Every module asks for the same name, and a scan for one that is missing is long. */
struct last_search {
	pthread_mutex_t lock;
	char *name;
	uint64_t address;
};

struct kallsyms {
	struct text text;  // with a NUL after each name, and after each line
	struct module_table modules;
	struct last_search *last_search;
	struct kallsyms_ends ends;
};

/** "ADDRESS TYPE NAME", and perhaps a tab and "[MODULE]". */
struct line {
	uint64_t address;
	char type;
	char *name;
};

// strtoull() would take longer than all the rest of the parsing.
static bool parse_line(char *at, struct line *line)
{
	static const uint8_t digit_plus_one[256] = {
		['0'] = 1,  2,	3,  4,	5,  6,	7, 8, 9, 10,  //
		['a'] = 11, 12, 13, 14, 15, 16,		      //
		['A'] = 11, 12, 13, 14, 15, 16,
	};
	const char *start = at;
	uint64_t address = 0;

	for (; digit_plus_one[(uint8_t)*at]; at++)
		address = address << 4 | (digit_plus_one[(uint8_t)*at] - 1U);
	if (at == start || at[0] != ' ' || !at[1] || at[2] != ' ')
		return false;
	*line = (struct line){ address, at[1], at + 3 };
	return true;
}

static bool is_wanted(const struct line *line)
{
	char type = (char)(line->type | 0x20);	// in lower case

	return (type == 't' || type == 'w' || type == 'd' || type == 'b') && line->name[0] &&
	       line->name[0] != '$' && !starts_with(line->name, ".L") &&
	       !starts_with(line->name, "L0");
}

/** The symbol of @line, which lasts until the next. */
static struct raw_symbol convert(const struct line *line)
{
	char type = (char)(line->type | 0x20);

	return (struct raw_symbol){ .start = line->address,
				    .end = UINT64_MAX,
				    .name = line->name,
				    .is_unsized = true,
				    .is_object = type == 'd' || type == 'b' };
}

static struct module *enter_module(struct kallsyms *kallsyms, const char *name)
{
	struct module *module =
		module_table_upsert(&kallsyms->modules, &(struct module){ .name = name });

	// Most symbols are the kernel's own. Room that is not used costs nothing, and growing does.
	if (!*name)
		vector_reserve(&module->symbols, kallsyms->text.count / SHORT_LINE_SIZE);
	return module;
}

static void note_end(struct kallsyms_ends *ends, const struct line *line)
{
	if (!strcmp(line->name, "_etext"))
		ends->text = line->address;
	else if (!strcmp(line->name, "_edata"))
		ends->data = line->address;
}

static struct error *read_lines(struct kallsyms *kallsyms)
{
	char *at = kallsyms->text.items, *text_end = at + kallsyms->text.count;
	struct module *module = NULL;
	bool has_addresses = false;

	at += file_mark_size(at);
	for (char *end; at < text_end; at = end + 1) {
		struct line line;

		end = rawmemchr(at, '\n');
		*end = '\0';
		for (char *last = end; last != at && (last[-1] == '\r' || last[-1] == ' ');)
			*--last = '\0';
		if (!parse_line(at, &line))
			continue;
		if (line.name[0] == '_' && line.name[1] == 'e')
			note_end(&kallsyms->ends, &line);
		if (!is_wanted(&line))
			continue;

		char *owner = strchrnul(line.name, '\t');

		if (*owner)
			*owner++ = '\0';
		if (!module || ((*owner || *module->name) && strcmp(module->name, owner) != 0))
			module = enter_module(kallsyms, owner);
		vector_push(&module->symbols, convert(&line));
		if (!vector_last(&module->symbols).is_object &&
		    (!module->first_code || line.address < module->first_code))
			module->first_code = line.address;
		has_addresses |= line.address != 0;
	}
	if (!module)
		return error_new("no kernel symbols in it");
	if (!has_addresses)
		return error_new(
			"its addresses are hidden; read it as root, with kernel.kptr_restrict below 2");
	return NULL;
}

/** Nothing says where the last symbol ends. perf gives it the rest of its page and one more. */
static void limit_last_symbol(struct raw_symbols *symbols)
{
	vector_radix_sort(symbols);

	uint64_t last = vector_last(symbols).start;
	uint64_t limit = ((last - 1) | (PAGE_BYTES - 1)) + 1 + PAGE_BYTES;

	for (size_t i = symbols->count; limit > last && i-- > 0 && symbols->items[i].start == last;)
		symbols->items[i].end = limit;
}

struct error *kallsyms_parse(struct text *text, struct kallsyms **result)
{
	struct kallsyms *kallsyms = xcalloc(1, sizeof(*kallsyms));

	text_add_char(text, '\n');
	kallsyms->text = *text;
	kallsyms->last_search = xcalloc(1, sizeof(*kallsyms->last_search));
	pthread_mutex_init(&kallsyms->last_search->lock, NULL);
	*text = (struct text){ 0 };

	struct error *error = read_lines(kallsyms);

	if (error) {
		kallsyms_free(kallsyms);
		return error;
	}
	vector_each(module, &kallsyms->modules) {
		limit_last_symbol(&module->symbols);
		if (!*module->name)
			kallsyms->ends.last = vector_last(&module->symbols).start;
		module->symtab = symtab_new(&module->symbols, false, "");
	}
	*result = kallsyms;
	return NULL;
}

void kallsyms_free(struct kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	vector_each(module, &kallsyms->modules) {
		vector_fini(&module->symbols);
		symtab_free(module->symtab);
	}
	module_table_fini(&kallsyms->modules);
	text_fini(&kallsyms->text);
	pthread_mutex_destroy(&kallsyms->last_search->lock);
	free(kallsyms->last_search->name);
	free(kallsyms->last_search);
	free(kallsyms);
}

static const struct module *find_module(const struct kallsyms *kallsyms, const char *name)
{
	return module_table_find(&kallsyms->modules, &(struct module){ .name = name });
}

struct symtab *kallsyms_symtab(const struct kallsyms *kallsyms, const char *module)
{
	const struct module *found = find_module(kallsyms, module);

	return found ? found->symtab : NULL;
}

uint64_t kallsyms_first_code(const struct kallsyms *kallsyms, const char *module)
{
	const struct module *found = find_module(kallsyms, module);

	return found ? found->first_code : 0;
}

struct kallsyms_ends kallsyms_ends(const struct kallsyms *kallsyms)
{
	return kallsyms->ends;
}

static uint64_t scan_for(const struct kallsyms *kallsyms, const char *name)
{
	char *at = kallsyms->text.items, *end = at + kallsyms->text.count;
	struct line line;

	// The text is searched, as the tables have dropped aliases and the less usual types.
	for (at += file_mark_size(at); at < end; at += strlen(at) + 1)
		if (parse_line(at, &line) && !strcmp(line.name, name))
			return line.address;
	return 0;
}

uint64_t kallsyms_address_of(const struct kallsyms *kallsyms, const char *name)
{
	struct last_search *last = kallsyms->last_search;

	pthread_mutex_lock(&last->lock);
	if (!last->name || strcmp(last->name, name) != 0) {
		free(last->name);
		last->name = xstrdup(name);
		last->address = scan_for(kallsyms, name);
	}

	uint64_t address = last->address;

	pthread_mutex_unlock(&last->lock);
	return address;
}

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
	uint64_t first_code, slide;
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

// What perf finds the kernel's place by.
static const char *const anchor_names[] = { "_text", "_stext" };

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
	uint64_t anchors[ARRAY_LEN(anchor_names)];
	char *path;  // in place of the text, if they came from the disk cache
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
				    .merit = type == 'w'	  ? 0
					     : type == line->type ? MERIT_NOT_WEAK
								  : MERIT_NOT_WEAK | MERIT_GLOBAL,
				    .is_unsized = true,
				    .is_object = type == 'd' || type == 'b' };
}

static const struct module *find_module(const struct kallsyms *kallsyms, const char *name)
{
	return module_table_find(&kallsyms->modules, &(struct module){ .name = name });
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

static void note_mark(struct kallsyms *kallsyms, const struct line *line)
{
	struct kallsyms_ends *ends = &kallsyms->ends;

	for (size_t i = 0; i < ARRAY_LEN(anchor_names); i++)
		if (!kallsyms->anchors[i] && !strcmp(line->name, anchor_names[i]))
			kallsyms->anchors[i] = line->address;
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
		if (line.name[0] == '_' && line.name[1] != '_')
			note_mark(kallsyms, &line);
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

/** The table begins at UPPER_HALF wherever the module lies, so that it can be kept on disk. */
static void make_table(struct module *module)
{
	vector_each(symbol, &module->symbols) {
		if (symbol->start >= UPPER_HALF) {
			module->slide = symbol->start - UPPER_HALF;
			break;
		}
	}
	vector_each(symbol, &module->symbols) {
		symbol->start = slide_remove(symbol->start, module->slide);
		symbol->end = slide_remove(symbol->end, module->slide);
	}
	module->symtab = symtab_new(&module->symbols, false, "");
	symtab_set_slide(module->symtab, module->slide);
}

static struct kallsyms *kallsyms_new(void)
{
	struct kallsyms *kallsyms = xcalloc(1, sizeof(*kallsyms));

	kallsyms->last_search = xcalloc(1, sizeof(*kallsyms->last_search));
	pthread_mutex_init(&kallsyms->last_search->lock, NULL);
	return kallsyms;
}

struct error *kallsyms_parse(struct text *text, struct kallsyms **result)
{
	struct kallsyms *kallsyms = kallsyms_new();

	text_add_char(text, '\n');
	kallsyms->text = *text;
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
		make_table(module);
	}
	*result = kallsyms;
	return NULL;
}

static void pack_module(const struct module *module, uint64_t base, struct text *bytes)
{
	uint64_t fields[] = { module->slide ? module->slide - base : 0,
			      slide_remove(module->first_code, module->slide),
			      strlen(module->name) / 8 * 8 + 8 };

	text_add_bytes(bytes, fields, sizeof(fields));

	size_t name_end = bytes->count + fields[2];

	text_add(bytes, module->name);
	vector_resize(bytes, name_end);
	symtab_pack(module->symtab, (struct cursor){ 0 }, bytes);
}

struct text kallsyms_pack(const struct kallsyms *kallsyms, const struct u64_map *bases)
{
	const struct module *kernel = find_module(kallsyms, "");
	uint64_t marks[] = { kallsyms->ends.text, kallsyms->ends.data, kallsyms->ends.last,
			     kallsyms->anchors[0], kallsyms->anchors[1] };
	struct text bytes = { 0 };

	if (!kernel)
		return bytes;
	for (size_t i = 0; i < ARRAY_LEN(marks); i++)
		marks[i] = marks[i] ? marks[i] - kernel->slide : 0;
	vector_reserve(&bytes, 2 * kallsyms->text.count);
	text_add_bytes(&bytes, marks, sizeof(marks));
	vector_each(module, &kallsyms->modules) {
		uint64_t base = u64_map_get(bases, hash_string(module->name), 0);

		if (base)
			pack_module(module, base, &bytes);
	}
	return bytes;
}

static bool take_module(struct kallsyms *kallsyms, struct cursor *bytes,
			const struct u64_map *bases)
{
	uint64_t slide = cursor_u64(bytes), first_code = cursor_u64(bytes);
	struct cursor name = cursor_slice(bytes, cursor_u64(bytes) / 8 * 8);
	struct module module = { .name = cursor_string(&name) };
	uint64_t base = name.overrun ? 0 : u64_map_get(bases, hash_string(module.name), 0);

	if (!base || find_module(kallsyms, module.name))
		return false;
	module.symtab = symtab_over(bytes, (struct cursor){ 0 }, false);
	if (!module.symtab)
		return false;
	module.slide = slide ? slide + base : 0;
	module.first_code = slide_add(first_code, module.slide);
	symtab_set_slide(module.symtab, module.slide);
	module_table_intern(&kallsyms->modules, &module);
	return true;
}

struct kallsyms *kallsyms_over(struct cursor bytes, const struct u64_map *bases, const char *path)
{
	struct kallsyms *kallsyms = kallsyms_new();
	uint64_t *marks[] = { &kallsyms->ends.text, &kallsyms->ends.data, &kallsyms->ends.last,
			      &kallsyms->anchors[0], &kallsyms->anchors[1] };
	bool is_sound = true;

	for (size_t i = 0; i < ARRAY_LEN(marks); i++)
		*marks[i] = cursor_u64(&bytes);
	while (is_sound && cursor_left(&bytes))
		is_sound = take_module(kallsyms, &bytes, bases);

	const struct module *kernel = find_module(kallsyms, "");

	if (!is_sound || !kernel) {
		kallsyms_free(kallsyms);
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_LEN(marks); i++)
		*marks[i] += *marks[i] ? kernel->slide : 0;
	kallsyms->path = xstrdup(path);
	return kallsyms;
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
	free(kallsyms->path);
	free(kallsyms);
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

static uint64_t scan_file_for(const char *path, const char *name)
{
	AUTO_CLOSE int fd = file_open_regular(path);
	AUTO(text_fini) struct text text = { 0 };
	struct kallsyms *kallsyms = NULL;

	if (fd >= 0 && file_read_rest(fd, &text))
		error_free(kallsyms_parse(&text, &kallsyms));

	uint64_t address = kallsyms ? scan_for(kallsyms, name) : 0;

	kallsyms_free(kallsyms);
	return address;
}

uint64_t kallsyms_address_of(const struct kallsyms *kallsyms, const char *name)
{
	struct last_search *last = kallsyms->last_search;

	for (size_t i = 0; i < ARRAY_LEN(anchor_names); i++)
		if (!strcmp(name, anchor_names[i]))
			return kallsyms->anchors[i];
	pthread_mutex_lock(&last->lock);
	if (!last->name || strcmp(last->name, name) != 0) {
		free(last->name);
		last->name = xstrdup(name);
		last->address = kallsyms->path ? scan_file_for(kallsyms->path, name)
					       : scan_for(kallsyms, name);
	}

	uint64_t address = last->address;

	pthread_mutex_unlock(&last->lock);
	return address;
}

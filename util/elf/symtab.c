#include "util/elf/symtab.h"

#include <elf.h>
#include <pthread.h>

#include "util/base/arena.h"
#include "util/base/radix_sort.h"
#include "util/base/text.h"
#include "util/elf/demangle.h"
#include "util/elf/labels.h"
#include "util/elf/packed_symbols.h"
#include "util/elf/symbol_aliases.h"

/** The alias that was chosen. */
struct names {
	const char *shown, *linkage, *unit;
	uint8_t merit;
};

struct symtab {
	struct raw_symbols symbols;    // by start; the first of equal starts stands for them all
	struct packed_symbols packed;  // in their place, with the map, if borrowed
	size_t count;
	uint64_t slide;
	struct range_map map;		       // to positions in symbols
	_Atomic(const struct names *) *names;  // by position; NULL until hit
	bool demangles;
	const char *suffix;
	bool is_program, linker_folds;
	struct function_bounds *bounds;

	pthread_mutex_t lock;  // for the arena
	struct arena arena;
};

/** As in perf, only the last of a source's unsized aliases gets a size, and so wins. */
static void settle_ends(struct raw_symbols *symbols)
{
	uint64_t next_start = UINT64_MAX;

	for (size_t i = symbols->count; i-- > 0;) {
		struct raw_symbol *symbol = &symbols->items[i], *next = symbol + 1;
		bool has_next = i + 1 < symbols->count;
		bool has_alias = has_next && next->start == symbol->start;

		if (has_next && !has_alias)
			next_start = next->start;
		if (symbol->is_unsized && has_alias && next->source == symbol->source)
			symbol->end = symbol->start;
		else if (symbol->is_unsized)
			symbol->end = min_u64(symbol->end, next_start);
	}
}

/** Drops the aliases that lose whatever their names are. */
static void drop_lesser_aliases(struct raw_symbols *symbols)
{
	size_t kept = 0, first = 0;

	vector_each(symbol, symbols) {
		struct raw_symbol *best = &symbols->items[first];

		if (symbol->end <= symbol->start)
			continue;
		if (!kept || symbol->start != best->start) {
			first = kept;
		} else if (symbol->merit > best->merit) {
			kept = first;
		} else if (symbol->merit == best->merit) {
			best->end = max_u64(best->end, symbol->end);
		} else {
			continue;
		}
		symbols->items[kept++] = *symbol;
	}
	symbols->count = kept;
}

static void map_symbols(struct range_map *map, const struct raw_symbols *symbols)
{
	struct range_map_builder builder = range_map_begin(map, symbols->count);

	for (size_t i = 0; i < symbols->count; i++) {
		const struct raw_symbol *symbol = &symbols->items[i];

		if (!i || symbol->start != symbol[-1].start)
			range_map_add(&builder,
				      (struct range){ symbol->start, symbol->end, (uint32_t)i });
	}
	range_map_end(&builder);
}

static struct symtab *begin(size_t count, bool demangles, const char *suffix)
{
	struct symtab *symtab = xcalloc(1, sizeof(*symtab));

	symtab->count = count;
	symtab->names = xcalloc(count, sizeof(*symtab->names));
	symtab->demangles = demangles;
	symtab->suffix = suffix;
	pthread_mutex_init(&symtab->lock, NULL);
	return symtab;
}

static struct symtab *adopt(struct raw_symbols *symbols, bool demangles, const char *suffix)
{
	struct symtab *symtab = begin(symbols->count, demangles, suffix);

	map_symbols(&symtab->map, symbols);
	symtab->symbols = *symbols;
	*symbols = (struct raw_symbols){ 0 };
	return symtab;
}

struct symtab *symtab_new(struct raw_symbols *symbols, bool demangles, const char *suffix)
{
	vector_radix_sort(symbols);
	settle_ends(symbols);
	drop_lesser_aliases(symbols);
	return adopt(symbols, demangles, suffix);
}

static struct symtab *of_program(struct symtab *symtab, struct function_bounds *bounds,
				 bool linker_folds)
{
	symtab->is_program = true;
	symtab->linker_folds = linker_folds;
	symtab->bounds = bounds;
	return symtab;
}

struct symtab *symtab_new_of_program(struct raw_symbols *symbols, bool demangles,
				     struct function_bounds *bounds, bool linker_folds)
{
	vector_radix_sort(symbols);
	labels_settle(symbols, bounds);
	return of_program(adopt(symbols, demangles, ""), bounds, linker_folds);
}

void symtab_pack(const struct symtab *symtab, struct cursor file, struct text *bytes)
{
	packed_symbols_write(&symtab->symbols, &symtab->map, file, bytes);
}

struct symtab *symtab_over(struct cursor *bytes, struct cursor file, bool demangles)
{
	struct packed_symbols packed;
	struct range_map map;

	if (!packed_symbols_read(bytes, file, &packed, &map))
		return NULL;

	struct symtab *symtab = begin(packed.count, demangles, "");

	symtab->packed = packed;
	symtab->map = map;
	return symtab;
}

struct symtab *symtab_over_program(struct cursor *bytes, struct cursor file, bool demangles,
				   struct function_bounds *bounds, bool linker_folds)
{
	struct symtab *symtab = symtab_over(bytes, file, demangles);

	return symtab ? of_program(symtab, bounds, linker_folds) : NULL;
}

void symtab_set_slide(struct symtab *symtab, uint64_t slide)
{
	symtab->slide = slide;
}

void symtab_free(struct symtab *symtab)
{
	if (!symtab)
		return;
	vector_fini(&symtab->symbols);
	if (!symtab->packed.items)
		range_map_fini(&symtab->map);
	function_bounds_free(symtab->bounds);
	free(symtab->names);
	pthread_mutex_destroy(&symtab->lock);
	arena_fini(&symtab->arena);
	free(symtab);
}

static struct raw_symbol symbol_at(const struct symtab *symtab, size_t position)
{
	return symtab->packed.items ? packed_symbols_get(&symtab->packed, position)
				    : symtab->symbols.items[position];
}

static const struct names *names_at(struct symtab *symtab, size_t position)
{
	_Atomic(const struct names *) *known = &symtab->names[position];

	if (likely(*known))
		return *known;

	AUTO_VECTOR struct raw_symbols aliases = { 0 };

	do
		vector_push(&aliases, symbol_at(symtab, position++));
	while (position < symtab->count &&
	       symbol_at(symtab, position).start == aliases.items->start);

	const struct raw_symbol *raw =
		symbol_aliases_choose(aliases.items, aliases.count, symtab->demangles);
	AUTO_FREE char *demangled = symtab->demangles ? demangle(raw->name) : NULL;
	bool is_folded =
		symtab->is_program &&
		symbol_aliases_are_folded(aliases.items, aliases.count, raw, symtab->linker_folds);
	struct arena *arena = &symtab->arena;

	pthread_mutex_lock(&symtab->lock);
	if (!*known) {
		struct names names = { arena_printf(arena, "%s%s", demangled ?: raw->name,
						    is_folded ? " [folded]" : symtab->suffix),
				       raw->name, raw->unit, raw->merit };

		if (*symtab->suffix)
			names.linkage = arena_printf(arena, "%s%s", raw->name, symtab->suffix);
		*known = arena_copy(arena, &names, sizeof(names));
	}
	pthread_mutex_unlock(&symtab->lock);
	return *known;
}

static bool find_listed(struct symtab *symtab, uint64_t address, bool names_it,
			struct symbol *symbol)
{
	uint32_t position = range_map_find(&symtab->map, slide_remove(address, symtab->slide));

	if (position >= symtab->count)
		return false;

	struct raw_symbol raw = symbol_at(symtab, position);
	uint64_t end = slide_add(raw.end, symtab->slide);

	raw.start = slide_add(raw.start, symtab->slide);
	if (raw.is_unsized && !raw.is_object)
		end = min_u64(end, function_bounds_limit(symtab->bounds, raw.start));
	if (address >= end)
		return false;

	static const struct names nameless = { .shown = "" };
	const struct names *names = names_it ? names_at(symtab, position) : &nameless;

	*symbol = (struct symbol){ .name = names->shown,
				   .linkage = names->linkage,
				   .unit = names->unit,
				   .start = raw.start,
				   .size = end - raw.start,
				   .is_object = raw.is_object,
				   .binding = !(names->merit & MERIT_NOT_WEAK) ? STB_WEAK
					      : names->merit & MERIT_GLOBAL    ? STB_GLOBAL
									       : STB_LOCAL };
	return true;
}

static bool find(struct symtab *symtab, uint64_t address, bool names_it, struct symbol *symbol)
{
	struct symbol listed;

	// What lies past the end of a function that has a symbol is no function of its own.
	return symtab && (find_listed(symtab, address, names_it, symbol) ||
			  (function_bounds_symbol(symtab->bounds, address, symbol) &&
			   !find_listed(symtab, symbol->start, false, &listed)));
}

bool symtab_find(struct symtab *symtab, uint64_t address, struct symbol *symbol)
{
	return find(symtab, address, true, symbol);
}

bool symtab_find_extent(struct symtab *symtab, uint64_t address, struct symbol *symbol)
{
	return find(symtab, address, false, symbol);
}

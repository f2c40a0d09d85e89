#include "ui/fdo/compiler_profiles.h"

#include "util/base/radix_sort.h"
#include "util/elf/elf_symbols.h"

struct writer {
	const struct code_flow *flow;
	struct output *output;
	struct string_vector names;  // for each function, as BOLT knows it
	struct arena arena;
};

struct table_entry {
	uint64_t address;  // first, for radix_sort()
	const char *name;
	bool is_local, is_function;
};

DEFINE_VECTOR(table_entries, struct table_entry);

static void read_table(const struct elf_file *file, struct table_entries *entries)
{
	struct elf_symbol_table table =
		elf_symbol_table_open(file, elf_file_section(file, ".symtab"));
	GElf_Sym symbol;
	const char *name;

	for (size_t i = 0; (name = elf_symbol_table_get(&table, i, &symbol)); i++)
		if (*name && symbol.st_shndx != SHN_UNDEF &&
		    GELF_ST_TYPE(symbol.st_info) != STT_FILE)
			vector_push(entries, (struct table_entry){
						     symbol.st_value, name,
						     GELF_ST_BIND(symbol.st_info) == STB_LOCAL,
						     GELF_ST_TYPE(symbol.st_info) == STT_FUNC });
	vector_radix_sort(entries);
}

/** BOLT numbers the local symbols of one name in order of address, and knows all of the aliases. */
static void name_functions(struct writer *writer)
{
	const struct image *image = writer->flow->image;
	AUTO_VECTOR struct table_entries entries = { 0 };
	AUTO(u64_map_fini) struct u64_map namesakes = { 0 }, function_at = { 0 };

	vector_each(function, &writer->flow->functions) {
		const char *name = function->symbol.linkage ?: function->symbol.name;
		uint64_t address;

		if (ends_with(function->symbol.name, "@plt"))
			name = arena_printf(&writer->arena, "%.*s@PLT", (int)strcspn(name, "@"),
					    name);
		else if (elf_file_address(image->layout, function->symbol.start, &address))
			*u64_map_at(&function_at, address) = writer->names.count + 1;
		vector_push(&writer->names, name);
	}
	read_table(image->files.symbols, &entries);
	vector_each(entry, &entries) {
		unsigned number =
			entry->is_local ? ++*u64_map_at(&namesakes, hash_string(entry->name)) : 0;
		uint64_t position = u64_map_get(&function_at, entry->address, 0);

		if (!position || !entry->is_function)
			continue;
		*u64_map_at(&function_at, entry->address) = 0;
		writer->names.items[position - 1] =
			number ? arena_printf(&writer->arena, "%s/%u", entry->name, number)
			       : entry->name;
	}
}

static void add_name(struct text *text, const char *name)
{
	AUTO(text_fini) struct text visible = { 0 };

	text_add_visible(&visible, name);
	vector_each(c, &visible) {
		if (*c == ' ' || *c == '\\')
			text_add_char(text, '\\');
		text_add_char(text, *c);
	}
}

static void add_place(struct writer *writer, const struct flow_function *function, uint64_t offset)
{
	struct text *text = &writer->output->text;

	if (!function) {
		text_add(text, "0 [unknown] 0 ");
		return;
	}
	text_add(text, "1 ");
	add_name(text, writer->names.items[function - writer->flow->functions.items]);
	text_add_char(text, ' ');
	text_add_hex(text, offset - function->symbol.start, 0, '0');
	text_add_char(text, ' ');
}

static void end_line(struct writer *writer, uint64_t count)
{
	text_add_decimal(&writer->output->text, count, 0, ' ');
	text_add_char(&writer->output->text, '\n');
	output_drain(writer->output);
}

static void write_samples(struct writer *writer, const char *event)
{
	text_add(&writer->output->text, "no_lbr ");
	add_name(&writer->output->text, event);
	text_add(&writer->output->text, ":\n");
	vector_each(function, &writer->flow->functions)
		vector_each(instruction, &function->instructions) {
			add_place(writer, function, instruction->offset);
			end_line(writer, instruction->count);
		}
}

static void write_edge(struct writer *writer, const struct flow_function *from,
		       const struct flow_function *to, struct code_edge edge)
{
	add_place(writer, from, edge.from);
	add_place(writer, to, edge.to);
	text_add_decimal(&writer->output->text, edge.mispredictions, 0, ' ');
	text_add_char(&writer->output->text, ' ');
	end_line(writer, edge.count);
}

static bool is_return(struct flow_place from, struct flow_place to)
{
	if (from.instruction)
		return from.instruction->kind == INSTRUCTION_RETURN;
	return to.instruction && to.instruction != to.function->instructions.items &&
	       to.instruction[-1].kind == INSTRUCTION_CALL;
}

/** BOLT wants the edges of its graphs: also those that fall through, or go on after a call. */
static void write_branches(struct writer *writer)
{
	AUTO(u64_map_fini) struct u64_map returns = { 0 };  // by where they went

	vector_each(branch, &writer->flow->branches) {
		struct flow_place from = code_flow_find(writer->flow, branch->from);
		struct flow_place to = code_flow_find(writer->flow, branch->to);

		if (is_return(from, to))
			*u64_map_at(&returns, branch->to) += branch->count;
		else if (from.function || to.function)
			write_edge(writer, from.function, to.function, *branch);
	}
	vector_each(function, &writer->flow->functions)
		for (size_t i = 1; i < function->instructions.count; i++) {
			const struct flow_instruction *next = &function->instructions.items[i];
			struct code_edge edge = { next[-1].offset, next->offset,
						  .count = next[-1].onward };

			if (next[-1].kind == INSTRUCTION_CALL)
				edge.count += u64_map_get(&returns, next->offset, 0);
			if (next->begins_block && edge.count)
				write_edge(writer, function, function, edge);
		}
}

struct error *bolt_profile_write(const struct feedback *feedback, struct output *output)
{
	const struct elf_file *file = feedback->program.image->layout;
	struct writer writer = { &feedback->flow, .output = output };

	if (!elf_file_section(file, ".rela.text") && !elf_file_section(file, ".rel.text"))
		WARN(feedback->diagnostics, "no-relocations", 1,
		     .subjects = { feedback->program.name });
	name_functions(&writer);
	if (feedback->flow.is_from_branches)
		write_branches(&writer);
	else
		write_samples(&writer, feedback->event);
	vector_fini(&writer.names);
	arena_fini(&writer.arena);
	return NULL;
}

/* elfutils searches a symbol table from end to end, and PyTorch's is huge, so we sort our own. */
#include <string.h>

#include "base/map.h"
#include "base/names.h"
#include "record/stacks/internal.h"

struct symbol {
	uint64_t start, size; /* from the start of the file's mapping */
	size_t text;          /* the place of its name in the file's texts */
	char *name;           /* demangled, once it is needed */
};

struct file {
	char *name, *placeholder;
	struct gt_text texts;
	GT_ARRAY(struct symbol) symbols;
};

/* Of aliases the last is found, so that is where the shortest name goes: read, not __libc_read. */
static int by_start(const void *left, const void *right, void *texts)
{
	const struct symbol *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (int)strlen((char *)texts + b->text) - (int)strlen((char *)texts + a->text);
}

static struct file *load(Dwfl_Module *module, const char *path, uint64_t base)
{
	struct file *file = gt_alloc(1, sizeof(*file));
	const char *slash = strrchr(path, '/');
	int count = dwfl_module_getsymtab(module);

	file->name = gt_strdup(gt_starts_with(path, "[vdso") ? "vdso" : slash ? slash + 1 : path);
	file->placeholder = gt_format("[%s]", file->name);
	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

		if (!name || !*name || !symbol.st_size || GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
			continue;
		*GT_PUSH(file->symbols) =
			(struct symbol){address - base, symbol.st_size, file->texts.length, NULL};
		gt_text_append(&file->texts, name, strcspn(name, "@"));
		gt_text_append(&file->texts, "", 1);
	}
	if (file->symbols.count)
		qsort_r(file->symbols.items, file->symbols.count, sizeof(struct symbol), by_start,
			file->texts.data);
	return file;
}

static struct symbol *symbol_at(const struct file *file, uint64_t offset)
{
	size_t low = 0, high = file->symbols.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (file->symbols.items[middle].start <= offset)
			low = middle + 1;
		else
			high = middle;
	}

	struct symbol *symbol = low ? &file->symbols.items[low - 1] : NULL;

	return symbol && offset - symbol->start < symbol->size ? symbol : NULL;
}

void gt_symbols_find(struct gt_symbols *symbols, Dwfl_Module *module, uint64_t address,
		     struct gt_frame *frame)
{
	Dwarf_Addr base = 0;
	const char *path = dwfl_module_info(module, NULL, &base, NULL, NULL, NULL, NULL, NULL);
	void **slot = gt_map_slot(&symbols->files, path, strlen(path));

	if (!*slot)
		*slot = load(module, path, base);

	struct file *file = *slot;
	struct symbol *symbol = symbol_at(file, address - base);

	if (symbol && !symbol->name)
		symbol->name = gt_name_demangle(file->texts.data + symbol->text);
	frame->function = symbol ? symbol->name : file->placeholder;
	frame->module = file->name;
}

static void free_file(void *value)
{
	struct file *file = value;

	GT_EACH(symbol, file->symbols)
		free(symbol->name);
	free(file->symbols.items);
	free(file->texts.data);
	free(file->placeholder);
	free(file->name);
	free(file);
}

void gt_symbols_free(struct gt_symbols *symbols)
{
	gt_map_free(&symbols->files, free_file);
}

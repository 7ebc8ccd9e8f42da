/*
 * The dynamic linker finds a function through the symbol table of its library, and keeps the
 * address in the GOT of each caller. Both are rewritten, in this process's private pages.
 */
#include "backends/nvidia/collector/redirect.h"

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers. */

struct walk {
	const struct gt_redirection *list;
	const ElfW(Sym) * symbol; /* to be given the next field as its value */
	uintptr_t value;
	const char *import;
	bool (*chosen)(
		const char *file); /* with it, entries go by name, and need not be bound yet */
	bool failed;
};

/* The parts of a library's dynamic section, by their tags. */
struct tables {
	uintptr_t of[DT_JMPREL + 1], relative_count;
};

static uintptr_t page_of(uintptr_t address)
{
	return address & ~((uintptr_t)sysconf(_SC_PAGESIZE) - 1);
}

/* As the dynamic linker left it. 0 for an address outside the library. */
static int protection_of(const struct dl_phdr_info *library, uintptr_t address)
{
	int protection = 0;

	for (int i = 0; i < library->dlpi_phnum; i++) {
		const ElfW(Phdr) *part = &library->dlpi_phdr[i];
		uintptr_t start = library->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;

		if (part->p_type == PT_GNU_RELRO && address >= start && address < page_of(end))
			return PROT_READ;
		if (part->p_type == PT_LOAD && address >= start && address < end)
			protection = PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) |
				     (part->p_flags & PF_X ? PROT_EXEC : 0);
	}
	return protection;
}

static bool write_word(uintptr_t address, int protection, uintptr_t value)
{
	void *page = (void *)page_of(address);
	bool is_locked = !(protection & PROT_WRITE);

	if (is_locked && mprotect(page, 1, protection | PROT_WRITE))
		return false;
	__atomic_store_n((uintptr_t *)address, value, __ATOMIC_RELEASE);
	if (is_locked)
		mprotect(page, 1, protection);
	return true;
}

static int rewrite_symbol(struct dl_phdr_info *library, size_t size, void *context)
{
	struct walk *walk = context;
	uintptr_t address = (uintptr_t)&walk->symbol->st_value;
	int protection = protection_of(library, address);

	(void)size;
	if (protection && !write_word(address, protection, walk->value - library->dlpi_addr))
		walk->failed = true;
	return protection;
}

static struct tables tables_of(const struct dl_phdr_info *library)
{
	struct tables tables = {0};

	for (int i = 0; i < library->dlpi_phnum; i++) {
		if (library->dlpi_phdr[i].p_type != PT_DYNAMIC)
			continue;
		for (const ElfW(Dyn) *entry =
			     (void *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr);
		     entry->d_tag != DT_NULL; entry++)
			if (entry->d_tag <= DT_JMPREL)
				tables.of[entry->d_tag] = entry->d_un.d_val;
			else if (entry->d_tag == DT_RELACOUNT)
				tables.relative_count = entry->d_un.d_val;
	}
	return tables;
}

/* The dynamic linker adds the base to these only where their section is writable. */
static const void *table_at(const struct dl_phdr_info *library, uintptr_t address)
{
	return (const void *)(address < library->dlpi_addr ? library->dlpi_addr + address
							   : address);
}

static bool stores_address(const ElfW(Rela) * relocation)
{
	uint32_t type = ELF64_R_TYPE(relocation->r_info);

#ifdef __aarch64__
	return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT || type == R_AARCH64_ABS64;
#else
	return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_X86_64_64;
#endif
}

/* An entry that is not bound yet will find the rewritten symbol. */
static void rewrite_entry(const struct dl_phdr_info *library, uintptr_t address, const char *name,
			  struct walk *walk)
{
	if (address % sizeof(void *))
		return;

	const void *bound = *(void *const *)address;

	for (const struct gt_redirection *each = walk->list; bound && each->name; each++)
		if ((walk->chosen ? !strcmp(name, each->name) : bound == each->original) &&
		    !write_word(address, protection_of(library, address),
				(uintptr_t)each->replacement))
			walk->failed = true;
}

/* Rewrites the library's GOT, or else says whether it has the import. */
static int visit_imports(struct dl_phdr_info *library, size_t size, void *context)
{
	struct walk *walk = context;
	const struct tables tables = tables_of(library);
	const ElfW(Sym) *symbols = table_at(library, tables.of[DT_SYMTAB]);
	const char *names = table_at(library, tables.of[DT_STRTAB]);
	const uintptr_t lists[2][3] = {
		{tables.of[DT_RELA], tables.relative_count, tables.of[DT_RELASZ]},
		{tables.of[DT_JMPREL], 0, tables.of[DT_PLTRELSZ]}};

	(void)size;
	for (int list = 0; list < 2 && (!walk->chosen || walk->chosen(library->dlpi_name));
	     list++) {
		const ElfW(Rela) *relocations = table_at(library, lists[list][0]);

		for (size_t i = lists[list][1]; i < lists[list][2] / sizeof(*relocations); i++) {
			if (!stores_address(&relocations[i]))
				continue;

			const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];

			if (symbol->st_shndx != SHN_UNDEF)
				continue;
			if (walk->list)
				rewrite_entry(library, library->dlpi_addr + relocations[i].r_offset,
					      names + symbol->st_name, walk);
			else if (!strcmp(names + symbol->st_name, walk->import))
				return 1;
		}
	}
	return 0;
}

/* NOLINTEND(performance-no-int-to-ptr) */

bool gt_redirect(const struct gt_redirection *list)
{
	struct walk walk = {.list = list};

	/* The symbols come first, so that no library slips in between. */
	for (const struct gt_redirection *each = list; each->name; each++) {
		Dl_info found;

		if (!each->original)
			continue;
		walk.value = (uintptr_t)each->replacement;
		if (dladdr1(each->original, &found, (void **)&walk.symbol, RTLD_DL_SYMENT) &&
		    found.dli_sname && !strcmp(found.dli_sname, each->name))
			dl_iterate_phdr(rewrite_symbol, &walk);
		else
			walk.failed = true;
	}
	dl_iterate_phdr(visit_imports, &walk);
	return !walk.failed;
}

bool gt_redirect_once(const struct gt_redirection *list, bool (*chosen)(const char *file))
{
	struct walk walk = {.list = list, .chosen = chosen};

	dl_iterate_phdr(visit_imports, &walk);
	return !walk.failed;
}

bool gt_is_imported(const char *name)
{
	return dl_iterate_phdr(visit_imports, &(struct walk){.import = name}) != 0;
}

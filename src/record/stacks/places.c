#include "record/stacks/places.h"

#include <dwarf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interner.h"
#include "base/map.h"
#include "base/names.h"
#include "record/stacks/internal.h"

#define OPERATOR_CLASS "at::_ops::"
#define OPERATOR "aten::"

struct gt_code_files {
	struct gt_map *files;
	struct gt_interner texts;
};

struct gt_code_file {
	struct gt_code_files *all;
	const char *path;
	int64_t modified;
	bool was_opened;
	Dwfl *dwfl;
	Dwfl_Module *module;
	struct gt_symbols symbols;
	struct gt_map *operators, *known_places;
};

static int find_nothing(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word checksum, char **found)
{
	(void)module, (void)data, (void)name, (void)base;
	(void)file, (void)link, (void)checksum, (void)found;
	return -1;
}

/* Separate debug files are the system's libraries', and take long to unpack. */
static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing};

struct gt_code_file *gt_code_file(struct gt_code_files **files, const char *path, int64_t modified)
{
	GT_AUTO_FREE char *key = gt_format("%lld %s", (long long)modified, path);

	if (!*files)
		*files = gt_alloc(1, sizeof(**files));

	void **slot = gt_map_slot(&(*files)->files, key, strlen(key));

	if (!*slot) {
		struct gt_code_file *file = *slot = gt_alloc(1, sizeof(*file));

		file->all = *files;
		file->path = gt_interned(&(*files)->texts, path);
		file->modified = modified;
	}
	return *slot;
}

static Dwfl_Module *module_of(struct gt_code_file *file)
{
	struct stat status;

	if (file->was_opened)
		return file->module;
	file->was_opened = true;
	if (stat(file->path, &status) || !S_ISREG(status.st_mode) ||
	    status.st_mtime != file->modified || !(file->dwfl = dwfl_begin(&callbacks)))
		return NULL;

	int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);

	if (descriptor >= 0 && !(file->module = dwfl_report_elf(file->dwfl, file->path, file->path,
								descriptor, 0, true)))
		close(descriptor);
	dwfl_report_end(file->dwfl, NULL, NULL);
	return file->module;
}

const char *gt_code_function(struct gt_code_file *file, uint64_t address)
{
	struct gt_frame frame;

	if (!module_of(file))
		return NULL;
	gt_symbols_find(&file->symbols, file->module, address, &frame);
	return *frame.function == '[' ? NULL : frame.function;
}

/* Clang leaves out the index of units by address. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address)
{
	Dwarf_Addr bias;
	Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);

	if (unit && dwarf_haspc(unit, address) > 0)
		return unit;
	for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));)
		if (dwarf_haspc(unit, address) > 0)
			break;
	return unit;
}

static const char *source_path(struct gt_code_file *file, Dwarf_Die *unit, const char *name)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	GT_AUTO_FREE char *path =
		name && folder && *name != '/' ? gt_format("%s/%s", folder, name) : NULL;

	return gt_interned(&file->all->texts, gt_or(path, name));
}

static const char *name_of(struct gt_code_file *file, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	const char *symbol =
		dwarf_formstring(dwarf_attr_integrate(inlined, DW_AT_linkage_name, &attribute));
	GT_AUTO_FREE char *name = symbol ? gt_name_demangle(symbol) : NULL;

	return gt_interned(&file->all->texts, gt_or(name, dwarf_diename(inlined)));
}

static struct gt_place call_site(struct gt_code_file *file, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word index, line;
	Dwarf_Files *sources;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &index) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(unit, &sources, NULL))
		return (struct gt_place){0};
	return (struct gt_place){
		.file = source_path(file, unit, dwarf_filesrc(sources, index, NULL, NULL)),
		.line = (int64_t)(line & INT32_MAX)};
}

static void add_place(const struct gt_code_file *file, struct gt_places *places,
		      struct gt_place place, const char *function)
{
	if (!place.file || place.line <= 0)
		place = (struct gt_place){.file = file->path, .line = GT_UNKNOWN};
	place.function = function;
	*GT_PUSH(*places) = place;
}

static void find_places(struct gt_code_file *file, uint64_t address, struct gt_places *places)
{
	Dwarf_Die *unit = module_of(file) ? unit_at(file->module, address) : NULL;
	Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	struct gt_place place = {0};
	int line = 0, count = 0;

	if (row && !dwarf_lineno(row, &line))
		place = (struct gt_place){
			.file = source_path(file, unit, dwarf_linesrc(row, NULL, NULL)),
			.line = line};
	/* The first call goes on to where a function was defined, the second to where it was
	 * inlined. */
	if (row && dwarf_getscopes(unit, address, &innermost) > 0)
		count = dwarf_getscopes_die(innermost, &scopes);
	for (int i = 0; i < count && dwarf_tag(&scopes[i]) != DW_TAG_subprogram; i++) {
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		add_place(file, places, place, name_of(file, &scopes[i]));
		place = call_site(file, unit, &scopes[i]);
	}
	add_place(file, places, place, gt_code_function(file, address));
	free(innermost);
	free(scopes);
}

void gt_code_places(struct gt_code_file *file, uint64_t address, struct gt_places *places)
{
	void **slot = gt_map_slot(&file->known_places, &address, sizeof(address));

	if (!*slot)
		find_places(file, address, *slot = gt_alloc(1, sizeof(*places)));
	GT_EACH(place, *(struct gt_places *)*slot)
		*GT_PUSH(*places) = *place;
}

static void add_operators(struct gt_code_file *file, const char *at, const char *end)
{
	while ((at = memmem(at, (size_t)(end - at), OPERATOR, strlen(OPERATOR)))) {
		size_t length = strnlen(at, (size_t)(end - at));

		gt_map_claim(&file->operators, at, length, 0);
		at += length;
	}
}

/* The library has each operator's name among its constants. */
static void list_operators(struct gt_code_file *file)
{
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(file->module, &bias);
	size_t names;

	gt_map_claim(&file->operators, OPERATOR, strlen(OPERATOR), 0);
	if (!elf || elf_getshdrstrndx(elf, &names))
		return;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		const Elf_Data *data =
			gelf_getshdr(section, &header) &&
					gt_same(elf_strptr(elf, names, header.sh_name), ".rodata")
				? elf_rawdata(section, NULL)
				: NULL;

		if (data && data->d_buf)
			add_operators(file, data->d_buf, (const char *)data->d_buf + data->d_size);
	}
}

const char *gt_code_operator(struct gt_code_file *file, uint64_t address)
{
	const char *function = gt_code_function(file, address);

	if (!function || !gt_starts_with(function, OPERATOR_CLASS))
		return NULL;
	if (!file->operators)
		list_operators(file);
	function += strlen(OPERATOR_CLASS);

	/* The class is named after the operator and its overload, and nothing marks where that
	 * begins. */
	GT_AUTO_FREE char *name = gt_format(OPERATOR "%.*s", (int)strcspn(function, ":"), function);

	for (size_t length = strlen(name); length > strlen(OPERATOR); length--) {
		if ((name[length] && name[length] != '_') ||
		    gt_map_position(file->operators, name, length) < 0)
			continue;
		name[length] = '\0';
		break;
	}
	return gt_interned(&file->all->texts, name);
}

static void free_places(void *places)
{
	free(((struct gt_places *)places)->items);
	free(places);
}

static void close_file(void *value)
{
	struct gt_code_file *file = value;

	gt_symbols_free(&file->symbols);
	gt_map_free(&file->operators, NULL);
	gt_map_free(&file->known_places, free_places);
	dwfl_end(file->dwfl);
	free(file);
}

void gt_code_files_close(struct gt_code_files *files)
{
	if (!files)
		return;
	gt_map_free(&files->files, close_file);
	gt_interner_free(&files->texts);
	free(files);
}

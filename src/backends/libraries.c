#include "backends/libraries.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backends/backend.h"

#define MOST_DYNAMIC_ENTRIES 4096

static bool read_at(int descriptor, void *to, size_t size, uint64_t offset)
{
	return pread(descriptor, to, size, (off_t)offset) == (ssize_t)size;
}

static void read_dynamic(struct gt_strings *names, int descriptor, const Elf64_Shdr *dynamic,
			 const Elf64_Shdr *strings)
{
	for (size_t i = 0; i < MOST_DYNAMIC_ENTRIES; i++) {
		Elf64_Dyn entry;
		char name[256] = "";

		if (!read_at(descriptor, &entry, sizeof(entry),
			     dynamic->sh_offset + i * sizeof(entry)) ||
		    entry.d_tag == DT_NULL)
			return;
		if (entry.d_tag == DT_NEEDED &&
		    pread(descriptor, name, sizeof(name) - 1,
			  (off_t)(strings->sh_offset + entry.d_un.d_val)) > 0)
			gt_strings_intern(names, name);
	}
}

void gt_libraries_linked(struct gt_strings *names, const char *path)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	Elf64_Ehdr file;

	if (descriptor < 0)
		return;

	bool is_elf = read_at(descriptor, &file, sizeof(file), 0) &&
		      memcmp(file.e_ident, ELFMAG, SELFMAG) == 0 &&
		      file.e_ident[EI_CLASS] == ELFCLASS64;

	for (size_t i = 0; is_elf && i < file.e_shnum; i++) {
		Elf64_Shdr section, strings;

		if (read_at(descriptor, &section, sizeof(section),
			    file.e_shoff + i * sizeof(section)) &&
		    section.sh_type == SHT_DYNAMIC &&
		    read_at(descriptor, &strings, sizeof(strings),
			    file.e_shoff + section.sh_link * sizeof(section)))
			read_dynamic(names, descriptor, &section, &strings);
	}
	close(descriptor);
}

int gt_libraries_loaded(struct gt_strings *names, pid_t process)
{
	GT_AUTO_FREE char *path = gt_format("/proc/%ld/maps", (long)process), *line = NULL;
	FILE *maps = fopen(path, "re");
	size_t capacity = 0;

	if (!maps)
		return -1;
	while (getline(&line, &capacity, maps) > 0) {
		char *name = strrchr(line, '/');

		if (name &&
		    ((strstr(line, " r-xp ") && strstr(name, ".so")) || strstr(line, " /dev/"))) {
			name[strcspn(name, "\n")] = '\0';
			gt_strings_intern(names, name + 1);
		}
	}
	fclose(maps);
	return 0;
}

/* Vulkan has none, since its loader opens drivers also for a program that only asks about them. */
static const char *driver_files(const struct gt_backend *backend)
{
	static const char *const table[][2] = {
		{"amd", "kfd"},
		{"nvidia", "nvidia-uvm"},
		{"opencl",
		 "libpocl.so* libigdrcl.so* libamdocl*.so* libRusticl* libnvidia-opencl.so*"},
	};

	for (size_t i = 0; i < GT_COUNT(table); i++)
		if (gt_same(table[i][0], backend->name))
			return table[i][1];
	return NULL;
}

struct gt_api_use gt_api_use_of(const struct gt_backend *backend, const struct gt_strings *names)
{
	struct gt_api_use use = {0};

	GT_EACH(name, *names) {
		for (const char *const *start = backend->libraries; start && *start; start++)
			if (gt_starts_with(*name, *start))
				use.backend = backend;
		use.has_driver |= gt_fits_patterns(driver_files(backend), *name);
		use.has_collector |= gt_starts_with(*name, "libgputally-");
	}
	return use;
}

#include "base/shared/symbols.h"

#include <dlfcn.h>
#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

/* A code object names a kernel by its descriptor, and tools print that in several ways. */
static size_t length_without_suffix(const char *symbol)
{
	static const char *const suffixes[] = {" [clone .kd]", " (.kd)", ".kd"};
	size_t length = strlen(symbol);

	for (size_t i = 0; i < sizeof(suffixes) / sizeof(*suffixes); i++) {
		size_t tail = strlen(suffixes[i]);

		if (length > tail && strncmp(symbol + length - tail, suffixes[i], tail) == 0)
			length -= tail;
	}
	return length;
}

char *gt_demangle(const char *symbol, bool with_parameters)
{
	char *bare = strndup(symbol, length_without_suffix(symbol));

	if (!bare || strncmp(bare, "_Z", 2) != 0)
		return bare;

	char *name = cplus_demangle_v3(bare, DMGL_ANSI | (with_parameters ? DMGL_PARAMS : 0));

	if (!name)
		return bare;
	free(bare);
	return name;
}

/* Consumes the name. */
static bool fits(const regex_t *pattern, char *name)
{
	bool found = name && regexec(pattern, name, 0, NULL, 0) == 0;

	free(name);
	return found;
}

bool gt_name_matches(const regex_t *pattern, const char *symbol)
{
	return regexec(pattern, symbol, 0, NULL, 0) == 0 ||
	       fits(pattern, gt_demangle(symbol, true)) ||
	       fits(pattern, gt_demangle(symbol, false));
}

const char *gt_load_symbols(void *library, const struct gt_symbol *symbols)
{
	for (; symbols->name; symbols++) {
		void *address = dlsym(library, symbols->name);

		memcpy(symbols->place, &address, sizeof(address));
		if (!address)
			return symbols->name;
	}
	return NULL;
}

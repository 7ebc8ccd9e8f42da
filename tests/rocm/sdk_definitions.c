/*
 * The stand-in SDK's definitions. Its file only names chips, whose counters are then those of
 * gputally's table. A tool may add more, in the one form that gputally writes.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "sdk.h"

static char installed[8192], *appended;
static bool is_loaded;

static bool read_file(const char *folder, int length, const char *below)
{
	char path[4096];

	snprintf(path, sizeof(path), "%.*s/%s%s", length, folder, below,
		 standin_version() >= 10300 ? "config.yaml" : "counter_defs.yaml");

	FILE *file = fopen(path, "re");

	if (!file)
		return false;
	installed[fread(installed, 1, sizeof(installed) - 1, file)] = '\0';
	fclose(file);
	return true;
}

/* Before ROCm 7 the variable's folder is the only one tried. */
void sdk_load_definitions(void)
{
	const char *chosen = getenv("ROCPROFILER_METRICS_PATH");
	Dl_info self;

	dladdr(installed, &self);
	if (!is_loaded && !(chosen && read_file(chosen, (int)strlen(chosen), "")) &&
	    ((chosen && FAMILY != 70) ||
	     !read_file(self.dli_fname, (int)(strrchr(self.dli_fname, '/') - self.dli_fname),
			"../share/rocprofiler-sdk/")))
		standin_die("the file of counter definitions was not found");
	is_loaded = true;
}

#if FAMILY == 70
int rocprofiler_load_counter_definition(const char *yaml, size_t size, int flags)
{
	if (is_loaded)
		return 1;
	if (flags != 2 || strncmp(yaml, "rocprofiler-sdk:\n  counters:\n  - ", 33) != 0)
		standin_die("definitions that would replace the installed ones, or are not a list");
	appended = strndup(yaml, size);
	return 0;
}
#endif

void sdk_each_definition(const char *chip, void (*take)(const char *, const char *, void *),
			 void *data)
{
	FILE *table = fopen(COUNTER_TABLE, "re");
	char line[4096], name[96], chips[512] = " ", block[8], word[20];

	sdk_load_definitions();
	snprintf(word, sizeof(word), " %s ", chip);
	while (strstr(installed, word) && fgets(line, sizeof(line), table)) {
		if (sscanf(line, "%95[^\t]\t%500[^\t]\t%*[^\t]\t%7[^\t]", name, chips + 1, block) !=
		    3)
			continue;
		memcpy(chips + strlen(chips), " ", 2);
		if (strstr(chips, word) && *block != '-')
			take(name, block, data);
	}
	fclose(table);
	for (const char *at = appended; at && (at = strstr(at, "\n  - ")); at++) {
		if (sscanf(at,
			   " - {name: %95[^,], description: %*[^,], definitions: [{architectures: "
			   "[%500[^]]], block: %7[^,], event: %9[0-9]}]}",
			   name, chips, block, line) != 4)
			standin_die("a definition without its name, description, block or event");
		if (strcmp(chips, chip) == 0 && strstr(installed, word))
			standin_die("a counter is defined twice");
		if (strcmp(chips, chip) == 0)
			take(name, block, data);
	}
}

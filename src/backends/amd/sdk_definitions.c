#include "backends/amd/sdk_definitions.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/amd/sdk.h"

#define VARIABLE "ROCPROFILER_METRICS_PATH"
#define LIST_HEAD "rocprofiler-sdk:\n  counters:\n"

/* The versions that read each name. It changed in the course of 1.2.0. */
static const struct {
	const char *name;
	uint32_t from, before;
} files[] = {
	{"config.yaml", 10200, UINT32_MAX},
	{"counter_defs.yaml", 0, 10201},
	{"basic_counters.xml", 0, 500},
};

static bool find_in(char *path, const char *folder, size_t length, const char *below)
{
	for (size_t i = 0; i < sizeof(files) / sizeof(*files); i++)
		if (gt_rocp.version_number >= files[i].from &&
		    gt_rocp.version_number < files[i].before &&
		    snprintf(path, PATH_MAX, "%.*s/%s%s", (int)length, folder, below,
			     files[i].name) < PATH_MAX &&
		    !access(path, R_OK))
			return true;
	return false;
}

/* `path` has room for PATH_MAX bytes. */
static bool find_file(char *path)
{
	char sdk[PATH_MAX];
	Dl_info library;

	for (const char *folder = getenv(VARIABLE); folder && *folder; folder += *folder == ':') {
		size_t length = strcspn(folder, ":");

		if (length && find_in(path, folder, length, ""))
			return true;
		folder += length;
	}
	return dladdr((void *)gt_rocp.create_context, &library) &&
	       realpath(library.dli_fname, sdk) &&
	       find_in(path, sdk, (size_t)(strrchr(sdk, '/') - sdk), "../share/rocprofiler-sdk/");
}

bool gt_amd_can_have_definitions(void)
{
	char path[PATH_MAX];

	return gt_rocp.load_definitions || find_file(path);
}

/* The caller frees it. */
static char *read_whole(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}

static bool has_word(const char *text, const char *word)
{
	for (; text && (text = strstr(text, word)); text++)
		if (!isalnum((unsigned char)text[strlen(word)]))
			return true;
	return false;
}

static void write_missing(FILE *yaml, const char *installed, const char *events)
{
	char chip[32], name[128], block[32], event[16];

	for (int used = 0;
	     sscanf(events, "%31s %127s %31s %15s%n", chip, name, block, event, &used) == 4;
	     events += used)
		if (!has_word(installed, chip))
			fprintf(yaml,
				"  - {name: %s, description: %s, definitions: [{architectures: "
				"[%s], "
				"block: %s, event: %s}]}\n",
				name, name, chip, block, event);
}

/* Only planned counters are added, since one event that aqlprofile does not know aborts it. */
static void add_missing(const char *path, const char *events)
{
	char *installed = path ? read_whole(path) : NULL, *text = NULL;
	size_t size = 0;
	FILE *yaml = path && !installed ? NULL : open_memstream(&text, &size);

	if (yaml) {
		fputs(LIST_HEAD, yaml);
		write_missing(yaml, installed, events);
		if (!fclose(yaml) && size > strlen(LIST_HEAD))
			gt_rocp.load_definitions(text, size, GT_ROCP_APPEND_DEFINITIONS);
	}
	free(text);
	free(installed);
}

bool gt_amd_supply_definitions(const char *blank_folder, const char *events)
{
	char path[PATH_MAX];
	bool has_file = find_file(path);

	if (!has_file && (!gt_rocp.load_definitions || !blank_folder))
		return false;
	if (events && gt_rocp.load_definitions)
		add_missing(has_file ? path : NULL, events);
	if (!has_file)
		return !setenv(VARIABLE, blank_folder, 1);
	/* Older releases look only where the variable says, and take no list there. */
	*strrchr(path, '/') = '\0';
	return !getenv(VARIABLE) || !setenv(VARIABLE, path, 1);
}

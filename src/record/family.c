#include "record/family.h"

#include <dirent.h>
#include <signal.h>
#include <string.h>

#include "base/files.h"

struct relation {
	pid_t pid, parent;
};

static bool read_relation(const char *name, struct relation *relation)
{
	if (*name < '1' || *name > '9')
		return false;

	GT_AUTO_FREE char *path = gt_format("/proc/%s/stat", name),
			  *text = gt_file_read(path, 4096, NULL);
	/* The name before the state is in brackets, and may hold any character. */
	const char *end = text ? strrchr(text, ')') : NULL;
	bool readable = end && strlen(end) > strlen(") S ");

	if (readable)
		*relation = (struct relation){(pid_t)strtol(name, NULL, 10),
					      (pid_t)strtol(end + strlen(") S "), NULL, 10)};
	return readable;
}

struct gt_pids gt_family_list(pid_t root)
{
	GT_AUTO_FREE GT_ARRAY(struct relation) all = {0};
	struct gt_pids family = {0};
	DIR *processes = root ? opendir("/proc") : NULL;
	struct relation found;

	for (const struct dirent *entry; processes && (entry = readdir(processes));)
		if (read_relation(entry->d_name, &found))
			*GT_PUSH(all) = found;
	if (processes)
		closedir(processes);
	for (size_t visited = 0; visited <= family.count; visited++) {
		pid_t parent = visited ? family.items[visited - 1] : root;

		GT_EACH(relation, all) {
			if (relation->parent == parent) {
				*GT_PUSH(family) = relation->pid;
				relation->parent = -1;
			}
		}
	}
	return family;
}

size_t gt_family_signal(pid_t root, int signal_number)
{
	struct gt_pids family = gt_family_list(root);

	GT_EACH(pid, family) {
		kill(*pid, signal_number);
		/* A stopped process would never see the signal. */
		kill(*pid, SIGCONT);
	}
	free(family.items);
	return family.count;
}

#include "record/family.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/files.h"

static bool read_relative(pid_t pid, struct gt_relative *relative)
{
	GT_AUTO_FREE char *path = gt_format("/proc/%d/stat", (int)pid),
			  *text = gt_file_read(path, 4096, NULL);
	/* The name before the state is in brackets, and may hold any character. */
	const char *start = text ? strchr(text, '(') : NULL,
		   *end = start ? strrchr(start, ')') : NULL;

	if (!end || strlen(end) <= strlen(") S "))
		return false;
	*relative = (struct gt_relative){.pid = pid,
					 .parent = (pid_t)strtol(end + strlen(") S "), NULL, 10),
					 .is_running = end[2] == 'R' || end[2] == 'D',
					 .has_ended = end[2] == 'Z'};
	snprintf(relative->name, sizeof(relative->name), "%.*s", (int)(end - start - 1), start + 1);
	return true;
}

static int by_pid(const void *left, const void *right)
{
	return *(const pid_t *)left - *(const pid_t *)right;
}

struct gt_pids gt_processes_list(void)
{
	struct gt_pids pids = {0};
	DIR *processes = opendir("/proc");

	for (const struct dirent *entry; processes && (entry = readdir(processes));)
		if (*entry->d_name >= '1' && *entry->d_name <= '9')
			*GT_PUSH(pids) = (pid_t)strtol(entry->d_name, NULL, 10);
	if (processes)
		closedir(processes);
	GT_SORT(pids, by_pid);
	return pids;
}

struct gt_family gt_family_survey(pid_t root, struct gt_pids *strangers)
{
	struct gt_family family = {0};

	if (!root)
		return family;

	GT_AUTO_FREE struct gt_pids all = gt_processes_list();
	GT_AUTO_FREE struct gt_family others = {0};
	struct gt_relative found;
	size_t next = 0, kept = 0;

	GT_EACH(pid, all) {
		while (next < strangers->count && strangers->items[next] < *pid)
			next++;
		if (next < strangers->count && strangers->items[next] == *pid)
			strangers->items[kept++] = strangers->items[next++];
		else if (read_relative(*pid, &found))
			*GT_PUSH(others) = found;
	}
	strangers->count = kept;
	for (size_t visited = 0; visited <= family.count; visited++) {
		pid_t parent = visited ? family.items[visited - 1].pid : root;

		GT_EACH(other, others) {
			if (other->parent == parent) {
				*GT_PUSH(family) = *other;
				other->parent = -1;
			}
		}
	}
	return family;
}

struct gt_pids gt_family_list(pid_t root)
{
	GT_AUTO_FREE struct gt_family family = gt_family_survey(root, &(struct gt_pids){0});
	struct gt_pids pids = {0};

	GT_EACH(relative, family)
		*GT_PUSH(pids) = relative->pid;
	return pids;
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

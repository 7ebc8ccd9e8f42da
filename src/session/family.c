#include "session/family.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/files.h"

#define EXIT_NOT_EXECUTABLE 126
#define EXIT_NOT_FOUND 127

_Noreturn static void become(char **arguments, const struct gt_pairs *environment,
			     const sigset_t *mask, pid_t parent, int report)
{
	/* Unwatched, the program could hold the counters for ever. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(GT_EXIT_OURS);
	GT_EACH(variable, *environment)
		setenv(variable->key, variable->value, 1);
	sigprocmask(SIG_SETMASK, mask, NULL);
	execvp(arguments[0], arguments);

	int cause = errno;

	gt_write_all(report, &cause, sizeof(cause));
	_exit(EXIT_NOT_FOUND);
}

static const char *remedy(const char *program, int cause)
{
	if (cause == EACCES)
		return "; it must be a file that you may execute (chmod +x)";
	if (cause != ENOENT)
		return "";
	if (access(program, F_OK))
		return "; check its name and PATH";
	return strchr(program, '/') ? "; the file is there, so its interpreter is missing"
				    : "; put ./ before a program in the current folder";
}

pid_t gt_family_start(const struct gt_strings *command, const struct gt_pairs *environment,
		      const sigset_t *mask, int *status)
{
	int ends[2], cause = 0;
	pid_t parent = getpid();

	*status = GT_EXIT_OURS;
	if (pipe2(ends, O_CLOEXEC))
		return gt_fail("cannot start %s: %s", command->items[0], strerror(errno));
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	char **arguments = memcpy(gt_alloc(command->count + 1, sizeof(char *)), command->items,
				  command->count * sizeof(char *));
	pid_t child = fork();

	if (child == 0)
		become(arguments, environment, mask, parent, ends[1]);
	if (child < 0)
		cause = errno;
	free(arguments);
	close(ends[1]);
	if (child > 0 && read(ends[0], &cause, sizeof(cause)) > 0) {
		waitpid(child, NULL, 0);
		*status = cause == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
	}
	close(ends[0]);
	if (!cause)
		return child;
	return gt_fail("cannot start %s: %s%s", command->items[0], strerror(cause),
		       remedy(command->items[0], cause));
}

struct relation {
	pid_t pid, parent;
};

static bool read_relation(const char *name, struct relation *relation)
{
	if (*name < '1' || *name > '9')
		return false;

	char *path = gt_format("/proc/%s/stat", name), *text = gt_file_read(path, 4096, NULL);
	/* The name before the state is in brackets, and may hold any character. */
	const char *end = text ? strrchr(text, ')') : NULL;
	bool readable = end && strlen(end) > strlen(") S ");

	if (readable)
		*relation = (struct relation){(pid_t)strtol(name, NULL, 10),
					      (pid_t)strtol(end + strlen(") S "), NULL, 10)};
	free(text);
	free(path);
	return readable;
}

struct gt_pids gt_family_list(void)
{
	GT_ARRAY(struct relation) all = {0};
	struct gt_pids family = {0};
	DIR *processes = opendir("/proc");
	struct relation found;

	for (const struct dirent *entry; processes && (entry = readdir(processes));)
		if (read_relation(entry->d_name, &found))
			*GT_PUSH(all) = found;
	if (processes)
		closedir(processes);
	for (size_t visited = 0; visited <= family.count; visited++) {
		pid_t parent = visited ? family.items[visited - 1] : getpid();

		GT_EACH(relation, all) {
			if (relation->parent == parent) {
				*GT_PUSH(family) = relation->pid;
				relation->parent = -1;
			}
		}
	}
	free(all.items);
	return family;
}

size_t gt_family_signal(int signal_number)
{
	struct gt_pids family = gt_family_list();

	GT_EACH(pid, family) {
		kill(*pid, signal_number);
		/* A stopped process would never see the signal. */
		kill(*pid, SIGCONT);
	}
	free(family.items);
	return family.count;
}

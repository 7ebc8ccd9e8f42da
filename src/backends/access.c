#include "backends/access.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

bool gt_machine_is_container(const struct gt_machine *machine)
{
	static const char *const marks[] = {".dockerenv", "run/.containerenv", ".singularity.d",
					    "run/secrets/kubernetes.io"};
	bool found = false;

	for (size_t i = 0; machine->root && i < GT_COUNT(marks); i++) {
		GT_AUTO_FREE char *path = gt_format("%s/%s", machine->root, marks[i]);

		found |= !access(path, F_OK);
	}
	return found;
}

static bool is_listed_in(const struct group *group)
{
	const struct passwd *user = getpwuid(getuid());

	for (char **member = group->gr_mem; user && *member; member++)
		if (gt_same(*member, user->pw_name))
			return true;
	return false;
}

static char *remedy_for_denial(const struct gt_machine *machine, const char *node,
			       const struct stat *status)
{
	const struct group *group = getgrgid(status->st_gid);
	const mode_t needed = S_IRGRP | S_IWGRP;

	if ((status->st_mode & needed) != needed || !status->st_gid)
		return gt_format("sudo setfacl -m u:$USER:rw %s", node);
	if (gt_machine_is_container(machine) || !group)
		return gt_format("start the container with --group-add %ld", (long)status->st_gid);
	if (is_listed_in(group))
		return gt_format("newgrp %s  # you joined the group after you logged in",
				 group->gr_name);
	return gt_format("sudo usermod -aG %s $USER  # then log in again", group->gr_name);
}

bool gt_machine_check_node(struct gt_machine *machine, struct gt_finding finding, const char *node,
			   const char *for_container)
{
	if (!machine->root)
		return true;

	GT_AUTO_FREE char *path = gt_format("%s%s", machine->root, node), *remedy = NULL;
	int cause = access(path, R_OK | W_OK) ? errno : 0;
	struct stat status;

	if (cause == EACCES && !stat(path, &status))
		remedy = remedy_for_denial(machine, node, &status);
	else if (gt_machine_is_container(machine))
		remedy = gt_format("start the container with %s", for_container);
	else
		remedy = gt_strdup("sudo dmesg | grep -iE 'amdgpu|kfd|nvrm|drm'  # says why the "
				   "driver did not make it");
	finding.code = cause == ENOENT ? "node-missing" : "no-permission";
	finding.remedy = remedy;
	if (cause)
		gt_machine_report(machine, finding, "%s cannot be opened: %s", node,
				  strerror(cause));
	return !cause;
}

void gt_machine_find_library(struct gt_strings *paths, const struct gt_machine *machine,
			     const char *pattern)
{
	static const char *const system[] = {"usr/local/lib", "usr/lib/*-linux-gnu", "usr/lib64",
					     "usr/lib"};
	GT_AUTO_STRINGS struct gt_strings folders = {0};

	if (getenv("LD_LIBRARY_PATH"))
		gt_strings_split(&folders, getenv("LD_LIBRARY_PATH"), ":");
	GT_EACH(folder, folders)
		gt_glob_under(paths, *folder, pattern);
	for (size_t i = 0; i < GT_COUNT(system); i++) {
		GT_AUTO_FREE char *below = gt_format("%s/%s", system[i], pattern);

		gt_glob_under(paths, gt_or(machine->root, ""), below);
	}
}

void gt_machine_check_visibility(struct gt_machine *machine, const char *backend,
				 const char *variable)
{
	const char *value = getenv(variable);

	if (!value || !machine->root)
		return;

	bool hides_all = !*value || gt_starts_with(value, "-1");
	GT_AUTO_FREE char *remedy = gt_format("unset %s", variable);

	gt_machine_report(machine,
			  (struct gt_finding){.level = hides_all ? GT_WARNING : GT_INFO,
					      .backend = (char *)backend,
					      .code = "devices-hidden",
					      .remedy = remedy},
			  "%s is '%s', so %s", variable, value,
			  hides_all ? "programs may see no GPU"
				    : "programs see only those GPUs, under numbers that may not be "
				      "gputally's");
}

#include "record/census.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/shared/clock.h"
#include "base/shared/config.h"

#define SHORTEST_PAUSE_NS (15 * GT_NS_PER_MS)
#define LONGEST_PAUSE_NS GT_NS_PER_S
#define REST_FACTOR 50
#define LARGEST_ENVIRONMENT (4 << 20)

static char *read_about(pid_t pid, const char *name, size_t *length)
{
	GT_AUTO_FREE char *path = gt_format("/proc/%d/%s", (int)pid, name);

	return gt_file_read(path, LARGEST_ENVIRONMENT, length);
}

/* False too when it cannot be told, as after setproctitle() has written over the environment. */
static bool lacks_session(pid_t pid, const char *folder)
{
	size_t length;
	GT_AUTO_FREE char *text = read_about(pid, "environ", &length),
			  *wanted = gt_format(GT_SESSION_VARIABLE "=%s", folder);

	for (size_t at = 0; text && at < length; at += strlen(text + at) + 1)
		if (gt_same(text + at, wanted) || !strchr(text + at, '='))
			return false;
	return text != NULL;
}

static bool is_another_users(pid_t pid)
{
	GT_AUTO_FREE char *status = read_about(pid, "status", NULL);
	char *ids = status ? strstr(status, "\nUid:") : NULL;

	if (!ids)
		return false;
	strtoul(ids + strlen("\nUid:"), &ids, 10);

	uid_t effective = (uid_t)strtoul(ids, NULL, 10);

	return effective != geteuid();
}

static bool lacks_folder(pid_t pid, const char *folder)
{
	GT_AUTO_FREE char *path = gt_format("/proc/%d/root%s", (int)pid, folder);

	return access(path, F_OK) && errno == ENOENT;
}

/* Why a collector in it could not reach us, or NULL. */
static const char *obstacle(pid_t pid, const char *folder)
{
	if (lacks_session(pid, folder))
		return "it was started without gputally's environment; pass that on to it";
	if (is_another_users(pid))
		return "it runs as another user; start gputally as that user";
	if (lacks_folder(pid, folder))
		return "it is in a container without our TMPDIR; start gputally inside it";
	return NULL;
}

/* A process of another user hides its memory, but not which program it is. */
static void list_libraries(struct gt_strings *names, pid_t pid)
{
	if (gt_libraries_loaded(names, pid) == 0 || !is_another_users(pid))
		return;

	GT_AUTO_FREE char *name = read_about(pid, "cmdline", NULL);
	GT_AUTO_FREE char *path = name && *name ? gt_program_path(name) : NULL;

	if (path)
		gt_libraries_linked(names, path);
}

static struct gt_api_use use_in(struct gt_census *census, pid_t pid)
{
	GT_AUTO_STRINGS struct gt_strings names = {0};
	struct gt_api_use most = {0};
	const struct gt_backend *backend;

	list_libraries(&names, pid);
	GT_EACH(name, names)
		if (gt_api_of_library(*name, &backend))
			gt_strings_intern(census->libraries, *name);
	GT_EACH(each, census->targets->backends) {
		struct gt_api_use use = gt_api_use_of(*each, &names);

		if (use.backend && (!most.backend || use.has_driver))
			most = use;
	}
	return most;
}

static void look_at(struct gt_census *census, struct gt_descendant *member)
{
	pid_t pid = member->process.pid;
	struct gt_api_use use = use_in(census, pid);
	const char *why = use.backend ? obstacle(pid, census->folder) : NULL;

	/* A process that has just ended or called exec() has no environment either. */
	if (!use.backend || (why && !use_in(census, pid).backend))
		return;
	member->backend = use.backend;
	member->has_collector = use.has_collector && !why;
	member->is_certain = why && !use.has_collector;
	if (!why && use.has_driver && !use.has_collector)
		why = use.backend->when_absent;
	member->why_unseen = why;
}

static struct gt_descendant take_member(struct gt_census *census, const struct gt_relative *process,
					int64_t now)
{
	GT_EACH(known, census->members) {
		if (known->process.pid != process->pid ||
		    !gt_same(known->process.name, process->name))
			continue;

		struct gt_descendant member = *known;

		member.process = *process;
		known->why_unseen = NULL;
		return member;
	}
	return (struct gt_descendant){.process = *process, .since = now};
}

static void retire_members(struct gt_census *census)
{
	GT_EACH(member, census->members)
		if (member->why_unseen)
			*GT_PUSH(census->unseen) = *member;
	free(census->members.items);
}

static int64_t cpu_time_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * GT_NS_PER_S + time.tv_nsec;
}

void gt_census_start(struct gt_census *census)
{
	census->strangers = gt_processes_list();
}

void gt_census_update(struct gt_census *census, pid_t keeper)
{
	int64_t now = gt_now_ns();

	if (now < census->look_at)
		return;

	int64_t began = cpu_time_ns();
	GT_AUTO_FREE struct gt_family family = gt_family_survey(keeper, &census->strangers);
	__typeof__(census->members) members = {0};

	GT_EACH(process, family) {
		struct gt_descendant member = take_member(census, process, now);
		int64_t pause = (now - member.since) / 8;

		/* Libraries are mostly loaded early in a process's life. */
		if (!member.has_collector && now >= member.look_at) {
			look_at(census, &member);
			member.look_at =
				now + (pause < LONGEST_PAUSE_NS ? pause : LONGEST_PAUSE_NS);
		}
		if (member.backend && process->is_running)
			census->busy_at = now;
		*GT_PUSH(members) = member;
	}
	retire_members(census);
	census->members = members;

	int64_t rest = REST_FACTOR * (cpu_time_ns() - began);

	census->look_at = now + (rest > SHORTEST_PAUSE_NS ? rest : SHORTEST_PAUSE_NS);
}

static bool has_reported(const struct gt_run *run, pid_t pid)
{
	GT_EACH(process, run->processes)
		if (process->pid == pid)
			return true;
	return false;
}

void gt_census_finish(struct gt_census *census, struct gt_run *run)
{
	const struct gt_descendant *first = NULL;
	size_t count = 0;

	retire_members(census);
	GT_EACH(member, census->unseen)
		if (run && (member->is_certain || !has_reported(run, member->process.pid)) &&
		    !count++)
			first = member;
	if (first)
		gt_run_notice(run, GT_WARNING, "process-unseen",
			      "%s (pid %d) loaded %s without our collector, so any launches of it "
			      "are missing%s: %s",
			      first->process.name, (int)first->process.pid, first->backend->api,
			      count > 1 ? ", and those of more such processes" : "",
			      first->why_unseen);
	free(census->unseen.items);
	free(census->strangers.items);
}

#include "base/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/shared/clock.h"
#include "base/text.h"
#include "base/units.h"

/* The last row tells how the job went, so that its exit status need not be waited for. */
#define VERDICT "\x01"
#define REAP_LIMIT_MS 500

#ifdef __SANITIZE_ADDRESS__
#include <dlfcn.h>

/* Vendor libraries open their parts with RTLD_DEEPBIND, on which a sanitized build would abort. */
void *dlopen(const char *path, int flags)
{
	void *(*next)(const char *, int) = (void *(*)(const char *, int))dlsym(RTLD_NEXT, "dlopen");

	return next(path, flags & ~RTLD_DEEPBIND);
}
#endif

void gt_helper_write_row(FILE *answer, const char *const *fields, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		for (const char *c = fields[i]; c && *c; c++)
			putc_unlocked((unsigned char)*c < ' ' ? ' ' : *c, answer);
		putc_unlocked(i + 1 < count ? '\t' : '\n', answer);
	}
}

int gt_helper_next_row(char **cursor, const char *fields[GT_ROW_FIELDS])
{
	if (!*cursor || !**cursor)
		return 0;

	char *row = strsep(cursor, "\n");

	for (size_t i = 0; i < GT_ROW_FIELDS; i++)
		fields[i] = row ? strsep(&row, "\t") : "";
	return 1;
}

void gt_helper_detach(void)
{
	const struct rlimit no_core = {0, 0};
	int nothing = open("/dev/null", O_RDWR);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &no_core);
	for (int stream = 0; stream <= STDERR_FILENO && nothing >= 0; stream++)
		dup2(nothing, stream);
}

_Noreturn static void serve(gt_helper_job *job, void *context, int descriptor)
{
	FILE *answer = fdopen(descriptor, "w");

	gt_helper_detach();
	if (!answer)
		_exit(1);
	setvbuf(answer, NULL, _IOLBF, 0);

	int failed = job(context, answer);

	fputs(VERDICT, answer);
	GT_HELPER_ROW(answer, failed ? gt_error() : "");
	_exit(fflush(answer) ? 1 : 0);
}

/* False when the time ran out. */
static bool gather(int descriptor, int64_t limit_ns, struct gt_text *text)
{
	int64_t deadline = gt_now_ns() + limit_ns;
	char block[65536];

	for (bool has_verdict = false; !has_verdict || text->data[text->length - 1] != '\n';) {
		struct pollfd waited = {descriptor, POLLIN, 0};
		int64_t left_ms = (deadline - gt_now_ns()) / GT_NS_PER_MS;

		if (left_ms <= 0)
			return false;
		if (poll(&waited, 1, left_ms < 1000 ? (int)left_ms : 1000) <= 0)
			continue;

		ssize_t got = read(descriptor, block, sizeof(block));

		if (got <= 0)
			break;
		gt_text_append(text, block, (size_t)got);
		has_verdict |= memchr(block, VERDICT[0], (size_t)got) != NULL;
	}
	return true;
}

/* A process stuck in a driver may outlast SIGKILL, and is then left to the system. */
int gt_helper_reap(pid_t child)
{
	int status = 0;

	kill(child, SIGKILL);
	for (int waited = 0; waited < REAP_LIMIT_MS && !waitpid(child, &status, WNOHANG); waited++)
		usleep(1000);
	return status;
}

int gt_helper_run(const char *what, gt_helper_job *job, void *context, int64_t limit_ns,
		  char **answer)
{
	struct gt_text text = {0};
	int ends[2];

	*answer = NULL;
	if (pipe2(ends, O_CLOEXEC))
		return gt_fail("cannot start %s: %s", what, strerror(errno));
	fflush(NULL);

	pid_t child = fork();

	if (child == 0)
		serve(job, context, ends[1]);
	if (child < 0)
		gt_error_set("cannot start %s: %s", what, strerror(errno));
	close(ends[1]);

	bool in_time = child > 0 && gather(ends[0], limit_ns, &text);

	close(ends[0]);
	*answer = gt_text_take(&text);
	if (child < 0)
		return -1;

	int status = gt_helper_reap(child);
	char *last_end = strrchr(*answer, '\n');

	*(last_end ? last_end + 1 : *answer) = '\0';

	char *verdict = strchr(*answer, VERDICT[0]);

	if (verdict) {
		*verdict++ = '\0';
		return *verdict == '\n' ? 0 : gt_fail("%.*s", (int)strcspn(verdict, "\n"), verdict);
	}
	if (!in_time)
		return gt_fail("%s gave no answer in %s", what, gt_scaled(limit_ns, "ns").text);
	if (WIFSIGNALED(status))
		return gt_fail("%s crashed (%s)", what, strsignal(WTERMSIG(status)));
	return gt_fail("%s ended early, with status %d", what, WEXITSTATUS(status));
}

#include "base/helper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/shared/clock.h"
#include "base/text.h"
#include "base/units.h"

/* The last row tells how the job went, so that its exit status need not be waited for. */
#define VERDICT "\x01"
#define LARGEST_LATE_ANSWER (1 << 20)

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

_Noreturn static void serve(gt_helper_job *job, void *context, int descriptor)
{
	FILE *answer = fdopen(descriptor, "w");

	if (!answer || !freopen("/dev/null", "r", stdin))
		_exit(1);
	setvbuf(answer, NULL, _IOLBF, 0);

	int failed = job(context, answer);

	fputs(VERDICT, answer);
	GT_HELPER_ROW(answer, failed ? gt_error() : "");
	_exit(fflush(answer) ? 1 : 0);
}

/* False when the time ran out. */
static bool gather(int descriptor, int64_t deadline, struct gt_text *text)
{
	char block[65536];

	for (bool has_verdict = false; !has_verdict || text->data[text->length - 1] != '\n';) {
		struct pollfd waited = {descriptor, POLLIN, 0};
		int64_t left_ms = (deadline - gt_now_ns()) / GT_NS_PER_MS;
		bool ready = poll(&waited, 1, (int)gt_clamp((double)left_ms, 0, 1000)) > 0;

		/* Another helper may have used up the time while this one's answer lay waiting. */
		if (left_ms <= 0 && (!ready || text->length > LARGEST_LATE_ANSWER))
			return false;
		if (!ready)
			continue;

		ssize_t got = read(descriptor, block, sizeof(block));

		if (got <= 0)
			break;
		gt_text_append(text, block, (size_t)got);
		has_verdict |= memchr(block, VERDICT[0], (size_t)got) != NULL;
	}
	return true;
}

struct gt_helper gt_helper_start(const char *what, gt_helper_job *job, void *context)
{
	struct gt_helper helper = {.pid = -1, .started_ns = gt_now_ns()};
	int ends[2];

	snprintf(helper.what, sizeof(helper.what), "%s", what);
	if (pipe2(ends, O_CLOEXEC)) {
		helper.error = errno;
		return helper;
	}
	helper.pid = gt_child_fork(what, SIGKILL);
	helper.error = errno;
	if (helper.pid == 0)
		serve(job, context, ends[1]);
	helper.answer = ends[0];
	close(ends[1]);
	if (helper.pid < 0)
		close(ends[0]);
	return helper;
}

int gt_helper_finish(const struct gt_helper *helper, int64_t limit_ns, char **answer)
{
	struct gt_text text = {0};
	bool in_time =
		helper->pid > 0 && gather(helper->answer, helper->started_ns + limit_ns, &text);

	*answer = gt_text_take(&text);
	if (helper->pid < 0)
		return gt_fail("cannot start %s: %s", helper->what, strerror(helper->error));
	close(helper->answer);

	int status = gt_child_reap(helper->pid);
	char *last_end = strrchr(*answer, '\n');

	*(last_end ? last_end + 1 : *answer) = '\0';

	char *verdict = strchr(*answer, VERDICT[0]);

	if (verdict) {
		*verdict++ = '\0';
		return *verdict == '\n' ? 0 : gt_fail("%.*s", (int)strcspn(verdict, "\n"), verdict);
	}
	if (!in_time)
		return gt_fail("%s gave no answer in %s", helper->what,
			       gt_scaled(limit_ns, "ns").text);
	return gt_child_fail(helper->what, status);
}

int gt_helper_run(const char *what, gt_helper_job *job, void *context, int64_t limit_ns,
		  char **answer)
{
	struct gt_helper helper = gt_helper_start(what, job, context);

	return gt_helper_finish(&helper, limit_ns, answer);
}

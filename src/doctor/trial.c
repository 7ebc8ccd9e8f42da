#include "doctor/trial.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/files.h"
#include "base/shared/clock.h"
#include "base/signals.h"
#include "base/temporary.h"
#include "doctor/place.h"

#define RUN_FILE "trial" GT_RUNFILE_SUFFIX
#define LAST_WORDS_BYTES 400

static char *path_in(const struct gt_trial *trial, const char *name)
{
	return gt_format("%s/%s", trial->folder, name);
}

/* Each trial reads the same input, where that is a file. */
static void redirect(const struct gt_trial *trial)
{
	GT_AUTO_FREE char *log = path_in(trial, "log"), *input = realpath("/proc/self/fd/0", NULL);
	struct stat file;
	bool is_file = input && fstat(STDIN_FILENO, &file) == 0 && S_ISREG(file.st_mode);

	dup2(open(is_file ? input : "/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), STDERR_FILENO);
}

_Noreturn static void perform(const struct gt_trial *trial, struct gt_request request)
{
	if (trial->mask)
		sigprocmask(SIG_SETMASK, trial->mask, NULL);
	redirect(trial);
	request.is_trial = request.keeping.no_ledger = true;
	request.bare = trial->bare;
	request.limits.locate = trial->locate;

	struct gt_session session;
	struct gt_runfile *file = NULL;
	int status;

	if (gt_session_open(&session, &request) == 0 && gt_session_start(&session) == 0) {
		gt_session_run(&session);
		gt_session_locate(&session);
		file = session.has_run ? gt_session_finish(&session, &status) : NULL;
	}
	if (!file || gt_file_move(file->path, path_in(trial, RUN_FILE)))
		gt_file_replace(path_in(trial, "refusal"), gt_error(), strlen(gt_error()));
	gt_session_close(&session);
	_exit(0);
}

int gt_trial_start(struct gt_trial *trial, const struct gt_request *request)
{
	trial->folder = gt_folder_temporary();
	if (!trial->folder)
		return -1;
	trial->child = gt_child_fork("a trial run", SIGTERM);
	if (trial->child == 0)
		perform(trial, *request);
	return trial->child < 0 ? -1 : 0;
}

/* False when we were told to end, which the child is then told too. */
static bool wait_for(struct gt_trial *trial)
{
	sigset_t signals = gt_ending_signals((const int[]){SIGCHLD, 0}), before;
	bool told = false;

	gt_drop_ignored_signals(&signals);
	sigprocmask(SIG_BLOCK, &signals, &before);
	while (waitpid(trial->child, NULL, WNOHANG) == 0) {
		int number = sigtimedwait(&signals, NULL, &(struct timespec){0, 50 * GT_NS_PER_MS});

		if (number > 0 && number != SIGCHLD) {
			told = true;
			kill(trial->child, SIGTERM);
		}
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	trial->child = 0;
	return !told;
}

static char *last_line(const char *path)
{
	char text[LAST_WORDS_BYTES + 1] = "";
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	off_t size = lseek(descriptor, 0, SEEK_END);
	ssize_t length = pread(descriptor, text, LAST_WORDS_BYTES,
			       size > LAST_WORDS_BYTES ? size - LAST_WORDS_BYTES : 0);

	while (length > 0 && text[length - 1] == '\n')
		text[--length] = '\0';
	if (descriptor >= 0)
		close(descriptor);

	const char *start = strrchr(text, '\n');

	return gt_strdup(start ? start + 1 : text);
}

int gt_trial_finish(struct gt_trial *trial)
{
	if (!wait_for(trial))
		return gt_fail("interrupted");

	GT_AUTO_FREE char *log = path_in(trial, "log"), *run = path_in(trial, RUN_FILE);
	GT_AUTO_FREE char *path = path_in(trial, "refusal"),
			  *refusal = gt_file_read(path, 65536, NULL);

	trial->last_words = last_line(log);
	if (refusal)
		gt_error_set("%s", refusal);
	else if (access(run, F_OK))
		gt_error_set("the session ended with no run; %s", trial->last_words);
	else
		trial->file = gt_runfile_open(run);
	return trial->file ? 0 : -1;
}

void gt_trial_free(struct gt_trial *trial)
{
	if (trial->child > 0) {
		kill(trial->child, SIGTERM);
		wait_for(trial);
	}
	gt_runfile_close(trial->file);
	if (trial->folder)
		gt_folder_remove(trial->folder);
	free(trial->folder);
	free(trial->last_words);
	*trial = (struct gt_trial){0};
}

#include "cli/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/protected.h"
#include "base/text.h"
#include "run/ledger/ledger.h"

#define OUTPUT_OPTION                                                                              \
	{                                                                                          \
		"output", 'o', "FILE", gt_read_text, offsetof(struct gt_output, path),             \
			"write to FILE; - is standard output"                                      \
	}

const struct gt_option gt_output_options[] = {OUTPUT_OPTION, {0}};

const struct gt_option gt_table_or_json_options[] = {
	{"format", 'f', "FORMAT", gt_read_text, offsetof(struct gt_output, format),
	 "table or json"},
	OUTPUT_OPTION,
	{0},
};

static bool names_file(const struct gt_output *output)
{
	return output->path && !gt_same(output->path, "-");
}

static bool is_in_ledger(const char *path)
{
	GT_AUTO_FREE char *folder = gt_ledger_folder(), *target = realpath(path, NULL);
	GT_AUTO_FREE char *ledger = folder && target ? realpath(folder, NULL) : NULL;
	const char *rest = ledger && gt_starts_with(target, ledger) ? target + strlen(ledger) : "";

	return gt_starts_with(rest, "/ledger.db") || gt_starts_with(rest, "/runs/") ||
	       gt_starts_with(rest, "/notes/") || gt_starts_with(rest, "/calibrations/");
}

int gt_output_check(const char *path)
{
	if (is_in_ledger(path))
		return gt_fail("the output would overwrite %s itself, which is a part of the "
			       "ledger; give -o another name",
			       path);
	return gt_check_not_input(path);
}

static int fail_to_write(const struct gt_output *output)
{
	bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;

	if (!names_file(output))
		return gt_fail("cannot write the report: %s", strerror(errno));
	return gt_fail("cannot write %s: %s; give -o a file in a folder that %s", output->path,
		       strerror(errno), is_full ? "has room" : "exists and is yours");
}

bool gt_output_is_plain_file(const struct gt_output *output)
{
	const char *path = output->path;
	struct stat status;

	return names_file(output) && !gt_starts_with(path, "/dev/std") &&
	       !gt_starts_with(path, "/dev/fd/") && !gt_starts_with(path, "/proc/") &&
	       (stat(path, &status) || S_ISREG(status.st_mode));
}

/* A stream of our own, since standard error has no buffer. */
static int open_descriptor(struct gt_output *output, FILE *by_default)
{
	if (!names_file(output))
		return fcntl(output->path ? STDOUT_FILENO : fileno(by_default), F_DUPFD_CLOEXEC, 0);
	if (!gt_output_is_plain_file(output))
		return open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);

	/* Only a trial, since a draft that lay there throughout a run could be left by a kill. */
	int descriptor = gt_draft_open(&output->draft, output->path);

	gt_draft_discard(&output->draft);
	if (descriptor < 0)
		return -1;
	close(descriptor);
	output->is_replaced = true;
	return open("/dev/null", O_WRONLY | O_CLOEXEC);
}

int gt_output_open(struct gt_output *output, FILE *by_default)
{
	if (names_file(output) && gt_output_check(output->path))
		return -1;

	int descriptor = open_descriptor(output, by_default);

	output->started = false;
	output->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
	return output->stream ? 0 : fail_to_write(output);
}

static int open_draft(struct gt_output *output)
{
	int descriptor = gt_draft_open(&output->draft, output->path);
	int failed = descriptor < 0 || ftruncate(descriptor, 0) ||
				     dup3(descriptor, fileno(output->stream), O_CLOEXEC) < 0
			     ? fail_to_write(output)
			     : 0;

	if (descriptor >= 0)
		close(descriptor);
	return failed;
}

FILE *gt_output_start(struct gt_output *output)
{
	/* More inputs may be known by now. After a failure the stream leads nowhere. */
	if (output->is_replaced && !output->started &&
	    (gt_output_check(output->path) || open_draft(output)))
		output->failure = gt_strdup(gt_error());
	output->started = true;
	return output->stream;
}

int gt_output_flush(struct gt_output *output)
{
	if (output->failure)
		return gt_fail("%s", output->failure);
	/* A reader such as `head` that has seen enough is no failure. */
	if (fflush(output->stream) || ferror(output->stream))
		return errno == EPIPE ? 0 : fail_to_write(output);
	/* NFS tells of a full disk only when a descriptor is closed. */
	return output->draft.path && (close(dup(fileno(output->stream))) ||
				      gt_draft_commit(&output->draft))
		       ? fail_to_write(output)
		       : 0;
}

int gt_output_close(struct gt_output *output)
{
	int failed = output->stream ? gt_output_flush(output) : 0;

	gt_output_discard(output);
	return failed;
}

void gt_output_discard(struct gt_output *output)
{
	if (output->stream)
		fclose(output->stream);
	output->stream = NULL;
	gt_draft_discard(&output->draft);
	gt_set_text(&output->failure, NULL);
}

int gt_output_check_extension(const struct gt_output *output, const char *formats)
{
	static const char *const others[] = {"csv", "tsv",     "json", "jsonl",  "yaml",   "yml",
					     "xml", "html",    "htm",  "xls",    "xlsx",   "ods",
					     "doc", "docx",    "pdf",  "png",    "jpg",    "svg",
					     "db",  "sqlite",  "gz",   "bz2",    "xz",     "zst",
					     "zip", "parquet", "h5",   "gtally", "pftrace"};
	const char *dot = output->path && !output->format ? strrchr(output->path, '.') : NULL;

	for (size_t i = 0; dot && i < GT_COUNT(others); i++)
		if (strcasecmp(dot + 1, others[i]) == 0)
			return gt_fail("this command writes no %s file; give -o another extension, "
				       "or -f one of %s",
				       dot, formats);
	return 0;
}

int gt_output_choose(const struct gt_output *output, const char *const *formats, size_t count)
{
	const char *dot = output->path ? strrchr(output->path, '.') : NULL;
	GT_AUTO_TEXT struct gt_text names = {0};

	if (output->format) {
		int position = gt_choose_word(formats, count, output->format);

		return position < 0 ? gt_fail("--format: %s", gt_error()) : position;
	}
	for (size_t i = 0; dot && i < count; i++) {
		if (strcasecmp(dot + 1, formats[i]) == 0 ||
		    (strcasecmp(dot, ".md") == 0 && gt_same(formats[i], "markdown")))
			return (int)i;
		gt_text_add(&names, "%s%s", i ? ", " : "", formats[i]);
	}
	return gt_output_check_extension(output, names.data);
}

int gt_output_wants_json(const struct gt_output *output)
{
	static const char *const formats[] = {"table", "json"};

	return gt_output_choose(output, formats, GT_COUNT(formats));
}

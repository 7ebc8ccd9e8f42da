#include "formats/in/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

#define FIRST_CAPACITY (128 << 10)
#define BLOCK 32768

static ssize_t read_some(int descriptor, void *into, size_t room)
{
	ssize_t got;

	do
		got = read(descriptor, into, room);
	while (got < 0 && errno == EINTR);
	return got;
}

static int refill(struct gt_lines *lines)
{
	lines->end -= lines->start;
	memmove(lines->buffer, lines->buffer + lines->start, lines->end);
	lines->start = 0;
	if (lines->end >= GT_LONGEST_LINE) {
		lines->number++;
		return gt_lines_fail(lines, "the line is longer than the limit of %d MiB",
				     GT_LONGEST_LINE >> 20);
	}
	if (lines->end == lines->capacity)
		lines->buffer = gt_realloc(lines->buffer, (lines->capacity *= 2) + 1, 1);

	ssize_t got = read_some(lines->descriptor, lines->buffer + lines->end,
				lines->capacity - lines->end);

	if (got < 0)
		return gt_fail("cannot read %s: %s", lines->name, strerror(errno));
	lines->end += (size_t)got;
	lines->buffer[lines->end] = '\0';
	lines->drained = !got;
	return 0;
}

int gt_lines_open(struct gt_lines *lines, const char *path, const char *name)
{
	*lines = (struct gt_lines){.descriptor = open(path, O_RDONLY | O_CLOEXEC),
				   .name = name,
				   .buffer = gt_realloc(NULL, FIRST_CAPACITY + 1, 1),
				   .capacity = FIRST_CAPACITY};
	if (lines->descriptor < 0)
		return gt_fail("cannot read %s: %s", name, strerror(errno));
	if (refill(lines))
		return -1;
	/* A progress bar has carriage returns too, so one line feed settles it. */
	lines->line_end =
		memchr(lines->buffer, '\n', lines->end) || !memchr(lines->buffer, '\r', lines->end)
			? '\n'
			: '\r';
	return 0;
}

/* Drops NULs, and the colour codes of a terminal's log. Gives the new end. */
static char *clean(char *text, const char *end)
{
	char *out = text;

	for (const char *at = text; at < end; at++) {
		if (*at == '\x1b' && at[1] == '[') {
			const char *last = at + 2 + strspn(at + 2, "0123456789;?");

			at = last < end ? last : end - 1;
		} else if (*at) {
			*out++ = *at;
		}
	}
	*out = '\0';
	return out;
}

int gt_lines_next(struct gt_lines *lines)
{
	char *end;

	if (lines->again) {
		lines->again = false;
		return 1;
	}
	while (!(end = memchr(lines->buffer + lines->start, lines->line_end,
			      lines->end - lines->start)) &&
	       !lines->drained)
		if (refill(lines))
			return -1;
	if (lines->start == lines->end)
		return 0;
	lines->text = lines->buffer + lines->start;
	lines->unended = !end;
	lines->start = end ? (size_t)(end + 1 - lines->buffer) : lines->end;
	end = end ? end : lines->buffer + lines->end;
	while (end > lines->text && (end[-1] == '\r' || end[-1] == '\x1a' || !end[-1]))
		end--;
	*end = '\0';
	if (strchrnul(lines->text, '\x1b') < end)
		end = clean(lines->text, end);
	/* Files that were joined have a byte order mark in the middle. */
	while (lines->text[0] == '\xef' && gt_starts_with(lines->text, "\xef\xbb\xbf"))
		lines->text += 3;
	lines->length = (size_t)(end - lines->text);
	lines->number++;
	return 1;
}

void gt_lines_close(struct gt_lines *lines)
{
	if (lines->buffer && lines->descriptor >= 0)
		close(lines->descriptor);
	free(lines->buffer);
	lines->buffer = NULL;
}

int gt_lines_locate(const struct gt_lines *lines)
{
	return lines->number ? gt_fail("%s:%" PRId64 ": %s", lines->name, lines->number, gt_error())
			     : gt_fail("%s: %s", lines->name, gt_error());
}

static const char *wide_encoding(const char *head, ssize_t length)
{
	if (length < 4)
		return NULL;
	if (!memcmp(head, "\xff\xfe\0\0", 4))
		return "UTF-32LE";
	if (!memcmp(head, "\xff\xfe", 2) || (head[0] && !head[1] && head[2] && !head[3]))
		return "UTF-16LE";
	if (!memcmp(head, "\xfe\xff", 2) || (!head[0] && head[1] && !head[2] && head[3]))
		return "UTF-16BE";
	return NULL;
}

/* Leaves in `block` the bytes of a character that is not whole yet. Sets errno alone. */
static int convert(iconv_t converter, char *block, size_t *length, int out)
{
	char converted[2 * BLOCK], *from = block, *to = converted;
	size_t room = sizeof(converted);

	if (iconv(converter, &from, length, &to, &room) == (size_t)-1 && errno != EINVAL)
		return -1;
	memmove(block, from, *length);
	return gt_write_all(out, converted, (size_t)(to - converted));
}

static int copy_as_utf8(int in, int out)
{
	char block[BLOCK];
	size_t length = 0;
	ssize_t got = 0;

	while (length < 4 && (got = read_some(in, block + length, BLOCK - length)) > 0)
		length += (size_t)got;

	const char *encoding = wide_encoding(block, (ssize_t)length);
	iconv_t converter = encoding ? iconv_open("UTF-8", encoding) : NULL;

	if ((intptr_t)converter == -1)
		return -1;
	while (got >= 0 && length) {
		if (encoding ? convert(converter, block, &length, out)
			     : gt_write_all(out, block, length)) {
			got = -1;
			break;
		}
		length = encoding ? length : 0;
		got = read_some(in, block + length, BLOCK - length);
		length = got > 0 ? length + (size_t)got : 0;
	}
	if (encoding)
		iconv_close(converter);
	return got < 0 ? -1 : 0;
}

char *gt_plain_file(const char *path, const char *spare)
{
	bool standard = gt_same(path, "-");
	int in = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC), out = -1;
	struct stat status;
	char head[4] = {0}, *plain = NULL;

	if (in >= 0 && !standard && !fstat(in, &status) && S_ISREG(status.st_mode) &&
	    !wide_encoding(head, pread(in, head, sizeof(head), 0)))
		plain = gt_strdup(path);
	else if (in >= 0 &&
		 (out = open(spare, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) >= 0 &&
		 !copy_as_utf8(in, out))
		plain = gt_strdup(spare);
	else
		gt_error_set("cannot %s %s: %s", out < 0 ? "read" : "make a plain copy of", path,
			     strerror(errno));
	if (in >= 0)
		close(in);
	if (out >= 0)
		close(out);
	return plain;
}

char *gt_trim(char *text)
{
	text += strspn(text, " \t");
	for (size_t length = strlen(text); length && strchr(" \t", text[length - 1]);)
		text[--length] = '\0';
	return text;
}

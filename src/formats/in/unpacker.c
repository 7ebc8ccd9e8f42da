#include "formats/in/unpacker.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/text.h"

#define BLOCK_SIZE (64 << 10)
#define MAGIC_SIZE 4
/* Has zlib expect gzip's header. */
#define GZIP_WINDOW (MAX_WBITS + 16)

enum packing {
	PLAIN,
	GZIP,
	ZSTD
};

struct gt_unpacker {
	const char *path;
	int descriptor;
	enum packing packing;
	z_stream gzip;
	ZSTD_DCtx *zstd;
	bool in_frame; /* what was begun has not ended */
	size_t start, end;
	unsigned char block[BLOCK_SIZE];
};

static enum packing packing_of(const unsigned char *start, size_t length)
{
	if (length < MAGIC_SIZE)
		return PLAIN;
	if (!memcmp(start, "\x1f\x8b", 2))
		return GZIP;
	/* pzstd begins with a frame that is to be skipped. */
	return !memcmp(start, "\x28\xb5\x2f\xfd", 4) || !memcmp(start, "\x50\x2a\x4d\x18", 4)
		       ? ZSTD
		       : PLAIN;
}

bool gt_is_compressed(const char *path)
{
	unsigned char start[MAGIC_SIZE];
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);

	if (descriptor < 0)
		return false;

	ssize_t got = read(descriptor, start, sizeof(start));

	close(descriptor);
	return got > 0 && packing_of(start, (size_t)got) != PLAIN;
}

size_t gt_unpacked_length(const char *name)
{
	static const char *const endings[] = {".gz", ".zst", ".zstd"};

	for (size_t i = 0; i < GT_COUNT(endings); i++)
		if (gt_ends_with(name, endings[i]))
			return strlen(name) - strlen(endings[i]);
	return strlen(name);
}

bool gt_unpacked_ends_with(const char *name, const char *ending)
{
	size_t length = gt_unpacked_length(name), size = strlen(ending);

	return length >= size && !memcmp(name + length - size, ending, size);
}

/* Adds to the block. The number of bytes, or -1. */
static ssize_t refill(struct gt_unpacker *unpacker)
{
	if (unpacker->start == unpacker->end)
		unpacker->start = unpacker->end = 0;

	ssize_t got = read(unpacker->descriptor, unpacker->block + unpacker->end,
			   BLOCK_SIZE - unpacker->end);

	if (got < 0)
		return gt_fail("cannot read %s: %s", unpacker->path, strerror(errno));
	unpacker->end += (size_t)got;
	return got;
}

struct gt_unpacker *gt_unpacker_open(const char *path)
{
	struct gt_unpacker *unpacker = gt_alloc(1, sizeof(*unpacker));
	ssize_t got = 1;

	unpacker->path = path;
	unpacker->descriptor =
		gt_same(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (unpacker->descriptor < 0)
		got = gt_fail("cannot read %s: %s", path, strerror(errno));
	while (got > 0 && unpacker->end < MAGIC_SIZE)
		got = refill(unpacker);
	unpacker->packing = packing_of(unpacker->block, unpacker->end);
	if ((unpacker->packing == GZIP && inflateInit2(&unpacker->gzip, GZIP_WINDOW) != Z_OK) ||
	    (unpacker->packing == ZSTD && !(unpacker->zstd = ZSTD_createDCtx())))
		got = gt_fail("there is no memory to unpack %s", path);
	if (got >= 0)
		return unpacker;
	gt_unpacker_close(unpacker);
	return NULL;
}

static int damaged(const struct gt_unpacker *unpacker, const char *why)
{
	return gt_fail("%s cannot be unpacked (%s); use another copy of the file", unpacker->path,
		       why);
}

/* Each of these takes what it can from the block, and gives the number of bytes made, or -1. */

static ssize_t step_gzip(struct gt_unpacker *unpacker, char *into, size_t room)
{
	z_stream *stream = &unpacker->gzip;

	/* Files that were joined are several members, and zeros may pad the last. */
	while (!unpacker->in_frame && unpacker->start < unpacker->end &&
	       !unpacker->block[unpacker->start])
		unpacker->start++;
	if (!unpacker->in_frame && unpacker->start == unpacker->end)
		return 0;
	stream->next_in = unpacker->block + unpacker->start;
	stream->avail_in = (uInt)(unpacker->end - unpacker->start);
	stream->next_out = (Bytef *)into;
	stream->avail_out = (uInt)room;

	int status = inflate(stream, Z_NO_FLUSH);

	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
		return damaged(unpacker, gt_or(stream->msg, "zlib failed"));
	unpacker->start = unpacker->end - stream->avail_in;
	unpacker->in_frame = status != Z_STREAM_END;
	if (status == Z_STREAM_END)
		inflateReset(stream);
	return (ssize_t)(room - stream->avail_out);
}

static ssize_t step_zstd(struct gt_unpacker *unpacker, char *into, size_t room)
{
	ZSTD_inBuffer in = {unpacker->block, unpacker->end, unpacker->start};
	ZSTD_outBuffer out = {into, room, 0};

	if (!unpacker->in_frame && unpacker->start == unpacker->end)
		return 0;

	size_t status = ZSTD_decompressStream(unpacker->zstd, &out, &in);

	if (ZSTD_isError(status))
		return damaged(unpacker, ZSTD_getErrorName(status));
	unpacker->start = in.pos;
	unpacker->in_frame = status != 0;
	return (ssize_t)out.pos;
}

static ssize_t step_plain(struct gt_unpacker *unpacker, char *into, size_t room)
{
	size_t count =
		unpacker->end - unpacker->start < room ? unpacker->end - unpacker->start : room;

	memcpy(into, unpacker->block + unpacker->start, count);
	unpacker->start += count;
	return (ssize_t)count;
}

ssize_t gt_unpacker_read(struct gt_unpacker *unpacker, char *into, size_t room)
{
	static ssize_t (*const steps[])(struct gt_unpacker *, char *, size_t) = {
		[PLAIN] = step_plain, [GZIP] = step_gzip, [ZSTD] = step_zstd};

	for (;;) {
		ssize_t made = steps[unpacker->packing](unpacker, into, room);

		if (made)
			return made;

		ssize_t got = unpacker->start == unpacker->end ? refill(unpacker) : 1;

		if (got <= 0)
			return got;
	}
}

bool gt_unpacker_was_cut(const struct gt_unpacker *unpacker)
{
	return unpacker->in_frame;
}

void gt_unpacker_close(struct gt_unpacker *unpacker)
{
	if (!unpacker)
		return;
	if (unpacker->descriptor >= 0)
		close(unpacker->descriptor);
	if (unpacker->packing == GZIP)
		inflateEnd(&unpacker->gzip);
	ZSTD_freeDCtx(unpacker->zstd);
	free(unpacker);
}

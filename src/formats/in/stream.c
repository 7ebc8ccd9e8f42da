#include "formats/in/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "formats/in/unpacker.h"

#define BLOCK_SIZE (64 << 10)
/* A program's own output may come before its profiler's. */
#define LONGEST_PREAMBLE_MIB 16
#define LARGEST_STREAM_GIB 2
/* A compressed file may be larger, up to this many times its own size. */
#define MOST_EXPANSION 200
#define REMEDY "save it to a plain file, and name that"

bool gt_is_stream(const char *path)
{
	struct stat status;

	return gt_same(path, "-") ||
	       (!stat(path, &status) && (!S_ISREG(status.st_mode) || gt_is_compressed(path)));
}

struct copying {
	const char *path;
	struct gt_unpacker *from;
	int to;
	uint64_t copied;
};

/* 1 once more than `size` is copied, 0 at the stream's end, or -1. */
static int copy_beyond(struct copying *copying, uint64_t size)
{
	char block[BLOCK_SIZE];

	while (copying->copied <= size) {
		ssize_t got = gt_unpacker_read(copying->from, block, sizeof(block));

		if (got <= 0)
			return (int)got;
		if (gt_write_all(copying->to, block, (size_t)got))
			return gt_fail("cannot copy %s: %s; set TMPDIR to a folder with more space",
				       copying->path, strerror(errno));
		copying->copied += (uint64_t)got;
	}
	return 1;
}

static int copy_in_stages(struct copying *copying, const char *copy,
			  int (*look)(const char *path, const char *copy))
{
	static const uint64_t stages[] = {BLOCK_SIZE, LONGEST_PREAMBLE_MIB << 20};
	int known = 0, more;

	for (size_t i = 0; i < GT_COUNT(stages) && !known; i++) {
		if ((more = copy_beyond(copying, stages[i])) <= 0)
			return more;
		if ((known = look(copying->path, copy)) < 0)
			return -1;
	}
	if (!known)
		return gt_fail("%s has no table of kernels in its first %d MiB, which is the limit "
			       "for a stream or a compressed file; " REMEDY,
			       copying->path, LONGEST_PREAMBLE_MIB);

	struct stat status;
	int64_t packed = stat(copying->path, &status) ? 0 : status.st_size;
	int64_t most_gib = LARGEST_STREAM_GIB + (packed * MOST_EXPANSION >> 30);

	more = copy_beyond(copying, (uint64_t)most_gib << 30);
	return more > 0 ? gt_fail("%s is longer than the limit of %d GiB for a stream; " REMEDY,
				  copying->path, (int)most_gib)
			: more;
}

int gt_stream_copy(const char *path, const char *copy,
		   int (*look)(const char *path, const char *copy))
{
	struct copying copying = {.path = path, .from = gt_unpacker_open(path)};

	if (!copying.from)
		return -1;
	copying.to = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	int failed = copying.to < 0 ? gt_fail("cannot write %s: %s", copy, strerror(errno))
				    : copy_in_stages(&copying, copy, look);

	failed = failed ? failed : gt_unpacker_was_cut(copying.from);
	gt_unpacker_close(copying.from);
	if (copying.to >= 0)
		close(copying.to);
	return failed;
}

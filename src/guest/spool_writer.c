#include "guest/spool_writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Reserves the disk space first: a full disk is then an error here, and no SIGBUS later. */
static void *map_chunk(int descriptor, size_t index)
{
	off_t start = (off_t)(index * GT_SPOOL_CHUNK);
	struct rlimit limit;

	/* Growing past `ulimit -f` would kill the program with SIGXFSZ. */
	if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)start + GT_SPOOL_CHUNK > limit.rlim_cur)
		return NULL;
	if (posix_fallocate(descriptor, start, GT_SPOOL_CHUNK))
		return NULL;

	void *chunk =
		mmap(NULL, GT_SPOOL_CHUNK, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, start);

	return chunk == MAP_FAILED ? NULL : chunk;
}

int gt_spool_create(struct gt_spool_writer *writer, const char *folder)
{
	*writer = (struct gt_spool_writer){.used = sizeof(*writer->status)};
	if (snprintf(writer->path, sizeof(writer->path), "%s/" GT_SPOOL_PREFIX "%ld-XXXXXX", folder,
		     (long)getpid()) >= (int)sizeof(writer->path))
		return -1;

	int descriptor = mkostemp(writer->path, O_CLOEXEC);

	if (descriptor < 0)
		return -1;
	/* The mapping keeps the lock, which tells the session that the writer is alive. */
	flock(descriptor, LOCK_SH | LOCK_NB);
	/* On failure the empty file stays, and tells the session that a collector had no room. */
	writer->chunk = map_chunk(descriptor, 0);
	writer->status = (struct gt_spool_status *)(void *)writer->chunk;
	close(descriptor);
	return writer->chunk ? 0 : -1;
}

static int start_next_chunk(struct gt_spool_writer *writer)
{
	int descriptor = open(writer->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);

	if (descriptor < 0)
		return -1;

	char *next = map_chunk(descriptor, writer->chunk_index + 1);

	close(descriptor);
	if (!next)
		return -1;
	gt_spool_commit(writer, GT_RECORD_CHUNK_END, 0);
	/* The first chunk stays mapped for its status block. */
	if (writer->chunk_index++)
		munmap(writer->chunk, GT_SPOOL_CHUNK);
	writer->chunk = next;
	writer->used = 0;
	return 0;
}

void *gt_spool_reserve(struct gt_spool_writer *writer, size_t size)
{
	if (!writer->chunk)
		return NULL;

	bool fits = writer->used + gt_record_span(size) + gt_record_span(0) <= GT_SPOOL_CHUNK;

	/* Once full, always full: later records could refer to ones that were dropped. */
	if (!writer->full && !fits && size <= GT_SPOOL_LARGEST_BODY)
		writer->full = start_next_chunk(writer) != 0;
	if (writer->full || size > GT_SPOOL_LARGEST_BODY) {
		writer->status->dropped++;
		return NULL;
	}
	return writer->chunk + writer->used + sizeof(uint64_t);
}

void gt_spool_commit(struct gt_spool_writer *writer, enum gt_record_type type, size_t size)
{
	uint64_t *head = (uint64_t *)(void *)(writer->chunk + writer->used);

	__atomic_store_n(head, gt_record_head(type, head + 1, size), __ATOMIC_RELEASE);
	writer->used += gt_record_span(size);
}

static size_t text_length(const char *text)
{
	return text ? strnlen(text, GT_SPOOL_LONGEST_TEXT) : 0;
}

void gt_spool_write(struct gt_spool_writer *writer, enum gt_record_type type, const void *fields,
		    const char *const *texts)
{
	size_t size = gt_record_layouts[type].size, text_count = gt_record_layouts[type].text_count;
	size_t total = size;

	for (size_t i = 0; i < text_count; i++)
		total += text_length(texts[i]) + 1;

	char *out = gt_spool_reserve(writer, total);

	if (!out)
		return;
	out = mempcpy(out, fields, size);
	for (size_t i = 0; i < text_count; i++)
		out = (char *)mempcpy(out, texts[i] ? texts[i] : "", text_length(texts[i])) + 1;
	gt_spool_commit(writer, type, total);
}

void gt_spool_release(struct gt_spool_writer *writer)
{
	if (writer->chunk_index)
		munmap(writer->chunk, GT_SPOOL_CHUNK);
	if (writer->status)
		munmap(writer->status, GT_SPOOL_CHUNK);
	*writer = (struct gt_spool_writer){0};
}

#include "record/spool_reader.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The span of the whole record at `words`, or 0. */
static size_t parse(const uint64_t *words, size_t available, struct gt_record *record)
{
	uint32_t type = words[0] & 0xff;
	size_t size = (words[0] >> 8) & 0xffffff;

	if (type == GT_RECORD_NONE || type >= GT_RECORD_TYPE_COUNT ||
	    gt_record_span(size) > available || words[0] != gt_record_head(type, words + 1, size))
		return 0;
	*record = (struct gt_record){(enum gt_record_type)type, words + 1, size, 0};
	return gt_record_span(size);
}

/* Gives the bytes consumed, which are all of them when the chunk has ended. */
static size_t scan(struct gt_spool_reader *reader, const uint64_t *words, size_t length, bool final,
		   gt_record_handler *handle, void *context)
{
	bool in_damage = false;

	for (size_t at = 0; at + sizeof(*words) <= length;) {
		struct gt_record record;
		size_t span = parse(words + at / sizeof(*words), length - at, &record);

		if (span && record.type == GT_RECORD_CHUNK_END)
			break;
		if (span) {
			record.offset = reader->offset + at;
			if (gt_record_layouts[record.type].defines)
				reader->disposable_from = record.offset + span;
			handle(context, &record);
			in_damage = false;
		} else if (!final) {
			return at;
		} else if (words[at / sizeof(*words)] && !in_damage) {
			reader->damaged++;
			in_damage = true;
		}
		at += span ? span : sizeof(*words);
	}
	return length;
}

static bool read_chunk(struct gt_spool_reader *reader, int descriptor, bool final,
		       gt_record_handler *handle, void *context)
{
	static uint64_t words[GT_SPOOL_CHUNK / sizeof(uint64_t)];
	size_t left = GT_SPOOL_CHUNK - reader->offset % GT_SPOOL_CHUNK;
	off_t offset = (off_t)reader->offset;

	/* Most looks at a live spool find nothing new. */
	if (!final && (pread(descriptor, words, sizeof(*words), offset) < (ssize_t)sizeof(*words) ||
		       !words[0]))
		return false;

	ssize_t got = pread(descriptor, words, left, offset);

	if (got <= 0)
		return false;

	size_t consumed = scan(reader, words, (size_t)got, final, handle, context);

	reader->offset += consumed;
	return consumed == left;
}

static int open_spool(const struct gt_spool_reader *reader)
{
	/* Opened each time, so that a thousand processes need no thousand descriptors. */
	return open(reader->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

void gt_spool_trim(struct gt_spool_reader *reader)
{
	/* Whole chunks alone, and never the first, which has the status block. */
	uint64_t from = (reader->disposable_from / GT_SPOOL_CHUNK + 1) * GT_SPOOL_CHUNK;
	uint64_t to = reader->offset - reader->offset % GT_SPOOL_CHUNK;
	int descriptor = from < to ? open_spool(reader) : -1;

	if (descriptor < 0)
		return;
	fallocate(descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)from,
		  (off_t)(to - from));
	reader->disposable_from = to - 1;
	close(descriptor);
}

bool gt_spool_read(struct gt_spool_reader *reader, bool final, gt_record_handler *handle,
		   void *context)
{
	int descriptor = open_spool(reader);
	struct gt_spool_status status;

	if (descriptor < 0)
		return false;
	if (!reader->offset)
		reader->offset = sizeof(status);
	if (pread(descriptor, &status, sizeof(status), 0) == (ssize_t)sizeof(status))
		reader->status = status;

	bool more = read_chunk(reader, descriptor, final, handle, context);

	close(descriptor);
	return more;
}

bool gt_record_unpack(const struct gt_record *record, const char *texts[GT_RECORD_MOST_TEXTS])
{
	const char *body = record->body;
	size_t size = gt_record_layouts[record->type].size;

	if (record->size < size)
		return false;
	for (size_t i = 0; i < gt_record_layouts[record->type].text_count; i++) {
		const char *end = memchr(body + size, '\0', record->size - size);

		if (!end)
			return false;
		texts[i] = body + size;
		size = (size_t)(end + 1 - body);
	}
	return true;
}

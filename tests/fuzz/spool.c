/* The spool reader, and the session's intake behind it. */
#include "fuzz.h"

#include <string.h>

#include "core/files.h"
#include "session/internal.h"

static struct gt_request request;

static void take(void *context, const struct gt_record *record)
{
	struct gt_session *session = context;

	gt_session_take(session, session->spools.items[0], record);
}

/* Checksums would keep the fuzzer out, so the input is also cut into records that have none. */
static void take_unchecked(struct gt_session *session, const uint8_t *data, size_t size)
{
	for (size_t length; size >= 2; data += 2 + length, size -= 2 + length) {
		length = data[1] < size - 2 ? data[1] : size - 2;

		void *body = memcpy(malloc(length ? length : 1), data + 2, length);

		take(session, &(struct gt_record){.type = data[0] % GT_RECORD_TYPE_COUNT,
						  .body = body,
						  .size = length});
		free(body);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gt_session *session = gt_alloc(1, sizeof(*session));
	struct gt_spool *spool = gt_alloc(1, sizeof(*spool));
	struct gt_spool_reader reader = {.path = as_file(data, size)};

	*session = (struct gt_session){.request = &request,
				       .recovering = true,
				       .folder_lock = -1,
				       .write_failure = gt_strdup("there is no run file")};
	gt_run_init(&session->run);
	*GT_PUSH(session->spools) = spool;
	spool->backend = gt_backends[0];
	gt_spool_read(&reader, false, take, session);
	while (gt_spool_read(&reader, true, take, session))
		;
	take_unchecked(session, data, size);
	gt_spool_free(spool);
	gt_session_close(session);
	return 0;
}

/* The spool reader, and the session's intake behind it. */
#include <string.h>

#include "backends/backend.h"
#include "fuzz.h"
#include "record/intake.h"
#include "record/spool_reader.h"

static struct gt_spool *spool;

static void take(void *intake, const struct gt_record *record)
{
	gt_intake_take(intake, spool, record);
}

/* Checksums would keep the fuzzer out, so the input is also cut into records that have none. */
static void take_unchecked(struct gt_intake *intake, const uint8_t *data, size_t size)
{
	for (size_t length; size >= 2; data += 2 + length, size -= 2 + length) {
		length = data[1] < size - 2 ? data[1] : size - 2;

		void *body = memcpy(malloc(length ? length : 1), data + 2, length);

		take(intake, &(struct gt_record){.type = data[0] % GT_RECORD_TYPE_COUNT,
						 .body = body,
						 .size = length});
		free(body);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct gt_runfile nothing_expected;
	struct gt_spool_reader reader = {.path = as_file(data, size)};
	struct gt_recorder recorder;
	struct gt_intake intake = {.recorder = &recorder, .expected = &nothing_expected};

	/* It is never started, so it writes no file. */
	gt_recorder_init(&recorder);
	recorder.writer.has_timeline = true;
	spool = *GT_PUSH(intake.spools) = gt_alloc(1, sizeof(*spool));
	spool->backend = gt_backends[0];
	(void)GT_PUSH(recorder.run.processes);
	gt_spool_read(&reader, false, take, &intake);
	while (gt_spool_read(&reader, true, take, &intake))
		;
	take_unchecked(&intake, data, size);
	intake.expected = NULL;
	gt_intake_close(&intake);
	gt_recorder_close(&recorder);
	return 0;
}

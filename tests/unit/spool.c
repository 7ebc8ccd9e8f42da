#include "unit.h"

#include "base/files.h"
#include "base/temporary.h"
#include "guest/spool_writer.h"
#include "record/spool_reader.h"

struct seen {
	uint32_t count, last;
};

static void take(void *context, const struct gt_record *record)
{
	const struct gt_record_name *name = record->body;
	struct seen *seen = context;
	const char *texts[GT_RECORD_MOST_TEXTS];

	assert_true(gt_record_unpack(record, texts));
	assert_string_equal(texts[0], "some kernel");
	assert_true(!seen->count++ || name->id > seen->last);
	seen->last = name->id;
}

static void write_names(struct gt_spool_writer *writer, uint32_t first, uint32_t end)
{
	for (struct gt_record_name name = {first}; name.id < end; name.id++)
		gt_spool_write(writer, GT_RECORD_NAME, &name, (const char *[]){"some kernel"});
}

TEST(records_cross_chunks_and_a_torn_one_is_counted)
{
	char *folder = gt_folder_temporary();
	struct gt_spool_writer writer;
	struct gt_spool_reader reader = {.path = writer.path};
	struct seen seen = {0};

	assert_int_equal(gt_spool_create(&writer, folder), 0);
	for (uint32_t first = 0; first < 200000; first += 50000) {
		write_names(&writer, first, first + 50000);
		while (gt_spool_read(&reader, false, take, &seen))
			;
		assert_int_equal(seen.count, first + 50000);
	}
	/* Death between the body and the head. */
	memset(gt_spool_reserve(&writer, 40), 'x', 40);
	gt_spool_read(&reader, false, take, &seen);
	assert_int_equal(reader.damaged, 0);
	gt_spool_read(&reader, true, take, &seen);
	assert_int_equal(reader.damaged, 1);
	assert_int_equal(seen.count, 200000);
	gt_spool_release(&writer);
	gt_folder_remove(folder);
	free(folder);
}

TEST(a_scribble_costs_one_record)
{
	char *folder = gt_folder_temporary();
	uint64_t seed = 3;

	for (int round = 0; round < 50; round++) {
		struct gt_spool_writer writer;
		struct gt_spool_reader reader = {.path = writer.path};
		struct seen seen = {0};
		size_t start = sizeof(struct gt_spool_status);

		assert_int_equal(gt_spool_create(&writer, folder), 0);
		write_names(&writer, 0, 100);
		writer.chunk[start + next_random(&seed) % (writer.used - start)] ^= 0x10;
		gt_spool_read(&reader, true, take, &seen);
		assert_int_equal(seen.count, 99);
		assert_int_equal(reader.damaged, 1);
		gt_spool_release(&writer);
	}
	gt_folder_remove(folder);
	free(folder);
}

RUN_TESTS(CASE(records_cross_chunks_and_a_torn_one_is_counted), CASE(a_scribble_costs_one_record))

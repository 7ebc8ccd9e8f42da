#include "store/samples.h"

#include <math.h>

#include "core/data.h"
#include "store/model.h"

struct gt_sample_writer {
	sqlite3_stmt *insert_estimate, *insert_sample;
	int failed;
};

struct gt_sample_writer *gt_sample_writer_open(struct gt_runfile_writer *file)
{
	sqlite3 *database = gt_runfile_writer_database(file);

	if (gt_sql_script(database, gt_data_find("schema/samples.sql")->text))
		return NULL;

	struct gt_sample_writer *writer = gt_alloc(1, sizeof(*writer));

	writer->insert_estimate =
		gt_sql_prepare(database, "INSERT INTO estimates VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
	writer->insert_sample = gt_sql_prepare(database, "INSERT INTO samples VALUES (?, ?, ?, ?)");
	writer->failed = writer->insert_estimate && writer->insert_sample ? 0 : -1;
	return writer;
}

void gt_sample_writer_add_estimate(struct gt_sample_writer *writer,
				   const struct gt_estimate *estimate)
{
	const double numbers[] = {estimate->value, estimate->margin,   estimate->spread,
				  estimate->seen,  estimate->launches, estimate->ns};

	if (!writer || writer->failed)
		return;
	for (size_t i = 0; i < GT_COUNT(numbers); i++)
		sqlite3_bind_double(writer->insert_estimate, 3 + (int)i, numbers[i]);
	writer->failed = gt_sql_rerun(writer->insert_estimate, "ni", estimate->kernel,
				      (int64_t)estimate->counter);
}

void gt_sample_writer_add_sample(struct gt_sample_writer *writer, const struct gt_sample *sample)
{
	if (!writer || writer->failed)
		return;
	sqlite3_bind_double(writer->insert_sample, 4, sample->value);
	writer->failed = gt_sql_rerun(writer->insert_sample, "iii", (int64_t)sample->counter,
				      sample->start_ns, sample->end_ns);
}

int gt_sample_writer_close(struct gt_sample_writer *writer)
{
	if (!writer)
		return -1;

	int failed = writer->failed;

	sqlite3_finalize(writer->insert_estimate);
	sqlite3_finalize(writer->insert_sample);
	free(writer);
	return failed;
}

static bool read_estimate(sqlite3_stmt *row, const struct gt_run *run, struct gt_estimate *estimate)
{
	double *numbers[] = {&estimate->value, &estimate->margin,   &estimate->spread,
			     &estimate->seen,  &estimate->launches, &estimate->ns};
	bool sound = true;

	estimate->kernel = gt_sql_integer(row, 0);
	estimate->counter = (size_t)gt_sql_integer(row, 1);
	for (size_t i = 0; i < GT_COUNT(numbers); i++) {
		*numbers[i] = sqlite3_column_double(row, 2 + (int)i);
		sound = sound && isfinite(*numbers[i]) && *numbers[i] >= 0;
	}
	return sound && estimate->launches > 0 && estimate->counter < run->counters.count &&
	       estimate->kernel >= GT_UNKNOWN && estimate->kernel < (int64_t)run->kernels.count;
}

int gt_estimates_read(struct gt_runfile *file,
		      void (*take)(void *context, const struct gt_estimate *estimate),
		      void *context)
{
	sqlite3 *database = gt_runfile_database(file);

	if (!gt_sql_has_table(database, "estimates"))
		return 0;

	sqlite3_stmt *row =
		gt_sql_prepare(database, "SELECT kernel, counter, value, margin, spread, seen, "
					 "launches, ns FROM estimates ORDER BY kernel");
	struct gt_estimate estimate;
	int result;

	while ((result = gt_sql_step(row)) > 0 && read_estimate(row, &file->run, &estimate))
		take(context, &estimate);
	sqlite3_finalize(row);
	return result > 0 ? gt_model_damaged(database, "estimates") : result;
}

int gt_samples_read(struct gt_runfile *file,
		    void (*take)(void *context, const struct gt_sample *sample), void *context)
{
	sqlite3 *database = gt_runfile_database(file);

	if (!gt_sql_has_table(database, "samples"))
		return 0;

	sqlite3_stmt *row =
		gt_sql_prepare(database, "SELECT counter, start_ns, end_ns, value FROM samples");
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		const struct gt_sample sample = {(size_t)gt_sql_integer(row, 0),
						 gt_sql_integer(row, 1), gt_sql_integer(row, 2),
						 sqlite3_column_double(row, 3)};

		if (sample.counter >= file->run.counters.count || sample.start_ns < 0 ||
		    sample.end_ns <= sample.start_ns)
			break;
		take(context, &sample);
	}
	sqlite3_finalize(row);
	return result > 0 ? gt_model_damaged(database, "samples") : result;
}

struct move {
	struct gt_sample_writer *writer;
	const size_t *kernels, *counters;
};

static void move_estimate(void *context, const struct gt_estimate *estimate)
{
	const struct move *move = context;
	struct gt_estimate moved = *estimate;

	moved.kernel = estimate->kernel < 0 ? GT_UNKNOWN : (int64_t)move->kernels[estimate->kernel];
	moved.counter = move->counters[estimate->counter];
	gt_sample_writer_add_estimate(move->writer, &moved);
}

int gt_estimates_merge(struct gt_runfile_writer *merged, struct gt_runfile *part,
		       const size_t *kernels, const size_t *counters)
{
	if (!gt_sql_has_table(gt_runfile_database(part), "estimates"))
		return 0;

	struct move move = {gt_sample_writer_open(merged), kernels, counters};
	int failed = gt_estimates_read(part, move_estimate, &move);

	return gt_sample_writer_close(move.writer) ? -1 : failed;
}

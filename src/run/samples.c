#include "run/samples.h"

#include <math.h>

#include "base/data.h"
#include "run/model_tables.h"
#include "run/sql.h"

#define ESTIMATE_COLUMNS "kernel, counter, value, margin, spread, seen, launches, ns, class, exact"
#define SAMPLE_COLUMNS "counter, start_ns, end_ns, value"

static void add_tables(struct gt_writer *writer)
{
	if (!writer->has_samples && gt_writer_goes_on(writer, false))
		gt_writer_goes_on(writer, gt_sql_script(writer->database,
							gt_data_find("schema/samples.sql")->text));
	writer->has_samples = true;
}

void gt_write_estimate(struct gt_writer *writer, const struct gt_estimate *estimate)
{
	add_tables(writer);
	gt_write_row(writer,
		     "INSERT INTO estimates (" ESTIMATE_COLUMNS
		     ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		     "niddddddni", estimate->kernel, (int64_t)estimate->counter, estimate->value,
		     estimate->margin, estimate->spread, estimate->seen, estimate->launches,
		     estimate->ns, estimate->class, (int64_t)estimate->exact);
}

void gt_drop_estimates(struct gt_writer *writer)
{
	if (writer->has_samples)
		gt_write_row(writer, "DELETE FROM estimates", "");
}

void gt_write_sample(struct gt_writer *writer, const struct gt_sample *sample)
{
	add_tables(writer);
	gt_write_row(writer, "INSERT INTO samples (" SAMPLE_COLUMNS ") VALUES (?, ?, ?, ?)", "iiid",
		     (int64_t)sample->counter, sample->start_ns, sample->end_ns, sample->value);
}

static bool read_estimate(sqlite3_stmt *row, const struct gt_run *run, struct gt_estimate *estimate)
{
	double *numbers[] = {&estimate->value, &estimate->margin,   &estimate->spread,
			     &estimate->seen,  &estimate->launches, &estimate->ns};
	bool sound = true;

	estimate->kernel = gt_sql_integer(row, 0);
	estimate->counter = (size_t)gt_sql_integer(row, 1);
	estimate->class = gt_sql_integer(row, 8);
	estimate->exact = gt_sql_integer(row, 9) == 1;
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
	sqlite3 *database = file->database;

	if (!gt_sql_has_table(database, "estimates"))
		return 0;

	sqlite3_stmt *row = gt_sql_prepare(database, "SELECT " ESTIMATE_COLUMNS
						     " FROM estimates ORDER BY kernel, class");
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
	sqlite3 *database = file->database;

	if (!gt_sql_has_table(database, "samples"))
		return 0;

	sqlite3_stmt *row = gt_sql_prepare(database, "SELECT " SAMPLE_COLUMNS " FROM samples");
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

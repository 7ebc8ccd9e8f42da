/*
 * Launches of different passes match when they are the n-th of as many, for one kernel and shape.
 * SQLite does the sorting, on disk, so that memory does not grow with the launches.
 */
#include "import/join.h"

#include <inttypes.h>
#include <string.h>

#include "core/names.h"
#include "core/size.h"
#include "store/packed.h"
#include "store/sql.h"

#define MOST_NAMED 3

/* Kernels are one shape when they differ only in that a file gives their sizes as products. */
struct shape {
	size_t kernel; /* the one that is shown */
	int64_t first_total, fewest, most, attempts;
};

struct join {
	struct gt_sink *sink;
	sqlite3 *pieces;
	size_t *shape_of; /* by kernel */
	struct shape *shapes;
	size_t shape_count;
	struct gt_packed packed;
	/* The launch that is being put together. */
	struct gt_launch launch;
	GT_ARRAY(struct gt_reading) readings;
	int64_t key[3], attempt, start_ns, pass, passes;
};

bool gt_join_is_needed(struct gt_sink *sink)
{
	struct gt_map *attempts = NULL;
	size_t count = 0;

	/* A pass with no counters comes first, since its times are those of a free run. */
	for (int counted = 0; counted < 2; counted++) {
		GT_EACH(part, sink->parts) {
			if (part->first_process == SIZE_MAX || (part->signature != 0) != counted)
				continue;

			ptrdiff_t known = gt_map_claim(&attempts, &part->signature,
						       sizeof(part->signature), count);

			part->attempt = known < 0 ? (int64_t)count++ : known;
		}
	}
	gt_map_free(&attempts, NULL);
	for (size_t i = 0; i < sink->processes.count; i++)
		sink->run.processes.items[i].attempt =
			sink->parts.items[sink->processes.items[i].part].attempt;
	return sink->has_pieces || count > 1;
}

static bool is_flat(const struct gt_kernel *kernel)
{
	return gt_volume(kernel->work_items) == kernel->work_items[0] &&
	       gt_volume(kernel->group_size) == kernel->group_size[0];
}

static int find_shapes(struct join *join)
{
	const struct gt_run *run = &join->sink->run;
	struct gt_map *positions = NULL;
	int failed = gt_sql_script(join->pieces, "CREATE TEMP TABLE shapes "
						 "(kernel INTEGER PRIMARY KEY, shape); BEGIN");

	join->shape_of = gt_alloc(run->kernels.count, sizeof(*join->shape_of));
	join->shapes = gt_alloc(run->kernels.count, sizeof(*join->shapes));
	for (size_t i = 0; i < run->kernels.count && !failed; i++) {
		const struct gt_kernel *kernel = &run->kernels.items[i];
		char *name = gt_name_demangle(kernel->symbol);
		char *key = gt_format("%zu %" PRIu64 " %" PRIu64 " %s", kernel->source,
				      gt_volume(kernel->work_items), gt_volume(kernel->group_size),
				      name);
		ptrdiff_t known = gt_map_claim(&positions, key, strlen(key), join->shape_count);

		join->shape_of[i] = known < 0 ? join->shape_count : (size_t)known;
		if (known < 0)
			join->shapes[join->shape_count++].kernel = i;
		failed = gt_sql_run(join->pieces, "INSERT INTO shapes VALUES (?, ?)", "ii",
				    (int64_t)i, (int64_t)join->shape_of[i]);
		free(key);
		free(name);
	}
	gt_map_free(&positions, NULL);
	return failed;
}

static const char number_pieces[] =
	"CREATE TEMP TABLE numbered AS SELECT launches.id, attempt, shape, dense_rank()"
	"  OVER (PARTITION BY attempt, shape ORDER BY process, sequence) AS place"
	"  FROM launches JOIN processes ON processes.id = process JOIN shapes USING (kernel);"
	"CREATE TEMP TABLE totals (shape INTEGER, attempt INTEGER, total INTEGER,"
	"  PRIMARY KEY (shape, attempt)) WITHOUT ROWID;"
	"INSERT INTO totals SELECT shape, attempt, max(place) FROM numbered GROUP BY 1, 2";

static const char pieces_in_order[] =
	"SELECT shape, total, place, attempt, kernel, process, sequence, queue, start_ns,"
	"  duration_ns, flags, packed FROM numbered CROSS JOIN totals USING (shape, attempt)"
	"  CROSS JOIN launches USING (id) ORDER BY shape, total, place, attempt, start_ns, id";

static int count_launches(struct join *join)
{
	sqlite3_stmt *row = gt_sql_prepare(join->pieces, "SELECT shape, total FROM totals");
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		struct shape *shape = &join->shapes[gt_sql_integer(row, 0)];
		int64_t total = gt_sql_integer(row, 1);

		if (!shape->attempts++)
			shape->first_total = shape->fewest = total;
		shape->fewest = total < shape->fewest ? total : shape->fewest;
		shape->most = total > shape->most ? total : shape->most;
	}
	sqlite3_finalize(row);
	return result;
}

static void report_mismatches(struct join *join, bool *unmatched)
{
	struct gt_run *run = &join->sink->run;
	int64_t *attempts = gt_alloc(run->sources.count, sizeof(*attempts)), count = 0;
	struct gt_text named = {0};

	for (const struct shape *shape = join->shapes; shape < join->shapes + join->shape_count;
	     shape++) {
		int64_t *most = &attempts[run->kernels.items[shape->kernel].source];

		*most = shape->attempts > *most ? shape->attempts : *most;
	}
	for (size_t i = 0; i < run->kernels.count; i++) {
		const struct gt_kernel *kernel = &run->kernels.items[i];
		const struct shape *shape = &join->shapes[join->shape_of[i]];
		int64_t fewest = shape->attempts < attempts[kernel->source] ? 0 : shape->fewest;

		unmatched[i] = shape->fewest != shape->most;
		if (shape->kernel != i || fewest == shape->most || count++ >= MOST_NAMED)
			continue;

		char *name = gt_name_demangle(kernel->symbol), *brief = gt_name_shorten(name, 40);

		gt_text_add(&named, "%s%s %" PRId64 " to %" PRId64 " times",
			    named.length ? ", " : "", brief, fewest, shape->most);
		free(brief);
		free(name);
	}
	if (count)
		gt_run_notice(
			run, GT_WARNING, "passes-differ",
			"the passes did not launch the same work (%s%s). Those launches are "
			"not matched between passes; launch counts and times are those of the "
			"first pass that has the kernel",
			named.data, count > MOST_NAMED ? ", and more" : "");
	free(named.data);
	free(attempts);
}

static int end_launch(struct join *join)
{
	struct gt_launch *launch = &join->launch;

	launch->readings = join->readings.items;
	launch->reading_count = join->readings.count;

	int failed = gt_runfile_add_launch(join->sink->writer, launch);

	GT_EACH(reading, join->readings)
		free((void *)reading->instances);
	join->readings.count = 0;
	if (join->passes > join->sink->run.pass_count)
		join->sink->run.pass_count = join->passes;
	return failed;
}

/* Each pass keeps its own duration, since a rate must use the launch that was counted. */
static void start_pass(struct join *join, const struct gt_launch *piece, size_t source)
{
	struct gt_counter time = {
		.name = (char *)GT_TIME_COUNTER, .unit = (char *)"ns", .source = source};

	join->pass = join->passes;
	join->start_ns = piece->start_ns;
	if (piece->duration_ns != GT_UNKNOWN && piece->duration_ns != join->launch.duration_ns)
		*GT_PUSH(join->readings) =
			(struct gt_reading){gt_run_counter(&join->sink->run, &time), join->pass,
					    (gt_number)piece->duration_ns, 1, NULL};
}

static int add_readings(struct join *join, sqlite3_stmt *row, const struct gt_launch *piece)
{
	const struct gt_run *run = &join->sink->run;
	size_t source = run->kernels.items[piece->kernel].source;
	const void *blob = sqlite3_column_blob(row, 11);
	int64_t attempt = gt_sql_integer(row, 3);

	if (!blob)
		return 0;
	if (!gt_unpack(&join->packed, blob, (size_t)sqlite3_column_bytes(row, 11), run, source))
		return gt_fail("a temporary file was changed while it was in use");
	if (!join->passes || attempt != join->attempt || piece->start_ns != join->start_ns)
		start_pass(join, piece, source);
	join->attempt = attempt;
	GT_EACH(reading, join->packed.readings) {
		struct gt_reading copy = *reading;
		size_t size = copy.instance_count * sizeof(double);

		copy.pass += join->pass;
		if (copy.instances)
			copy.instances = memcpy(gt_alloc(size, 1), copy.instances, size);
		if (copy.pass >= join->passes)
			join->passes = copy.pass + 1;
		*GT_PUSH(join->readings) = copy;
	}
	return 0;
}

static int add_piece(struct join *join, sqlite3_stmt *row, bool is_first)
{
	const struct gt_kernel *kernels = join->sink->run.kernels.items;
	struct gt_launch *launch = &join->launch;
	struct gt_launch piece = {.kernel = (size_t)gt_sql_integer(row, 4),
				  .process = (size_t)gt_sql_integer(row, 5),
				  .sequence = gt_sql_integer(row, 6),
				  .queue = gt_sql_integer(row, 7),
				  .start_ns = gt_sql_integer(row, 8),
				  .duration_ns = gt_sql_integer(row, 9),
				  .range = GT_UNKNOWN,
				  .flags = (uint32_t)gt_sql_integer(row, 10)};

	if (is_first) {
		*launch = piece;
		join->passes = 0;
		if (join->key[1] != join->shapes[join->key[0]].first_total)
			launch->flags |= GT_LAUNCH_REPEAT;
	}
	if (launch->duration_ns == GT_UNKNOWN) {
		launch->start_ns = piece.start_ns;
		launch->duration_ns = piece.duration_ns;
	}
	if (piece.process == launch->process)
		launch->flags |= piece.flags;
	if (is_flat(&kernels[launch->kernel]) && !is_flat(&kernels[piece.kernel]))
		launch->kernel = piece.kernel;
	return add_readings(join, row, &piece);
}

static int put_together(struct join *join)
{
	sqlite3_stmt *row = gt_sql_prepare(join->pieces, pieces_in_order);
	bool started = false;
	int result;

	while ((result = gt_sql_step(row)) > 0) {
		const int64_t key[] = {gt_sql_integer(row, 0), gt_sql_integer(row, 1),
				       gt_sql_integer(row, 2)};
		bool is_first = !started || memcmp(key, join->key, sizeof(key)) != 0;

		memcpy(join->key, key, sizeof(key));
		if ((is_first && started && end_launch(join)) || add_piece(join, row, is_first)) {
			result = -1;
			break;
		}
		started = true;
	}
	sqlite3_finalize(row);
	return (started && end_launch(join)) || result < 0 ? -1 : 0;
}

int gt_join_pieces(struct gt_sink *sink, const char *pieces_path, const char *path,
		   bool **unmatched)
{
	struct join join = {.sink = sink};
	int failed = !(join.pieces = gt_sql_open(pieces_path, SQLITE_OPEN_READONLY)) ||
		     !(sink->writer = gt_runfile_create_packed(path, sink->large)) ||
		     find_shapes(&join) || gt_sql_script(join.pieces, number_pieces) ||
		     count_launches(&join) || put_together(&join);

	*unmatched = gt_alloc(sink->run.kernels.count, sizeof(**unmatched));
	if (!failed)
		report_mismatches(&join, *unmatched);
	sqlite3_close(join.pieces);
	gt_packed_free(&join.packed);
	free(join.shape_of);
	free(join.shapes);
	free(join.readings.items);
	return failed ? -1 : 0;
}

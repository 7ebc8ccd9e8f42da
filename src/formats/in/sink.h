/* What the readers fill: devices, and launches with their values. */
#ifndef GT_FORMATS_IN_SINK_H
#define GT_FORMATS_IN_SINK_H

#include "base/shared/spans.h"
#include "base/yaml.h"
#include "formats/in/csv_reader.h"
#include "formats/in/measure.h"
#include "formats/in/numbers.h"
#include "formats/in/options.h"

#define GT_MOST_IMPORTED_METRICS 32768

/* A name that a file gives values for. */
struct gt_quantity {
	char *name, *unit;
	bool ratio, hidden;
	struct gt_quantity *alias; /* takes the same values, under the name that formulas use */
	struct gt_quantity *whole; /* NAME, if this is NAME[instance] */
	size_t instance;
	struct gt_quantity *next; /* the one that came after it last time */
	/* For the sink alone. */
	GT_ARRAY(size_t) counters; /* by source, plus 1 */
	GT_ARRAY(double) instances;
	size_t instances_seen, part;
	int64_t launch, pass;
};

/* A launch as its file describes it. Start from gt_unknown_launch. */
struct gt_imported_launch {
	const char *name, *process_name, *host;
	int64_t device, pid, id, queue, start_ns, duration_ns;
	uint64_t work_items[3], group_size[3];
	uint64_t groups; /* for a reader that learns the sizes one at a time */
	int64_t registers, shared_bytes, scratch_bytes;
	struct gt_register_kinds register_kinds;
	/* Of a trace: the number of its call, as a span has it, and its range in the run. */
	int64_t link, range;
	uint32_t caller;
	enum gt_kind kind;
	bool in_graph;       /* it shares its id with the graph's launch, which comes after it */
	bool is_whole_graph; /* it stands for a graph whose kernels the file lacks */
	/* Other rows of the same process with this id are this same launch. */
	bool in_pieces;
};

extern const struct gt_imported_launch gt_unknown_launch;

/* A call, a copy or a range. Start from gt_unknown_span. */
struct gt_imported_span {
	enum gt_span_kind kind;
	const char *name;
	int64_t start_ns, duration_ns, pid, link;
	int64_t thread;               /* of all but a copy */
	int64_t device, queue, bytes; /* of a copy */
};

extern const struct gt_imported_span gt_unknown_span;

/* One table of a file, or files that one run of a program left together. */
struct gt_part {
	uint64_t signature; /* of its counters; parts of one pass have the same */
	size_t first_process;
	int64_t attempt;
};

struct gt_process_facts {
	size_t part;
	int64_t last_id;
	GT_ARRAY(uint64_t) ids; /* a bit for each */
};

/* The file that is being read, for its importer. */
struct gt_import_file {
	const char *path, *vendor, *tool;
	struct gt_lines lines;
	struct gt_csv_reader table;
	struct gt_notation notation;
	/* What importers remember from one line to the next. */
	int64_t heard_pid;
	bool in_api_calls;
	struct gt_map *memos;
	struct gt_text key;
};

/* The launch that is being filled. Importers may change `launch` and `pass` until the next one. */
struct gt_open_launch {
	struct gt_imported_launch launch;
	int64_t pass;
	struct gt_text name;
	bool open;
	size_t source, process, kernel;
	GT_ARRAY(struct gt_reading) readings;
	GT_ARRAY(struct gt_quantity *) wholes;
};

/* The names that the files give values for. */
struct gt_quantities {
	GT_ARRAY(struct gt_quantity *) quantities;
	struct gt_quantity *last;
	struct gt_map *by_name, *spellings;
};

/* What the files' times are worth, for describing the run. */
struct gt_import_times {
	int64_t timed, summarised;
	bool are_means;
	const char *why_false;
};

struct gt_sink {
	struct gt_recorder recorder;
	const struct gt_import_options *options;
	const struct gt_yaml *facts; /* data/import.yaml */
	struct gt_import_file file;
	struct gt_open_launch current;
	struct gt_quantities names;
	struct gt_import_times times;

	GT_ARRAY(struct gt_part) parts;
	GT_ARRAY(struct gt_process_facts) processes;
	GT_ARRAY(struct gt_device) described; /* an index of GT_UNKNOWN describes every device */
	struct gt_map *process_positions;
	size_t part, file_count;
	int64_t launch_count;
	bool lost_a_size;
};

/* Close it also after a failure. */
int gt_sink_open(struct gt_sink *sink, const struct gt_import_options *options, bool large);
void gt_sink_close(struct gt_sink *sink);

/* Ends the launch before, and starts one. */
int gt_sink_launch(struct gt_sink *sink, const struct gt_imported_launch *imported);
/* Makes the run a traced one. It ends the launch that is open. */
int gt_sink_span(struct gt_sink *sink, const struct gt_imported_span *imported);
/* Ends the launch that is open, if one is. */
int gt_sink_flush(struct gt_sink *sink);
/* For that: adds the counters whose instances have all come, and puts the readings in order. */
void gt_sink_finish_readings(struct gt_sink *sink);
/* A value of the open launch, in `sink->pass`. False if it has one for this quantity already. */
bool gt_sink_value(struct gt_sink *sink, struct gt_quantity *quantity, gt_number value);
/* The same for a value with instances. */
void gt_sink_instances(struct gt_sink *sink, struct gt_quantity *quantity, const double *instances,
		       size_t count);
/* Takes away timestamps that cannot be true. `why` must be a constant. */
void gt_sink_false_time(struct gt_sink *sink, struct gt_imported_launch *imported, const char *why);
/* The device of the open launch. */
struct gt_device *gt_sink_device(struct gt_sink *sink);
/* A description for the device of that number, or for all with GT_UNKNOWN, to be filled in. */
struct gt_device *gt_sink_describe(struct gt_sink *sink, int64_t number);

/* `unit` is a base unit, or empty to go by the name. NULL when there are too many. */
struct gt_quantity *gt_sink_quantity(struct gt_sink *sink, const char *name, const char *unit);
/* Has the values of `quantity` recorded under `name` too, for formulas. */
void gt_sink_alias(struct gt_sink *sink, struct gt_quantity *quantity, const char *name);
void gt_quantities_free(struct gt_sink *sink);
/* `name` in the letter case that the vendor's catalog has it in. The caller frees it. */
char *gt_sink_spelling(struct gt_sink *sink, const char *name);

/* The catalog for a chip of the vendor's whose model is not known. */
static inline const char *gt_any_chip(const char *vendor)
{
	return gt_same(vendor, "amd") ? "gfx" : "nv";
}

/* gt_read_number() in the file's notation. `measure` may be NULL. */
enum gt_cell_kind gt_sink_number(struct gt_sink *sink, const char *text,
				 const struct gt_measure *measure, gt_number *value);
/* A rounded value from 0 to INT64_MAX, or GT_UNKNOWN. */
int64_t gt_whole_or_unknown(gt_number value);
/* The entry `key` of a map in data/import.yaml, or NULL. */
const char *gt_sink_fact(const struct gt_sink *sink, const char *map, const char *key);

#endif

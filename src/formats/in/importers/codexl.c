/*
 * CodeXL, the Radeon Compute Profiler, and the APP and Stream profilers before them. Their header
 * lines may hold the environment, so only the program's name is taken from those.
 */
#include <ctype.h>
#include <string.h>

#include "formats/in/importer.h"
#include "formats/rocprof/amd.h"

enum field {
	NAME,
	ORDER,
	GRID,
	GROUP,
	TIME,
	LDS,
	REGISTERS,
	FIELDS
};

static const char *const spellings[FIELDS] = {"method",
					      "executionorder",
					      "globalworksize",
					      "workgroupsize groupworksize",
					      "time kerneltime timems",
					      "localmemsize localmem",
					      "vgprs gprs gpr"};

static const char *const no_counters[] = {
	"",           "threadid", "callindex",        "sgprs",           "scratchregs",
	"scratchreg", "fcstacks", "datatransfersize", "memtransfersize", "stacksize"};

static bool has_header(const struct gt_csv_reader *table)
{
	return gt_csv_has(table, spellings[NAME]) && gt_csv_has(table, spellings[ORDER]);
}

static void hear(struct gt_sink *sink, const char *line)
{
	static const char key[] = "#Application=";

	if (*line == '#' && gt_starts_with(line, key) && !sink->recorder.run.command.count)
		gt_strings_add(&sink->recorder.run.command, line + sizeof(key) - 1);
}

/* Cuts the kernel's number and its device off "blur__k2_Tahiti1", and gives the device's number. */
static int64_t cut_device(struct gt_sink *sink, char *name)
{
	for (char *at = name; (at = strstr(at + 1, "__k"));) {
		char *device = at + 3 + strspn(at + 3, "0123456789");
		size_t length = strlen(device);

		if (device == at + 3 || *device != '_' || length < 3 ||
		    !isdigit((unsigned char)device[length - 1]))
			continue;

		/* They count from 1. */
		int64_t number = device[length - 1] > '0' ? device[length - 1] - '1' : 0;
		struct gt_device *described = gt_sink_describe(sink, number);

		*at = device[length - 1] = '\0';
		if (!described->name)
			described->name = gt_strdup(device + 1);
		gt_amd_property(described, "gpu_arch", device + 1);
		return number;
	}
	return 0;
}

/* 1 for a launch, and 0 for a transfer, which has no work size. */
static int add_launch(struct gt_sink *sink, const size_t *columns)
{
	const struct gt_csv_reader *table = &sink->file.table;
	const struct gt_measure milliseconds = gt_measure_of("ms");
	struct gt_imported_launch imported = gt_unknown_launch;
	char *name = table->cells[columns[NAME]];
	gt_number ns;

	gt_read_size(gt_csv_cell(table, columns[GRID]), imported.work_items);
	gt_read_size(gt_csv_cell(table, columns[GROUP]), imported.group_size);
	if (!*name || (columns[GRID] != GT_NO_COLUMN && !imported.work_items[0]))
		return 0;
	imported.device = cut_device(sink, name);
	imported.name = name;
	imported.id = gt_read_whole(table->cells[columns[ORDER]]);
	imported.shared_bytes = gt_read_whole(gt_csv_cell(table, columns[LDS]));
	imported.registers = gt_read_whole(gt_csv_cell(table, columns[REGISTERS]));
	if (gt_sink_number(sink, gt_csv_cell(table, columns[TIME]), &milliseconds, &ns) ==
		    GT_CELL_NUMBER &&
	    ns > 0)
		imported.duration_ns = gt_whole_or_unknown(ns);
	return gt_sink_launch(sink, &imported) ? -1 : 1;
}

static int find_counters(struct gt_sink *sink, const size_t *columns,
			 struct gt_amd_column *counters)
{
	const struct gt_csv_reader *table = &sink->file.table;

	for (size_t i = 0; i < table->header.count; i++) {
		bool is_counter =
			gt_word_index(no_counters, GT_COUNT(no_counters), table->keys.items[i]) < 0;

		for (size_t field = 0; field < FIELDS; field++)
			is_counter = is_counter && columns[field] != i;
		counters[i].position = i;
		if (is_counter &&
		    !(counters[i].counter = gt_sink_quantity(sink, table->header.items[i], "")))
			return -1;
	}
	return 0;
}

static int read_table(struct gt_sink *sink)
{
	struct gt_csv_reader *table = &sink->file.table;
	struct gt_amd_column *counters = gt_alloc(table->header.count, sizeof(*counters));
	size_t columns[FIELDS];

	for (size_t field = 0; field < FIELDS; field++)
		columns[field] = gt_csv_column(table, spellings[field]);
	table->name_column = columns[NAME];
	/* The rows of transfers stop after their time. */
	if (columns[TIME] != GT_NO_COLUMN)
		table->fewest_cells = columns[TIME] + 1;

	int result = find_counters(sink, columns, counters);

	while (result >= 0 && (result = gt_csv_next(table)) > 0) {
		result = add_launch(sink, columns);
		for (size_t i = 0; i < table->header.count && result > 0; i++)
			if (counters[i].counter && gt_amd_read_column(sink, &counters[i]))
				result = -1;
	}
	free(counters);
	return result;
}

const struct gt_importer gt_importer_codexl = {
	.tool = "codexl",
	.vendor = "amd",
	.content = GT_HOLDS_LAUNCHES,
	.has_header = has_header,
	.hear = hear,
	.read = read_table,
};

/* The foreign formats. Each is one file of importers/, NAME.c, which defines gt_importer_NAME. */
#ifndef GT_FORMATS_IN_IMPORTER_H
#define GT_FORMATS_IN_IMPORTER_H

#include <sqlite3.h>

#include "formats/in/sink.h"

/* Files are read in this order. */
enum gt_content {
	GT_HOLDS_DEVICES,
	GT_HOLDS_LAUNCHES,
	GT_HOLDS_ALL,     /* a second form of a run, left out when another is there */
	GT_HOLDS_SUMMARY, /* left out when the launches that it sums up are there */
};

/* A format is known by exactly one of `has_magic`, `has_tables`, `has_header` and `has_line`. */
struct gt_importer {
	const char *tool, *vendor;
	enum gt_content content;
	const char *if_empty; /* the remedy for a file with no kernels, or NULL */
	/* Its tool always groups digits by the locale, and never prints three decimals. */
	bool groups_digits;
	bool (*has_magic)(const char *start, size_t length);
	bool (*has_tables)(sqlite3 *database);
	bool (*has_header)(const struct gt_csv_reader *table);
	bool (*has_line)(const char *line);
	/* Sees the lines before and between the rows of any table. Optional. */
	void (*hear)(struct gt_sink *sink, const char *line);
	/*
	 * Reads the file at `sink->file.path`; or its table, whose header is read; or its lines
	 * from the line that it knew.
	 */
	int (*read)(struct gt_sink *sink);
};

/* Ends with NULL. */
extern const struct gt_importer *const gt_importers[];

/* Reads on to where a format starts. 1 with its importer, 0 at the end of the file, or -1. */
int gt_find_importer(struct gt_sink *sink, int64_t most_lines, const struct gt_importer **found);
/* Reads all of the file at `sink->file.path`, which messages call `name`. */
int gt_read_file(struct gt_sink *sink, const char *name);
/* Makes a new part the current one. */
void gt_start_part(struct gt_sink *sink);

#endif

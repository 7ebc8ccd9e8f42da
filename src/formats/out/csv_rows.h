/* The columns that say which row a line of CSV is about, so that every form has the same. */
#ifndef GT_FORMATS_OUT_CSV_ROWS_H
#define GT_FORMATS_OUT_CSV_ROWS_H

#include "analysis/summary.h"
#include "base/csv_writer.h"

#define GT_CSV_KEY "name,kind,device,work_items,group_size,pid,rank,range,launch,launches"
#define GT_CSV_CONTEXT                                                                             \
	"code,op,model,module,phase,file,line,function,occurrences,row,run,device_name,registers," \
	"shared_"                                                                                  \
	"bytes,scratch_bytes,tags"

/* "256x1x1" */
void gt_csv_size(struct gt_csv *csv, const uint64_t size[3]);
void gt_csv_key(struct gt_csv *csv, const struct gt_row *row);
/* GT_CSV_CONTEXT, and a column tag.KEY for each tag. It must not start the line. */
void gt_csv_context_headings(struct gt_csv *csv, const struct gt_run *run);
/* `number` counts the rows from 1. */
void gt_csv_context(struct gt_csv *csv, const struct gt_run *run, const struct gt_row *row,
		    int64_t number);

#endif

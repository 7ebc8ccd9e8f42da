#include "base/csv_writer.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "base/shared/vocabulary.h"
#include "base/text.h"

static void begin_cell(struct gt_csv *csv)
{
	if (csv->has_cell)
		putc_unlocked(',', csv->out);
	csv->has_cell = true;
}

void gt_csv_text(struct gt_csv *csv, const char *text)
{
	begin_cell(csv);
	if (!text || !*text)
		return;

	char *guarded = strchr("=+-@\t\r", *text) ? gt_format("'%s", text) : NULL;
	const char *cell = guarded ? guarded : text;

	if (strpbrk(cell, ",;\"\r\n\t"))
		csv_fwrite(csv->out, cell, strlen(cell));
	else
		fputs_unlocked(cell, csv->out);
	free(guarded);
}

void gt_csv_number(struct gt_csv *csv, gt_number number)
{
	begin_cell(csv);
	if (isfinite(number))
		fputs_unlocked(gt_exact(number).text, csv->out);
}

void gt_csv_integer(struct gt_csv *csv, int64_t number)
{
	gt_csv_number(csv, number == GT_UNKNOWN ? NAN : (gt_number)number);
}

void gt_csv_end_line(struct gt_csv *csv)
{
	putc_unlocked('\n', csv->out);
	csv->has_cell = false;
}

#include "base/csv_writer.h"

#include <math.h>
#include <string.h>

#include "base/shared/vocabulary.h"

static void begin_cell(struct gt_csv *csv)
{
	if (csv->has_cell)
		putc_unlocked(',', csv->out);
	csv->has_cell = true;
}

static bool is_formula(const char *text)
{
	return *text && strchr("=+-@\t\r", *text);
}

void gt_put_quoted(FILE *out, const char *text)
{
	fputs(is_formula(text) ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			putc_unlocked('"', out);
		putc_unlocked(*text, out);
	}
	putc_unlocked('"', out);
}

void gt_csv_text(struct gt_csv *csv, const char *text)
{
	begin_cell(csv);
	if (!text)
		return;
	if (strpbrk(text, ",;\"\r\n\t")) {
		gt_put_quoted(csv->out, text);
		return;
	}
	if (is_formula(text))
		putc_unlocked('\'', csv->out);
	fputs_unlocked(text, csv->out);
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

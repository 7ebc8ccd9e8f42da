#include "cli/import_options.h"

#include "metrics/chips.h"

static int read_decimal(void *field, const char *text)
{
	static const char *const words[] = {"point", "comma"};

	*(char *)field = gt_same(text, ",") || gt_same(text, "comma") ? ',' : '.';
	if (gt_same(text, ".") || gt_same(text, ","))
		return 0;
	return gt_choose_word(words, GT_COUNT(words), text) < 0 ? -1 : 0;
}

static int read_arch(void *field, const char *text)
{
	char **chip = field;

	free(*chip);
	*chip = gt_chip_lookup(text);
	return *chip ? 0 : -1;
}

const struct gt_option gt_import_file_options[] = {
	{"arch", 0, "NAME", read_arch, offsetof(struct gt_import_options, arch),
	 "the chip, such as gfx90a or MI300X, for a file that does not name it"},
	{"decimal", 0, "point|comma", read_decimal, offsetof(struct gt_import_options, decimal),
	 "the decimal mark, for a file that does not show whether 1,234 is a fraction"},
	{0},
};

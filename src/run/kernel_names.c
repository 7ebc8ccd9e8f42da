#include "run/kernel_names.h"

#include "base/names.h"

#define MOST_NAMED 8
#define NAME_COLUMNS 40

char *gt_run_kernel_names(const struct gt_run *run)
{
	GT_AUTO_STRINGS struct gt_strings symbols = {0};
	struct gt_text names = {0};

	GT_EACH(kernel, run->kernels)
		if (symbols.count <= MOST_NAMED)
			gt_strings_intern(&symbols, kernel->symbol);
	for (size_t i = 0; i < symbols.count && i < MOST_NAMED; i++) {
		GT_AUTO_FREE char *name = gt_symbol_shorten(symbols.items[i], NAME_COLUMNS);

		gt_text_add(&names, "%s%s", i ? ", " : "", name);
	}
	gt_text_add(&names, "%s", symbols.count > MOST_NAMED ? " and more" : "");
	return gt_text_take(&names);
}

/* A formula is parsed, compiled against a chip's catalog, and evaluated. */
#include "fuzz.h"
#include "metrics/definitions.h"
#include "metrics/dimensions.h"
#include "metrics/formula.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct gt_catalog *catalog;
	struct gt_formula formula;

	/* Names that are made on demand stay in a catalog. */
	if (!catalog || catalog->metrics.count > 2000) {
		gt_catalog_close(catalog);
		catalog = gt_catalog_open("gfx1100");
	}

	struct gt_metric *metric = gt_catalog_define(catalog, "it", GT_METRIC_DERIVED);

	free(metric->formula);
	metric->formula = gt_strndup((const char *)data, size);
	gt_catalog_find(catalog, metric->formula);
	if (gt_formula_compile(&formula, catalog, "it") == 0) {
		struct gt_vector *inputs = gt_alloc(formula.inputs.count, sizeof(*inputs));

		for (size_t i = 0; i < formula.inputs.count; i++) {
			const struct gt_metric *input = formula.inputs.items[i].metric;

			inputs[i] = gt_vector_make(gt_shape_size(input ? input->dimensions : NULL));
		}
		gt_formula_evaluate(&formula, inputs);
		for (size_t i = 0; i < formula.inputs.count; i++)
			gt_vector_free(&inputs[i]);
		free(inputs);
	}
	gt_formula_free(&formula);
	return 0;
}

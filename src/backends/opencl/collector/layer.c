/* The entry points that an OpenCL loader looks for. */
#include "backends/opencl/collector/layer.h"

#include <string.h>

#define QUERY_LAYER_NAME 0x4241

static struct _cl_icd_dispatch table;

/* Newer Khronos loaders skip a layer that lacks this, and older headers do not declare it. */
GT_EXPORT cl_int clInitLayerWithProperties(cl_uint count, const struct _cl_icd_dispatch *below,
					   cl_uint *count_out,
					   const struct _cl_icd_dispatch **table_out,
					   const cl_properties *properties);

GT_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
				void *param_value, size_t *param_value_size_ret)
{
	static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
	static const char name[] = "gputally";
	bool wants_name = param_name == QUERY_LAYER_NAME;
	size_t size = wants_name ? sizeof(name) : sizeof(version);

	if ((!wants_name && param_name != CL_LAYER_API_VERSION) ||
	    (param_value && param_value_size < size))
		return CL_INVALID_VALUE;
	if (param_value)
		memcpy(param_value, wants_name ? (const void *)name : &version, size);
	if (param_value_size_ret)
		*param_value_size_ret = size;
	return CL_SUCCESS;
}

GT_EXPORT cl_int clInitLayer(cl_uint num_entries, const struct _cl_icd_dispatch *target_dispatch,
			     cl_uint *num_entries_ret,
			     const struct _cl_icd_dispatch **layer_dispatch_ret)
{
	/* Named twice, as under a gputally inside another, the layer would call itself. */
	if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret || gt_tables_count())
		return CL_INVALID_VALUE;
	*num_entries_ret = num_entries < GT_ENTRY_COUNT ? num_entries : GT_ENTRY_COUNT;
	memcpy(&table, target_dispatch, *num_entries_ret * sizeof(table.clFinish));
	gt_tables_keep(&table, *num_entries_ret);
	if (gt_collect_attach("opencl"))
		gt_tables_hook(&table);
	*layer_dispatch_ret = &table;
	return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint count, const struct _cl_icd_dispatch *below,
				 cl_uint *count_out, const struct _cl_icd_dispatch **table_out,
				 const cl_properties *properties)
{
	(void)properties;
	return clInitLayer(count, below, count_out, table_out);
}

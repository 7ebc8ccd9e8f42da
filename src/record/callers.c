#include "record/callers.h"

#include <ctype.h>
#include <string.h>

#include "base/map.h"
#include "base/names.h"
#include "base/yaml.h"

#define PYTORCH "/libtorch_cpu.so"
#define BUILT_IN_BACKWARD "torch::autograd::generated::"
#define OPTIMIZERS "/torch/optim/"
#define KERNEL_STUB "__device_stub__Z"
#define TEMPLATE_STUB "__wrapper__device_stub_"

struct reading {
	struct gt_spool_callers *known;
	struct gt_run *run;
	struct gt_code_files **files;
};

static bool is_listed(const char *list, const char *text)
{
	return gt_matches_any(gt_yaml_child(gt_data_yaml("callers.yaml"), list), text);
}

static const struct gt_spool_frame *frame_at(const struct gt_spool_callers *known, uint32_t id)
{
	return id ? &known->frames.items[id - 1] : NULL;
}

bool gt_callers_take_frame(struct gt_spool_callers *known, struct gt_run *run,
			   const struct gt_record_frame *record, const char *function,
			   const char *file)
{
	if (record->id != known->frames.count + 1 || record->parent >= record->id || !file)
		return false;

	const struct gt_spool_frame *parent = frame_at(known, record->parent);
	struct gt_spool_frame frame = {*record, gt_interned(&run->names, function),
				       gt_interned(&run->names, file), 0,
				       parent ? parent->depth + 1 : 1};

	if (frame.depth >= GT_DEEPEST_CALLER)
		return false;
	if (!record->is_native)
		frame.in_run = gt_run_caller(
			run, &(struct gt_caller){.parent = parent ? parent->in_run : 0,
						 .function = function,
						 .file = file,
						 .line = (int64_t)(record->place & INT32_MAX)});
	*GT_PUSH(known->frames) = frame;
	return true;
}

static struct gt_code_file *file_of(const struct reading *in, const struct gt_spool_frame *frame)
{
	return gt_code_file(in->files, frame->file, frame->record.modified);
}

/* The innermost frame in PyTorch's library, from this one outward. */
static const struct gt_spool_frame *in_pytorch(const struct reading *in, uint32_t id)
{
	const struct gt_spool_frame *frame = frame_at(in->known, id);

	while (frame && !gt_ends_with(frame->file, PYTORCH))
		frame = frame_at(in->known, frame->record.parent);
	return frame;
}

#define EACH_IN_PYTORCH(frame, in, id)                                                             \
	for (const struct gt_spool_frame *frame = in_pytorch(in, id); frame;                       \
	     frame = in_pytorch(in, frame->record.parent))

static const char *innermost_operator(const struct reading *in, uint32_t native)
{
	EACH_IN_PYTORCH(frame, in, native)
	{
		const char *name = gt_code_operator(file_of(in, frame), frame->record.place);

		if (name)
			return name;
	}
	return NULL;
}

/* "NativeLayerNormBackward0" is that of "aten::native_layer_norm". */
static bool is_backward_of(const char *backward, const char *op)
{
	for (op += strlen("aten::"); *op; op++)
		if (*op != '_' &&
		    tolower((unsigned char)*backward++) != tolower((unsigned char)*op))
			return false;
	return gt_starts_with(backward, "Backward");
}

/* A view makes a backward function and launches nothing, so the next launch may be another's. */
static bool belong_together(const struct reading *in, uint32_t backward, uint32_t forward)
{
	const char *name = NULL;

	EACH_IN_PYTORCH(frame, in, backward)
	{
		const char *function = gt_code_function(file_of(in, frame), frame->record.place);

		if (!name && function && gt_starts_with(function, BUILT_IN_BACKWARD) &&
		    strstr(function, "::apply("))
			name = function + strlen(BUILT_IN_BACKWARD);
	}
	if (!name)
		return true;
	EACH_IN_PYTORCH(frame, in, forward)
	{
		const char *op = gt_code_operator(file_of(in, frame), frame->record.place);

		if (op && is_backward_of(name, op))
			return true;
	}
	return false;
}

/* nvcc calls its stub from a function that has the kernel's name. */
static bool is_stub_of(const char *stub, const char *function)
{
	if (!stub || !function || (!strstr(stub, KERNEL_STUB) && !strstr(stub, TEMPLATE_STUB)))
		return false;

	size_t end = strcspn(function, "<("), start = end;

	while (start && (isalnum((unsigned char)function[start - 1]) || function[start - 1] == '_'))
		start--;

	GT_AUTO_FREE char *mangled =
		gt_format("%zu%.*s", end - start, (int)(end - start), function + start);

	return strstr(stub, strstr(stub, TEMPLATE_STUB) ? mangled + strspn(mangled, "0123456789")
							: mangled) != NULL;
}

/* Where the stub was inlined and there is no debug information, only that name is left. */
static bool is_a_kernel(const struct reading *in, const char *function)
{
	struct gt_spool_callers *known = in->known;

	for (; known->kernels_seen < in->run->kernels.count; known->kernels_seen++) {
		const char *symbol = in->run->kernels.items[known->kernels_seen].symbol;
		GT_AUTO_FREE char *name =
			gt_starts_with(symbol, "_Z") ? gt_name_demangle(symbol) : NULL;

		if (name)
			gt_map_claim(&known->kernel_names, name, strlen(name), 0);
	}
	return function && gt_map_position(known->kernel_names, function, strlen(function)) >= 0;
}

/* Innermost first, from outside the API's libraries up to main(). */
static struct gt_places native_places(const struct reading *in, uint32_t native)
{
	const struct gt_spool_frame *frame;
	struct gt_places places = {0};

	for (uint32_t id = native; (frame = frame_at(in->known, id)); id = frame->record.parent)
		if (is_listed("runtime_files", frame->file))
			native = frame->record.parent;
	for (; (frame = frame_at(in->known, native)); native = frame->record.parent) {
		if (is_listed("frameworks", frame->file))
			*GT_PUSH(places) = (struct gt_place){
				gt_code_function(file_of(in, frame), frame->record.place),
				frame->file, GT_UNKNOWN};
		else
			gt_code_places(file_of(in, frame), frame->record.place, &places);
		if (gt_same(places.items[places.count - 1].function, "main"))
			break;
	}
	return places;
}

static uint32_t native_stack(const struct reading *in, uint32_t native)
{
	const struct gt_places places = native_places(in, native);
	size_t first = 0;
	uint32_t stack = 0;

	for (size_t i = 0; i < places.count; i++)
		if (is_listed("runtime_functions", places.items[i].function) ||
		    (i && is_stub_of(places.items[i - 1].function, places.items[i].function)))
			first = i + 1;
	if (first < places.count && is_a_kernel(in, places.items[first].function))
		first++;
	for (size_t i = places.count; i-- > first;)
		if (i - first < GT_DEEPEST_CALLER - 1)
			stack = gt_run_caller(
				in->run, &(struct gt_caller){.parent = stack,
							     .function = places.items[i].function,
							     .file = places.items[i].file,
							     .line = places.items[i].line});
	free(places.items);
	return stack;
}

static const char *phase_of(const struct reading *in, const struct gt_record_caller *record,
			    bool in_module)
{
	const struct gt_spool_frame *frame = frame_at(in->known, record->python);

	if (record->in_backward || in_module)
		return record->in_backward ? "backward" : "forward";
	while (frame && !strstr(frame->file, OPTIMIZERS))
		frame = frame_at(in->known, frame->record.parent);
	return frame ? "optimizer" : NULL;
}

static size_t unfold(const struct gt_run *run, uint32_t caller, const struct gt_caller **frames)
{
	size_t depth = gt_caller_at(run, caller)->depth;

	for (size_t i = depth; i-- > 0; caller = frames[i]->parent)
		frames[i] = gt_caller_at(run, caller);
	return depth;
}

/* "layers.3" of "layers.3.mlp" and "layers.3.norm". The caller frees it. */
static char *module_around(const char *first, const char *second)
{
	size_t shared = 0;

	for (size_t i = 0;; i++) {
		if (strchr(".", first[i]) && strchr(".", second[i]))
			shared = i;
		if (!first[i] || first[i] != second[i])
			return gt_strndup(first, shared);
	}
}

/* What ran between two launches lies inside the frames and the module that they share. */
static uint32_t caller_between(struct gt_run *run, uint32_t earlier, uint32_t later)
{
	const struct gt_caller *first[GT_DEEPEST_CALLER], *second[GT_DEEPEST_CALLER];
	struct gt_caller around = {.line = GT_UNKNOWN};

	if (!earlier || !later)
		return 0;

	size_t depth = unfold(run, earlier, first), other_depth = unfold(run, later, second);

	for (size_t i = 0;
	     i < depth && i < other_depth && first[i]->file == second[i]->file &&
	     first[i]->line == second[i]->line && first[i]->function == second[i]->function;
	     i++)
		around = (struct gt_caller){.parent = first[i]->parent,
					    .function = first[i]->function,
					    .file = first[i]->file,
					    .line = first[i]->line};

	const struct gt_caller *before = gt_caller_at(run, earlier),
			       *after = gt_caller_at(run, later);
	GT_AUTO_FREE char *module =
		before->model && before->model == after->model && before->phase == after->phase
			? module_around(before->module, after->module)
			: NULL;

	around.model = module ? before->model : NULL;
	around.module = module;
	return around.file ? gt_run_caller(run, &around) : 0;
}

/* The caller whose stack and module this one has, or 0. */
static uint32_t find_basis(const struct reading *in, const struct gt_record_caller *record,
			   bool in_module)
{
	const struct gt_spool_caller *forward =
		record->forward ? &in->known->callers.items[record->forward - 1] : NULL;

	if (forward && !in_module && !record->is_between &&
	    belong_together(in, record->native, forward->native))
		return forward->in_run;

	uint32_t around =
		forward && !in_module
			? caller_between(in->run, gt_caller_in_run(in->known, record->earlier),
					 forward->in_run)
			: 0;

	if (around)
		return around;
	if (record->python)
		return frame_at(in->known, record->python)->in_run;
	return record->has_python && record->in_backward ? 0 : native_stack(in, record->native);
}

void gt_spool_callers_free(struct gt_spool_callers *known)
{
	free(known->frames.items);
	free(known->callers.items);
	gt_map_free(&known->kernel_names, NULL);
}

bool gt_callers_take(struct gt_spool_callers *known, struct gt_run *run,
		     struct gt_code_files **files, const struct gt_record_caller *record,
		     const char *model, const char *module)
{
	const struct reading in = {known, run, files};

	if (record->id != known->callers.count + 1 || record->forward >= record->id ||
	    record->python > known->frames.count || record->native > known->frames.count)
		return false;

	uint32_t basis = find_basis(&in, record, *model);
	struct gt_caller caller = {.line = GT_UNKNOWN};

	if (basis)
		caller = run->callers.items[basis - 1];
	if (*model) {
		caller.model = model;
		caller.module = module;
	}
	caller.op = innermost_operator(&in, record->native);
	caller.phase = phase_of(&in, record, *model);
	*GT_PUSH(known->callers) = (struct gt_spool_caller){
		basis || caller.op || caller.phase ? gt_run_caller(run, &caller) : 0,
		record->native};
	return true;
}

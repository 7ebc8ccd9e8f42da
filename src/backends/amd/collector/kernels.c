/* The kernels that the program has loaded. None is forgotten, since records outlive an unload. */
#include <pthread.h>
#include <string.h>

#include "backends/amd/collector/collector.h"
#include "guest/hash.h"

/* The symbol is that of the kernel's descriptor. */
#define DESCRIPTOR_SUFFIX ".kd"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gt_hash *kernels_by_id, *kernels_by_address, *agents_by_object;

/* An address may be used again after an unload. */
static void remember(struct gt_hash **table, uint64_t key, void *value)
{
	void **slot = gt_hash_find(*table, &key, sizeof(key));

	if (!slot)
		slot = gt_hash_add(table, &key, sizeof(key), sizeof(*slot));
	if (slot)
		*slot = value;
}

static void *recall(const struct gt_hash *table, uint64_t key)
{
	void **slot = gt_hash_find(table, &key, sizeof(key));

	return slot ? *slot : NULL;
}

static void add_kernel(const struct gt_rocp_symbol *symbol)
{
	const char *name = symbol->name ? symbol->name : "";
	size_t length = strlen(name), suffix = strlen(DESCRIPTOR_SUFFIX);

	if (length > suffix && strcmp(name + length - suffix, DESCRIPTOR_SUFFIX) == 0)
		length -= suffix;

	struct gt_amd_kernel *kernel =
		gt_hash_add(&kernels_by_id, &symbol->kernel, sizeof(symbol->kernel),
			    sizeof(*kernel) + length + 1);

	if (!kernel)
		return;
	kernel->agent = recall(agents_by_object, symbol->code_object);
	kernel->registers = (int64_t)symbol->vector_registers + symbol->accumulator_registers;
	kernel->register_kinds = (struct gt_register_kinds){(uint16_t)symbol->vector_registers,
							    (uint16_t)symbol->accumulator_registers,
							    (uint16_t)symbol->scalar_registers};
	memcpy(kernel->name, name, length);
	remember(&kernels_by_address, symbol->address, kernel);
}

static void on_load(const struct gt_rocp_event *event)
{
	const struct gt_rocp_code_object *object = event->payload;

	if (event->phase != GT_ROCP_ENTER)
		return;
	pthread_mutex_lock(&lock);
	if (event->operation == GT_ROCP_OBJECT_LOAD)
		remember(&agents_by_object, object->id, gt_amd_agent(object->agent));
	else if (event->operation == GT_ROCP_OBJECT_SYMBOL)
		add_kernel(event->payload);
	pthread_mutex_unlock(&lock);
}

int gt_amd_watch_kernels(uint64_t context)
{
	static const struct gt_amd_listener listener = {on_load};
	static const int32_t operations[] = {GT_ROCP_OBJECT_LOAD, GT_ROCP_OBJECT_SYMBOL};

	return gt_amd_listen(context, GT_ROCP_CODE_OBJECT, operations, 2, &listener);
}

const struct gt_amd_kernel *gt_amd_kernel_by_id(uint64_t id)
{
	pthread_mutex_lock(&lock);

	const struct gt_amd_kernel *kernel = gt_hash_find(kernels_by_id, &id, sizeof(id));

	pthread_mutex_unlock(&lock);
	return kernel;
}

const struct gt_amd_kernel *gt_amd_kernel_at(uint64_t address)
{
	pthread_mutex_lock(&lock);

	const struct gt_amd_kernel *kernel = recall(kernels_by_address, address);

	pthread_mutex_unlock(&lock);
	return kernel;
}

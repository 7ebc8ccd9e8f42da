/* One table of all that we know of the program's objects. */
#include <string.h>

#include "backends/vulkan/collector/layer.h"
#include "guest/hash.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct gt_hash *records, *names;

void *gt_vk_find(VkObjectType type, const void *owner, uint64_t handle)
{
	const uint64_t key[] = {type, (uintptr_t)owner, handle};

	pthread_rwlock_rdlock(&lock);

	void *record = gt_hash_find(records, key, sizeof(key));

	pthread_rwlock_unlock(&lock);
	return record;
}

void *gt_vk_add(VkObjectType type, const void *owner, uint64_t handle, size_t size)
{
	const uint64_t key[] = {type, (uintptr_t)owner, handle};

	pthread_rwlock_wrlock(&lock);

	void *record = gt_hash_find(records, key, sizeof(key));

	if (!record)
		record = gt_hash_add(&records, key, sizeof(key), size);
	pthread_rwlock_unlock(&lock);
	return record;
}

void gt_vk_remove(void *record)
{
	pthread_rwlock_wrlock(&lock);
	if (record)
		gt_hash_remove(&records, record);
	pthread_rwlock_unlock(&lock);
}

const char *gt_vk_keep_name(const char *name)
{
	size_t size = strlen(name) + 1;

	pthread_rwlock_wrlock(&lock);

	char *kept = gt_hash_find(names, name, size);

	if (!kept && (kept = gt_hash_add(&names, name, size, size)))
		memcpy(kept, name, size);
	pthread_rwlock_unlock(&lock);
	return kept;
}

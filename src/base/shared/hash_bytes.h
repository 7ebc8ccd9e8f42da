/* A quick 64-bit hash, the same in every run. It tells code apart, and resists no attack. */
#ifndef GT_BASE_SHARED_HASH_BYTES_H
#define GT_BASE_SHARED_HASH_BYTES_H

#include <stdint.h>
#include <string.h>

static inline uint64_t gt_hash_number(uint64_t hash, uint64_t number)
{
	hash = (hash ^ number) * UINT64_C(0x9e3779b97f4a7c15) + 1;
	return hash ^ hash >> 32;
}

/* `hash` is that of what came before, or 0. */
static inline uint64_t gt_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(hash)) {
		uint64_t word = 0;

		memcpy(&word, (const char *)bytes + at,
		       size - at < sizeof(word) ? size - at : sizeof(word));
		hash = gt_hash_number(hash, word);
	}
	return gt_hash_number(hash, size);
}

/* Accepts NULL. */
static inline uint64_t gt_hash_text(uint64_t hash, const char *text)
{
	return gt_hash_bytes(hash, text, text ? strlen(text) : 0);
}

#endif

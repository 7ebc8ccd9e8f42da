#include "formats/in/unpacker.h"
#include "fuzz.h"

#define MOST_READS 256

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gt_unpacker *unpacker = gt_unpacker_open(as_file(data, size));
	char block[1000];

	for (int i = 0; unpacker && i < MOST_READS; i++)
		if (gt_unpacker_read(unpacker, block, sizeof(block)) <= 0)
			break;
	gt_unpacker_close(unpacker);
	return 0;
}

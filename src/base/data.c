#include "base/data.h"

#include <string.h>

const struct gt_data_file *gt_data_find(const char *path)
{
	for (const struct gt_data_file *file = gt_data_files; file->path; file++)
		if (strcmp(file->path, path) == 0)
			return file;
	return NULL;
}

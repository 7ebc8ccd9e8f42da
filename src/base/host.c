#include "base/host.h"

#include <unistd.h>

struct gt_host gt_host(void)
{
	struct gt_host host = {""};

	gethostname(host.name, sizeof(host.name) - 1);
	return host;
}

/* How rocprofiler-sdk takes us in as a tool. */
#include "collect/collect.h"

#include "importing.h"

FUZZ_IMPORTER(nvprof_trace)

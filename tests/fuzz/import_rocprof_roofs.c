#include "importing.h"

FUZZ_IMPORTER(rocprof_roofs)

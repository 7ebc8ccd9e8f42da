#include "importing.h"

FUZZ_IMPORTER(ncu_result)

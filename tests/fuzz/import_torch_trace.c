#include "importing.h"

FUZZ_IMPORTER(torch_trace)

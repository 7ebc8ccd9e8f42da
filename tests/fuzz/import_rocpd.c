#include "importing.h"

FUZZ_IMPORTER(rocpd)

#include "importing.h"

FUZZ_IMPORTER(ncu_text)

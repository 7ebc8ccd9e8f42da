#include "importing.h"

FUZZ_IMPORTER(codexl)

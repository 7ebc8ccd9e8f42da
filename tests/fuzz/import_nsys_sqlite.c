#include "importing.h"

FUZZ_IMPORTER(nsys_sqlite)

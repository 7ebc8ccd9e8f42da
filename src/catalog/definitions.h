/* Reads the YAML files of data/ into a catalog. */
#ifndef GT_CATALOG_DEFINITIONS_H
#define GT_CATALOG_DEFINITIONS_H

#include "catalog/catalog.h"

int gt_definitions_load(struct gt_catalog *catalog);

#endif

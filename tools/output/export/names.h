/* SPDX-License-Identifier: GPL-2.0 */
/* The columns that "export --names" adds to CSV and JSON lines. */
#ifndef ADDRTRACE_EXPORT_NAMES_H
#define ADDRTRACE_EXPORT_NAMES_H

#include "output/export/export.h"

#define NAME_COLUMNS ",function,source,binary,object,site,type,field"

struct name_cells;

struct name_cells *name_cells_new(const struct exporter *export, bool as_json);
void name_cells_free(struct name_cells *cells);

/* Writes those of the sample at @index, each after a comma. */
void name_cells_write(struct name_cells *cells, const struct addrtrace_batch *batch, size_t index);

#endif

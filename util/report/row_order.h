/** Chooses the rows of a table that are shown, and puts them in the layout's order. */
#pragma once

#include "util/report/report.h"

void row_order_sort(struct report *report);

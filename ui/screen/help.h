/** Pages to read: a screen's keys, and the warnings so far. Each opens above @screen. */
#pragma once

#include "ui/screen/screen.h"
#include "util/base/diagnostics.h"

void help_show_keys(struct screen *screen);
void help_show_warnings(struct screen *screen, struct diagnostics *diagnostics);
/** @title must outlive the page; @text is copied. */
void help_show_text(struct screen *screen, const char *title, const char *text);

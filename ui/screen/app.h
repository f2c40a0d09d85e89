/** The stack of screens and their jobs. It knows no terminal, so a test can drive it. */
#pragma once

#include "ui/screen/screen.h"
#include "util/base/diagnostics.h"

/** Progress and warnings are read from @diagnostics. */
RETURNS_MEMORY struct app *app_new(struct diagnostics *diagnostics);

/** Closes the screens and frees them. Waits for a job that is running. */
void app_free(struct app *app);

void app_press(struct app *app, uint32_t key);

/** @canvas must be blank. */
void app_draw(struct app *app, struct canvas *canvas);

/** Whether any screen is left. */
bool app_is_open(const struct app *app);

/** Whether a job is running. */
bool app_is_busy(const struct app *app);

/** Becomes readable when the running job ends. */
int app_job_fd(const struct app *app);

/** Waits for the running job, calls its done(), and starts the next. */
void app_finish_job(struct app *app);

/** What screen_fail() was given, or NULL. The caller owns it. */
MUST_CHECK struct error *app_take_error(struct app *app);

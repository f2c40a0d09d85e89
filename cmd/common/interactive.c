#include "cmd/common/interactive.h"

#include <unistd.h>

#include "cmd/common/exit_status.h"
#include "ui/screen/terminal.h"
#include "ui/write/colour.h"

bool interactive_is_possible(void)
{
	return terminal_is_usable();
}

struct error *interactive_run(struct invocation *invocation,
			      void (*open)(struct app *app, void *context), void *context)
{
	struct app *app = app_new(&invocation->diagnostics);

	progress_stop(&invocation->progress);
	open(app, context);

	struct error *error = terminal_run(app, colour_is_wanted(STDOUT_FILENO));

	error = error_first(app_take_error(app), error);
	// A job cannot be stopped, nor what it uses be freed, and nobody should wait for it.
	if (app_is_busy(app))
		_exit(exit_status_announce(invocation, error));
	app_free(app);
	return error;
}

/**
 * The main screen of the interactive report. Its command gives it a profile, and a way to plan
 * sheets.
 */
#pragma once

#include "ui/tui/panes.h"
#include "ui/tui/sheet.h"

struct report_source {
	const char *title;
	const char *header;  // of the recording; NULL if there is none
	const struct profile *profile;
	bool is_relative;
	double percent_limit;	   // to begin with
	struct u32_vector widths;  // as -w gives them
	struct panes_input panes;  // all but the selection and the sites

	// These two are called in jobs.
	/** Fills the profile, and says what the command line asks to begin with. */
	struct error *(*load)(void *context, struct sheet_settings *settings);
	/** Fills in the maker's part of @sheet from its settings, and reads what that needs. */
	struct error *(*plan)(void *context, struct sheet *sheet);
	void *context;
};

/** Pushes the screen, which first loads the source. What @source points to must outlive it. */
void report_screen_open(struct app *app, const struct report_source *source);

/** The options of an export that the page repeats in the command line of a view. */
#pragma once

#include "cmd/cli/command.h"
#include "ui/html/page.h"

/** Follows the query. The words are the invocation's. */
void page_command_init(struct page_command *command, struct invocation *invocation);
void page_command_fini(struct page_command *command);

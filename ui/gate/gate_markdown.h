/** The gate's verdict as a comment on a pull request, in GitHub's and GitLab's Markdown. */
#pragma once

#include "util/gate/gate.h"

void gate_markdown_write(const struct gate *gate, const struct diagnostics *diagnostics,
			 struct text *text);

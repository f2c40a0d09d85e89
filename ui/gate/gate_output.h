/** The gate's verdict, in each of its formats. */
#pragma once

#include "util/gate/gate.h"

/** For a terminal or a job's log. It leaves the warnings to standard error. */
void gate_text_write(const struct gate *gate, const struct diagnostics *diagnostics,
		     struct text *text);

/** For programs. Documentation/reference/schemas.md has the schema. */
void gate_json_write(const struct gate *gate, const struct diagnostics *diagnostics,
		     struct text *text);

/** A suite for each event, and a case for each row and budget. */
void gate_junit_write(const struct gate *gate, const struct diagnostics *diagnostics,
		      struct text *text);

/** A comment on a pull request, in GitHub's and GitLab's Markdown. */
void gate_markdown_write(const struct gate *gate, const struct diagnostics *diagnostics,
			 struct text *text);

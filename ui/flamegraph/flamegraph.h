/** Flame graphs and flame charts as SVG. The picture is complete without its script. */
#pragma once

#include "util/select/subject.h"
#include "util/system/output.h"

struct flamegraph_options {
	const char *title;  // or NULL, for the names of the inputs
	uint64_t width;	    // in pixels, like min_width
	double min_width;
	bool reverse, icicle, chart;
};

#define FLAMEGRAPH_DEFAULTS                     \
	{                                       \
		.width = 1200, .min_width = 0.5 \
	}

void flamegraph_request(const struct flamegraph_options *options, struct request *request);
MUST_CHECK struct error *flamegraph_write(const struct flamegraph_options *options,
					  const struct subject *subject, struct output *output);

// The two above with the defaults, as an exporter.
void flamegraph_export_request(struct request *request);
MUST_CHECK struct error *flamegraph_export(const struct subject *subject, struct output *output);

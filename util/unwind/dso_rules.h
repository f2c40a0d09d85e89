/**
 * The rules of one DSO. Each is worked out once, for all processes and all workers, from the first
 * source that has it: .eh_frame, .debug_frame, .ARM.exidx, or what is known of stubs and roots.
 */
#pragma once

#include "util/symbols/symbolizer.h"
#include "util/unwind/call_sites.h"
#include "util/unwind/frame_uses.h"

struct dso_rules;

/** @image must outlive the rules. */
struct dso_rules *dso_rules_new(struct image *image, const struct arch *arch);
void dso_rules_free(struct dso_rules *rules);

/** Never NULL, and good as long as the rules. Any thread may call. */
const struct rule *dso_rules_find(struct dso_rules *rules, uint64_t offset);

/** What that rule says of the frame pointer, for much less. Any thread may call. */
enum frame_use dso_rules_frame_use(struct dso_rules *rules, uint64_t offset);

struct call_sites *dso_rules_call_sites(const struct dso_rules *rules);

// What the page says about the recording as a whole.

/** @param {Profile} profile */
function showRecording({ title: newTitle, baseTitle, warnings, verdict }) {
  const title = baseTitle ? `${baseTitle} → ${newTitle}` : newTitle;
  document.title = `${verdict?.headline ?? title} · perfsift`;
  byId("title").textContent = title;
  byId("warnings").hidden = !warnings.length;
  byId("warning-count").textContent = counted(warnings.length, "warning");
  byId("warning-list").replaceChildren(...warnings.map((text) => element("li", "", text)));
  addEventListener("pointerdown", ({ target }) => {
    if (!byId("warnings").contains(/** @type {Node} */ (target))) {
      byId("warnings").removeAttribute("open");
    }
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || !byId("warnings").hasAttribute("open")) return;
    event.preventDefault();
    byId("warnings").removeAttribute("open");
    byId("warning-count").focus();
  });
  // The list would hide whatever gets the focus next.
  byId("warnings").addEventListener("focusout", ({ relatedTarget }) => {
    if (relatedTarget instanceof Node && !byId("warnings").contains(relatedTarget)) {
      byId("warnings").removeAttribute("open");
    }
  });
}

/**
 * @param {Weights} weights
 * @param {ProfileEvent} event
 */
function samplesText(weights, { allSamples }) {
  const samples = weights.samples(0, weights.profile.nodeCount);
  const part = samples === allSamples ? "" : `${countText(samples)} of `;
  return `${part}${counted(allSamples, "sample")}`;
}

/** @param {ProfileEvent} event */
function eventCaveats({ lost, partial, samples, hasStacks }) {
  return [
    lost ? `${counted(lost, "sample")} lost` : "",
    partial ? `${percentText(partial / samples)} of stacks partial` : "",
    hasStacks || !samples ? "" : "no call stacks",
  ].filter(Boolean);
}

/**
 * @param {Weights} weights
 * @param {number} eventNumber
 * @param {string[]} filterCaveats
 */
function showSummary(weights, eventNumber, filterCaveats) {
  const { base, profile: { events, nodeCount, sliceCount, sliceMs, verdict } } = weights;
  const [baseEvent, event] = [events[eventNumber - 1], events[eventNumber]];
  byId("summary").textContent = [
    `${samplesText(weights, event)} of ${event.name}`,
    `period ${countText(weights.period(0, nodeCount))}`,
    ...verdict ? [] : [sliceCount ? `${sliceCount * sliceMs / 1000} s` : "no times"],
    ...base ? [
      `baseline: ${samplesText(base, baseEvent)}, period ${countText(base.period(0, nodeCount))}`,
    ] : [],
  ].join(" · ");
  const caveats = [
    ...eventCaveats(event),
    ...base ? eventCaveats(baseEvent).map((text) => `baseline: ${text}`) : [],
  ];
  const pill = (/** @type {string} */ text) => element("span", "caveat", text);
  byId("caveats").replaceChildren(...caveats.map(pill));
  byId("base-caveats").replaceChildren(...filterCaveats.map(pill));
}

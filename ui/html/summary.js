// What the page says about the recording as a whole.

/** @param {Profile} profile */
function showRecording({ title, warnings }) {
  document.title = `${title} · perfsift`;
  byId("title").textContent = title;
  byId("warnings").hidden = !warnings.length;
  byId("warning-count").textContent = counted(warnings.length, "warning");
  byId("warning-list").replaceChildren(...warnings.map((text) => element("li", "", text)));
  addEventListener("pointerdown", ({ target }) => {
    if (!byId("warnings").contains(/** @type {Node} */ (target))) {
      byId("warnings").removeAttribute("open");
    }
  });
}

/**
 * @param {Weights} weights
 * @param {number} eventNumber
 */
function showSummary(weights, eventNumber) {
  const { events, nodeCount, sliceCount, sliceMs } = weights.profile;
  const event = events[eventNumber];
  const samples = weights.samples(0, nodeCount);
  const part = samples === event.allSamples ? "" : `${countText(samples)} of `;
  byId("summary").textContent = [
    `${part}${counted(event.allSamples, "sample")} of ${event.name}`,
    `period ${countText(weights.period(0, nodeCount))}`,
    sliceCount ? `${sliceCount * sliceMs / 1000} s` : "no times",
  ].join(" · ");
  const caveats = [
    event.lost ? `${counted(event.lost, "sample")} lost` : "",
    event.partial ? `${percentText(event.partial / event.samples)} of stacks partial` : "",
    event.hasStacks ? "" : "no call stacks",
  ];
  byId("caveats").replaceChildren(
    ...caveats.filter(Boolean).map((text) => element("span", "caveat", text)));
}

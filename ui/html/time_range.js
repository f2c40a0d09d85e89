// Times, which are always the recording's own, and the fields in which a range is typed.

/**
 * Where a slice starts, in seconds.
 * @param {Profile} profile
 * @param {number} slice
 */
function sliceTime({ startMs, sliceMs }, slice) {
  return ((startMs + slice * sliceMs) / 1000).toFixed(3);
}

/**
 * @param {Profile} profile
 * @param {Span} span
 */
function spanText(profile, { first, end }) {
  return `${sliceTime(profile, first)} s to ${sliceTime(profile, end)} s`;
}

/**
 * As the state has it.
 * @param {Profile} profile
 * @param {Span | null} span
 */
function timeOfSpan(profile, span) {
  return span ? `${sliceTime(profile, span.first)},${sliceTime(profile, span.end)}` : "";
}

/**
 * The slices that a range touches, which is at least one; null for no range.
 * @param {Profile} profile
 * @param {string} time
 * @returns {Span | null}
 */
function spanOfTime({ startMs, sliceMs, sliceCount }, time) {
  const ends = time.split(",").map((text, i) => !text.trim() ? i * sliceCount
    : (Math.round(Number(text) * 1000) - startMs) / sliceMs);
  if (!sliceCount || ends.length !== 2 || ends.some(Number.isNaN)) return null;
  const first = Math.min(Math.max(Math.floor(Math.min(...ends)), 0), sliceCount - 1);
  return { first, end: Math.min(Math.max(Math.ceil(Math.max(...ends)), first + 1), sliceCount) };
}

class TimeFields {
  /** @param {App} app */
  constructor(app) {
    this.profile = app.profile;
    this.fields = ["from", "to"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
    byId("times").hidden = !app.profile.sliceCount;
    for (const field of this.fields) field.addEventListener("change", () => this.submit(app));
  }

  /** @param {App} app */
  submit(app) {
    const { profile } = this;
    const [least, most] = [0, profile.sliceCount].map((slice) => sliceTime(profile, slice));
    const texts = this.fields.map(({ value }) => value.replace(",", ".").replace(/s\s*$/, ""));
    const wrong = texts.findIndex((text) =>
      text.trim() && !(Number(text) >= Number(least) && Number(text) <= Number(most)));
    if (wrong < 0) {
      app.change({ time: timeOfSpan(profile, spanOfTime(profile, texts.join(","))) });
      return;
    }
    this.fields[wrong].setAttribute("aria-invalid", "true");
    tell(`Give a time from ${least} to ${most}, in the recording's own seconds.`);
  }

  /** @param {Span | null} span */
  show(span) {
    const { first, end } = span ?? { first: 0, end: this.profile.sliceCount };
    [first, end].forEach((slice, i) => {
      this.fields[i].value = sliceTime(this.profile, slice);
      this.fields[i].size = this.fields[i].value.length;
      this.fields[i].removeAttribute("aria-invalid");
    });
  }
}

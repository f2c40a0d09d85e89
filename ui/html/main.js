// Starts the page.

/** Follows the system's theme until the button chooses another. @param {() => void} redraw */
function followTheme(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { classList } = document.documentElement;
  let chosen = preference("theme");
  const apply = () => {
    const isDark = chosen ? chosen === "dark" : system.matches;
    classList.toggle("dark", isDark);
    byId("theme").setAttribute("aria-pressed", String(isDark));
    redraw();
  };
  system.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    const wantsDark = !classList.contains("dark");
    chosen = preference("theme", wantsDark === system.matches ? "" : wantsDark ? "dark" : "light");
    apply();
  });
  apply();
}

function wireDialogs() {
  const slash = /** @type {HTMLInputElement} */ (byId("slash"));
  slash.checked = preference("slash") !== "off";
  slash.addEventListener("change", () => preference("slash", slash.checked ? "" : "off"));
  byId("help").addEventListener("click", () =>
    /** @type {HTMLDialogElement} */ (byId("help-dialog")).showModal());
  byId("copy").addEventListener("click", async () => {
    const field = /** @type {HTMLTextAreaElement} */ (byId("command-text"));
    byId("copied").textContent = await copyText(field.value);
  });
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.querySelector(".close")?.addEventListener("click", () => dialog.close());
  }
}

async function main() {
  /** @type {App | null} */
  let app = null;
  followTheme(() => app?.draw());
  wireDialogs();
  const profile = await readProfile(byId("payload").textContent ?? "");
  showRecording(profile);
  if (profile.postingCount) {
    byId("controls").hidden = byId("foot").hidden = false;
    app = new App(profile);
    app.start();
  } else if (profile.verdict) {
    byId("view").replaceChildren(new VerdictView(profile.verdict, null).element);
  } else {
    byId("status").textContent = "There are no samples to show.";
  }
}

main().catch((error) => {
  byId("view").textContent = `This report cannot be shown: ${error}`;
  reportError(error);
}).finally(() => byId("view").setAttribute("aria-busy", "false"));

// Starts the page.

/** Follows the system's theme until the button chooses another. @param {() => void} redraw */
function followTheme(redraw) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { classList } = document.documentElement;
  const setDark = (/** @type {boolean} */ isDark) => {
    classList.toggle("dark", isDark);
    redraw();
  };
  system.addEventListener("change", () => setDark(system.matches));
  byId("theme").addEventListener("click", () => setDark(!classList.contains("dark")));
  setDark(system.matches);
}

async function main() {
  /** @type {App | null} */
  let app = null;
  followTheme(() => app?.draw());
  const profile = await readProfile(byId("payload").textContent ?? "");
  showRecording(profile);
  if (!profile.postingCount) {
    byId("status").textContent = "There are no samples to show.";
    return;
  }
  byId("controls").hidden = false;
  app = new App(profile);
  app.start();
}

main().catch((error) => {
  byId("view").textContent = `This report cannot be shown: ${error}`;
  reportError(error);
}).finally(() => byId("view").setAttribute("aria-busy", "false"));

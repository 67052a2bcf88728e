// The admin and the console share one choice of light or dark. Unfold keeps its own as JSON in adminTheme.
{
  const chosen = localStorage.getItem("commander.theme");
  localStorage.setItem("adminTheme", JSON.stringify(["light", "dark"].includes(chosen) ? chosen : "auto"));
  const share = () => {
    const own = JSON.parse(localStorage.getItem("adminTheme"));
    localStorage.setItem("commander.theme", own === "auto" ? "system" : own);
  };
  for (const kind of ["click", "keydown"]) addEventListener(kind, () => setTimeout(share), true);
  // Unfold asks the system only when the choice changes.
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    const page = window.Alpine?.$data(document.documentElement);
    if (page?.adminTheme === "auto") for (const theme of ["light", "auto"]) page.switchTheme(theme);
  });
  addEventListener("storage", (event) => {
    if (event.key === "commander.theme" && window.Alpine) {
      Alpine.$data(document.documentElement).switchTheme(event.newValue === "system" ? "auto" : event.newValue);
    }
  });
}

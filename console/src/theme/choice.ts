export type ThemeChoice = "system" | "light" | "dark";

const STORAGE_KEY = "commander.theme";

export function storedTheme(): ThemeChoice {
  const stored = localStorage.getItem(STORAGE_KEY);
  return stored === "light" || stored === "dark" ? stored : "system";
}

export function applyStoredTheme(): void {
  document.documentElement.dataset.theme = storedTheme();
}

export function chooseTheme(choice: ThemeChoice): void {
  localStorage.setItem(STORAGE_KEY, choice);
  applyStoredTheme();
}

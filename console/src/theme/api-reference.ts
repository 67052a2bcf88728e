// Swagger UI's dark theme hangs on a class.
import { storedTheme } from "./choice";

const theme = storedTheme();
const isDark =
  theme === "system" ? matchMedia("(prefers-color-scheme: dark)").matches : theme === "dark";
document.documentElement.classList.toggle("dark-mode", isDark);

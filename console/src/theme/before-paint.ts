// Loaded as a blocking script, so that no page flashes in the wrong theme.
import { applyStoredTheme } from "./choice";

applyStoredTheme();
window.addEventListener("storage", applyStoredTheme);

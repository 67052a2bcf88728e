// What the server's page gives the console before any of its modules load.
import { afterEach, vi } from "vitest";

const bootstrap = Object.assign(document.createElement("script"), {
  id: "bootstrap",
  type: "application/json",
  textContent: JSON.stringify({
    base: "",
    csrf_token: "first-token",
    me: { username: "operator", role: "operator" },
  }),
});
document.head.append(bootstrap);

afterEach(() => {
  vi.useRealTimers();
  document.body.replaceChildren();
  localStorage.clear();
  sessionStorage.clear();
});

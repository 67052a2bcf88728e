import { expect, onTestFinished, test, vi } from "vitest";
import { request } from "../src/api/client";
import { ignoreDoubleClicks } from "../src/ui/doubleClicks";
import { answerWith } from "./support";

const OLD_TOKEN = { error: "CSRF Failed: CSRF token incorrect.", code: "FORBIDDEN" };

test("a write is sent again with the token of a newer login", async () => {
  const login = { username: "operator", csrf_token: "second-token" };
  const calls = answerWith([403, OLD_TOKEN], [200, login], [200, { id: 1 }]);
  expect(await request("POST", "/artifacts/prune")).toEqual({ id: 1 });
  expect(calls.at(-1)).toMatchObject({ url: "/api/artifacts/prune", token: "second-token" });
});

test("it is not sent again as another user, or after any other refusal", async () => {
  const calls = answerWith(
    [403, OLD_TOKEN],
    [200, { username: "admin", csrf_token: "theirs" }],
    [403, { error: "Not for viewers.", code: "FORBIDDEN" }],
  );
  await expect(request("POST", "/artifacts/prune")).rejects.toMatchObject({ code: "OTHER_USER" });
  await expect(request("POST", "/artifacts/prune")).rejects.toThrow("Not for viewers.");
  expect(calls).toHaveLength(3);
});

test("the second half of a double click reaches only a button that wrote nothing", () => {
  answerWith([200, {}]);
  onTestFinished(ignoreDoubleClicks());
  function button(action: () => unknown = () => {}) {
    const pressed = vi.fn(action);
    const element = document.body.appendChild(document.createElement("button"));
    element.addEventListener("click", pressed);
    const click = (detail: number) =>
      element.dispatchEvent(new MouseEvent("click", { detail, bubbles: true }));
    return { click, count: () => pressed.mock.calls.length };
  }
  const [save, undo, close, beneath] = [
    button(() => request("POST", "/artifacts/prune")),
    button(),
    button(),
    button(),
  ];

  for (const [first, second] of [
    [save, save],
    [undo, undo],
    [close, beneath],
  ]) {
    first?.click(1);
    second?.click(2);
  }
  expect([save.count(), undo.count(), beneath.count()]).toEqual([1, 2, 0]);
});

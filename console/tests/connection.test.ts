import { Terminal as Headless } from "@xterm/headless";
import type { Terminal } from "@xterm/xterm";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { TerminalConnection } from "../src/terminal/connection";
import { FakeSocket } from "./support";

let terminal: Headless;
let keyboard: HTMLTextAreaElement;
let connection: TerminalConnection;

function add<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, parent: Element = document.body) {
  return parent.appendChild(document.createElement(tag));
}

/** What the server sends to a new connection of a running session. */
function greet({ canType = true, owner = false } = {}): FakeSocket {
  const socket = FakeSocket.latest;
  socket.accept();
  socket.deliver({ type: "status", status: "running", can_type: canType });
  socket.deliver({ type: "snapshot", cols: 100, rows: 30, owner });
  return socket;
}

function dropAndRetry(): void {
  FakeSocket.latest.close();
  vi.advanceTimersByTime(5000);
}

function sent(socket: FakeSocket, type: string) {
  return socket.sent.filter((frame) => frame.type === type);
}

beforeEach(() => {
  vi.useFakeTimers();
  FakeSocket.install();
  vi.stubGlobal("matchMedia", () => ({ matches: true }));
  keyboard = add("textarea");
  terminal = Object.assign(new Headless({ allowProposedApi: true }), {
    focus: () => keyboard.focus(),
  });
  connection = new TerminalConnection(7);
  connection.attach(terminal as unknown as Terminal);
});

afterEach(() => connection.detach());

test("keys are sent only once the program's screen has arrived", () => {
  const socket = FakeSocket.latest;
  socket.accept();
  socket.deliver({ type: "status", status: "running", can_type: true });
  connection.press("early");
  socket.deliver({ type: "snapshot", cols: 100, rows: 30, owner: false });
  connection.press("late");
  expect(sent(socket, "input")).toEqual([{ type: "input", data: "late" }]);
});

test("a viewer sends neither keys nor a size", () => {
  const socket = greet({ canType: false });
  connection.press("x");
  connection.claim();
  expect(socket.sent).toEqual([]);
});

test("keys that are pressed while the link is down are never sent", () => {
  const first = greet();
  dropAndRetry();
  expect([connection.link.value, connection.canType.value]).toEqual(["dropped", false]);
  connection.press("1");
  const second = greet();
  expect([...sent(first, "input"), ...sent(second, "input")]).toEqual([]);
  expect(connection.canType.value).toBe(true);
});

test("long input is cut into frames between characters", () => {
  const socket = greet();
  const text = `a${"😀".repeat(40_000)}`;
  connection.press(text);
  const chunks = sent(socket, "input").map(({ data }) => String(data));
  expect(chunks.map((chunk) => [...chunk].length)).toEqual([32_768, 7233]);
  expect(chunks.join("")).toBe(text);
});

test("output is acknowledged once it is drawn, and only on its own connection", async () => {
  const first = greet();
  first.deliver(new TextEncoder().encode("hello"));
  expect(sent(first, "ack")).toEqual([]);
  await vi.advanceTimersByTimeAsync(100);
  expect(sent(first, "ack")).toEqual([{ type: "ack", bytes: 5 }]);
  expect(terminal.buffer.active.getLine(0)?.translateToString(true)).toBe("hello");
  expect(connection.size.value).toEqual({ cols: 100, rows: 30 });

  first.deliver(new TextEncoder().encode("late"));
  dropAndRetry();
  const second = greet();
  await vi.advanceTimersByTimeAsync(100);
  expect(sent(second, "ack")).toEqual([]);
});

test("the window that owned the size claims it again after a reconnection", () => {
  const first = greet();
  first.deliver({ type: "owner", owner: true });
  dropAndRetry();
  const claims = [first, greet()].map((socket) => sent(socket, "resize")[0]?.claim);
  expect(claims).toEqual([false, true]);
});

test("a session that is gone is not tried again", () => {
  greet().close(4404);
  vi.advanceTimersByTime(60_000);
  expect(FakeSocket.opened).toHaveLength(1);
});

test("the terminal takes the focus when it becomes ready", () => {
  greet();
  expect(document.activeElement).toBe(keyboard);
});

test.each(["textarea", "input", "button"] as const)("it leaves the focus on a form's %s", (tag) => {
  const control = add(tag, add("form"));
  control.focus();
  greet();
  expect(document.activeElement).toBe(control);
});

test("a reconnection never moves the focus, however many tries it takes", () => {
  greet();
  const button = add("button");
  button.focus();
  dropAndRetry();
  dropAndRetry();
  greet();
  expect(document.activeElement).toBe(button);
});

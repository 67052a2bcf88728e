import { h, render } from "preact";
import { act } from "preact/test-utils";
import { vi } from "vitest";

/** Runs a hook in a component. `current` is what it returned last. */
export function mountHook<Result>(hook: () => Result): { current: Result; unmount(): void } {
  const host = document.createElement("div");
  const mounted = { current: undefined as Result, unmount: () => render(null, host) };
  function Probe() {
    mounted.current = hook();
    return null;
  }
  act(() => render(h(Probe, {}), host));
  return mounted;
}

interface Call {
  url: string;
  token?: string;
  body?: unknown;
}

/** Answers each `fetch` with the next status and JSON, and returns the list of calls. */
export function answerWith(...answers: [status: number, body: object][]): Call[] {
  const calls: Call[] = [];
  vi.stubGlobal("fetch", async (target: Request | string) => {
    const sent = new Request(target);
    const text = await sent.text();
    calls.push({
      url: sent.url.replace(location.origin, ""),
      token: sent.headers.get("X-CSRFToken") ?? undefined,
      body: text ? JSON.parse(text) : undefined,
    });
    const [status, body] = answers.shift() ?? [500, {}];
    return new Response(JSON.stringify(body), { status });
  });
  return calls;
}

/** Stands in for the browser's WebSocket. The test plays the server. */
export class FakeSocket {
  static readonly CONNECTING = 0;
  static readonly OPEN = 1;
  static opened: FakeSocket[] = [];
  readyState = FakeSocket.CONNECTING;
  sent: Record<string, unknown>[] = [];
  onopen?: () => void;
  onmessage?: (event: { data: unknown }) => void;
  onclose?: (event: { code: number }) => void;

  static install(): void {
    FakeSocket.opened = [];
    vi.stubGlobal("WebSocket", FakeSocket);
  }

  static get latest(): FakeSocket {
    return FakeSocket.opened.at(-1) as FakeSocket;
  }

  constructor() {
    FakeSocket.opened.push(this);
  }

  send(text: string): void {
    this.sent.push(JSON.parse(text));
  }

  accept(): void {
    this.readyState = FakeSocket.OPEN;
    this.onopen?.();
  }

  deliver(frame: object): void {
    this.onmessage?.({ data: frame instanceof Uint8Array ? frame.buffer : JSON.stringify(frame) });
  }

  close(code = 1006): void {
    this.readyState = 3;
    this.onclose?.({ code });
  }
}

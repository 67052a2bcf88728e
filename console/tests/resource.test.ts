import { expect, test, vi } from "vitest";
import { ApiError } from "../src/api/client";
import { listenForChanges } from "../src/state/events";
import { Resource } from "../src/state/resource";
import { FakeSocket } from "./support";

test("a burst of refreshes during a request shares the one request that follows it", async () => {
  const waiting: ((value: string) => void)[] = [];
  const resource = new Resource(() => new Promise<string>((resolve) => waiting.push(resolve)));
  resource.refresh();
  await vi.waitUntil(() => waiting.length === 1);
  const burst = Promise.all([resource.refresh(), resource.refresh(), resource.refresh()]);

  waiting[0]?.("old");
  await vi.waitUntil(() => waiting.length === 2);
  expect(resource.data.value).toBe("old");
  waiting[1]?.("new");
  await burst;
  expect([resource.data.value, waiting.length]).toEqual(["new", 2]);
});

test("a failure keeps the last value, and the next success clears the error", async () => {
  const failure = new ApiError("Down", "offline");
  const load = vi.fn().mockResolvedValueOnce(1).mockRejectedValueOnce(failure).mockResolvedValue(2);
  const resource = new Resource<number>(load);
  const states = [];
  for (let round = 0; round < 3; round++) {
    await resource.refresh();
    states.push([resource.data.value, resource.error.value]);
  }
  expect(states).toEqual([
    [1, undefined],
    [1, failure],
    [2, undefined],
  ]);
});

test("it follows its own topics and every reconnection, until it is stopped", async () => {
  vi.useFakeTimers();
  FakeSocket.install();
  listenForChanges();
  const load = vi.fn(async () => "value");
  const stop = new Resource(load).follow(["vault"]);
  async function loadsAfter(event: object): Promise<number> {
    await vi.runAllTimersAsync();
    load.mockClear();
    FakeSocket.latest.deliver(event);
    await vi.runAllTimersAsync();
    return load.mock.calls.length;
  }

  expect(await loadsAfter({ type: "changed", topics: ["sessions"] })).toBe(0);
  expect(await loadsAfter({ type: "changed", topics: ["sessions", "vault"] })).toBe(1);
  expect(await loadsAfter({ type: "hello" })).toBe(1);
  stop();
  expect(await loadsAfter({ type: "hello" })).toBe(0);
});

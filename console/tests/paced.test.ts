import { expect, onTestFinished, test, vi } from "vitest";
import { usePaced } from "../src/usage/paced";
import { mountHook } from "./support";

test.each([
  { answerMs: 10, gapMs: 1000 },
  { answerMs: 1000, gapMs: 5000 },
  { answerMs: 60_000, gapMs: 10_000 },
])("an answer that took $answerMs ms delays the next read by $gapMs ms", async (pace) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const fetch = vi.fn(async () => {
    await new Promise((resolve) => setTimeout(resolve, pace.answerMs));
    return new Response("{}");
  });
  vi.stubGlobal("fetch", fetch);
  const stats = mountHook(() => usePaced("/usage/stats", {}, []));
  await vi.advanceTimersByTimeAsync(pace.answerMs);
  await vi.waitUntil(() => stats.current.data.value, { interval: 1 });

  stats.current.refresh();
  await vi.advanceTimersByTimeAsync(pace.gapMs - 100);
  expect(fetch).toHaveBeenCalledTimes(1);
  await vi.advanceTimersByTimeAsync(200);
  expect(fetch).toHaveBeenCalledTimes(2);
});

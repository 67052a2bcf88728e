import { beforeEach, expect, test, vi } from "vitest";
import { listenForChanges } from "../src/state/events";
import { LiveList } from "../src/state/liveList";
import { answerWith, FakeSocket } from "./support";

interface Row {
  id: number;
  title: string;
}

const first = { id: 1, title: "First" };
const second = { id: 2, title: "Second" };
let answers: ((rows: Row[]) => void)[];
let live: LiveList<Row>;
let stop: () => void;

const lastFollowId = () => FakeSocket.latest.sent.findLast(({ type }) => type === "follow")?.id;

function push(rows: Row[], order: number[], id = lastFollowId()): void {
  FakeSocket.latest.deliver({ type: "list", id, rows, order });
}

async function answer(rows: Row[]): Promise<void> {
  answers.shift()?.(rows);
  await vi.runAllTimersAsync();
}

beforeEach(async () => {
  vi.useFakeTimers();
  FakeSocket.install();
  listenForChanges();
  FakeSocket.latest.accept();
  answers = [];
  const load = () => new Promise<Row[]>((resolve) => answers.push(resolve));
  live = new LiveList({ name: "sessions", load, key: ({ id }) => id });
  stop = live.follow();
  await vi.runAllTimersAsync();
  return stop;
});

test("pushes add, change and remove rows without a request", async () => {
  await answer([first]);
  push([first], [1]);
  push([second], [2, 1]);
  expect(live.data.value).toEqual([second, first]);
  push([{ id: 2, title: "Renamed" }], [2]);
  FakeSocket.latest.deliver({ type: "changed", topics: ["sessions"] });
  await vi.runAllTimersAsync();
  expect([live.data.value, answers]).toEqual([[{ id: 2, title: "Renamed" }], []]);
});

test("a slow answer does not undo a push", async () => {
  push([first, second], [2, 1]);
  await answer([first]);
  expect(live.data.value).toEqual([second, first]);
});

test("a push from before a refresh does not undo it", async () => {
  await answer([first]);
  const earlier = lastFollowId();
  live.refresh();
  await vi.runAllTimersAsync();
  await answer([second, first]);
  push([first], [1], earlier);
  expect(live.data.value).toEqual([second, first]);
});

test("it follows again after a reconnection, until it is stopped", async () => {
  await answer([first]);
  answerWith([200, { results: [] }]); // a drop checks the login
  FakeSocket.latest.close();
  await vi.runAllTimersAsync();
  FakeSocket.latest.accept();
  FakeSocket.latest.deliver({ type: "hello" });
  await vi.runAllTimersAsync();
  push([second], [2]);
  expect(live.data.value).toEqual([second]);
  stop();
  expect(FakeSocket.latest.sent.at(-1)).toEqual({ type: "unfollow", id: lastFollowId() });
});

import { act } from "preact/test-utils";
import { expect, test, vi } from "vitest";
import { bootstrap } from "../src/bootstrap";
import { forgetOldDrafts, useDraft } from "../src/state/drafts";
import { asTags, useForm } from "../src/state/form";
import { answerWith, mountHook } from "./support";

const ROW = { title: "Loaded", body: "Text", tags: ["a, b"] };
const CLASH = { code: "EDIT_CLASH", error: "Clash", stored: { title: "Theirs" } };

function openForm(row = ROW) {
  const fields = { title: String, body: String, tags: asTags };
  const form = mountHook(() => useForm({ draft: "row.1", row, fields }));
  return Object.assign(form, {
    type: (name: keyof typeof ROW, text: string) =>
      act(() => form.current.bind(name).onValue(text)),
    save: (unkept?: object) =>
      act(() =>
        form.current.patch("/prompts/{id}", { id: 1 }, unkept).then(
          () => {},
          () => {},
        ),
      ),
  });
}

test("only the changed fields are sent, with the values that they were loaded with", async () => {
  const calls = answerWith([200, { ...ROW, title: "Mine" }]);
  const form = openForm();
  form.type("title", "Mine");
  form.type("body", "Changed");
  form.type("body", "Text");
  await form.save();
  expect(calls[0]?.body).toEqual({ title: "Mine", loaded: { title: "Loaded" } });
  expect([form.current.bind("title").value, localStorage.length]).toEqual(["Mine", 0]);
});

test("a clash shows the other value, and saving again overwrites that value alone", async () => {
  const calls = answerWith([409, CLASH], [200, ROW]);
  const form = openForm();
  form.type("title", "Mine");
  await form.save({ secret: "made-up" });
  expect(form.current.bind("title")).toMatchObject({ value: "Mine", clash: { stored: "Theirs" } });
  expect(JSON.stringify({ ...localStorage })).not.toContain("made-up");
  await form.save();
  expect(calls[1]?.body).toEqual({ title: "Mine", loaded: { title: "Theirs" } });
});

test("taking the other value drops that edit and keeps the rest", async () => {
  const calls = answerWith([409, CLASH], [200, ROW]);
  const form = openForm();
  form.type("title", "Mine");
  form.type("tags", " x,,x, y");
  await form.save();
  act(() => form.current.bind("title").clash?.takeStored());
  expect(form.current.bind("title")).toMatchObject({ value: "Theirs", clash: undefined });
  await form.save();
  expect(calls[1]?.body).toEqual({ tags: ["x", "y"], loaded: { tags: ["a, b"] } });
});

test("a draft comes back over the newer row, and remembers what it was typed against", async () => {
  const calls = answerWith([409, CLASH]);
  const first = openForm();
  first.type("title", "Mine");
  first.unmount();

  const second = openForm({ ...ROW, title: "Theirs", body: "Newer" });
  expect(second.current.isRestored).toBe(true);
  expect(second.current.values()).toMatchObject({ title: "Mine", body: "Newer" });
  await second.save();
  expect(calls[0]?.body).toEqual({ title: "Mine", loaded: { title: "Loaded" } });
});

test("what is typed during a save is still an edit afterwards", async () => {
  const calls = answerWith([200, { ...ROW, title: "One" }], [200, ROW]);
  const form = openForm();
  form.type("title", "One");
  await act(async () => {
    const saving = form.current.patch("/prompts/{id}", { id: 1 });
    form.current.bind("title").onValue("One more");
    await saving;
  });
  await form.save();
  expect(calls[1]?.body).toEqual({ title: "One more", loaded: { title: "One" } });
});

test("a draft is its author's alone, and lasts a week", () => {
  vi.useFakeTimers();
  const open = () => mountHook(() => useDraft("task", "")).current;
  open().set("Mine");
  bootstrap.me.username = "other";
  expect(open().value).toBe("");
  bootstrap.me.username = "operator";
  expect(open().value).toBe("Mine");
  vi.advanceTimersByTime(8 * 24 * 60 * 60 * 1000);
  forgetOldDrafts();
  expect(localStorage.length).toBe(0);
});

test("text that has no draft name is not stored", () => {
  const draft = mountHook(() => useDraft(undefined, ""));
  act(() => draft.current.set("a password"));
  expect([draft.current.value, localStorage.length]).toEqual(["a password", 0]);
});

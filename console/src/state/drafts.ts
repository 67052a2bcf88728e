import { useMemo, useReducer } from "preact/hooks";
import { bootstrap } from "../bootstrap";

const PREFIX = "commander.draft.v1:";
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;

/** What a dialog needs to know of its draft. */
export interface Discardable {
  /** It holds what was typed on an earlier visit. */
  isRestored: boolean;
  discard(): void;
}

export interface Draft<Value> extends Discardable {
  value: Value;
  set(change: Value | ((before: Value) => Value)): void;
}

function read<Value>(key: string): Value | undefined {
  try {
    const { at, value } = JSON.parse(localStorage.getItem(key) ?? "");
    return Date.now() - at < KEPT_MS ? value : undefined;
  } catch {
    return undefined;
  }
}

function write(key: string, value: unknown): void {
  try {
    localStorage.setItem(key, JSON.stringify({ at: Date.now(), value }));
  } catch {
    // The browser's storage is full. The form itself still works.
  }
}

export function forgetOldDrafts(): void {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX) && read(key) === undefined) localStorage.removeItem(key);
  }
}

/**
 * Like `useState`, but this browser keeps the value under `name` until it is discarded. It outlives
 * the dialog, the page and the login, and no other user sees it. Never put a secret in one: where the text
 * may be secret, leave `name` undefined, and nothing is kept.
 */
export function useDraft<Value>(name: string | undefined, empty: Value): Draft<Value> {
  const key = `${PREFIX}${bootstrap.base}:${bootstrap.me.username}:${name}`;
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const held = useMemo(() => {
    const value = name === undefined ? undefined : read<Value>(key);
    return { value, isRestored: value !== undefined };
  }, [key]);

  function discard() {
    localStorage.removeItem(key);
    Object.assign(held, { value: undefined, isRestored: false });
    redraw();
  }

  function set(change: Value | ((before: Value) => Value)) {
    const value = change instanceof Function ? change(held.value ?? empty) : change;
    if (JSON.stringify(value) === JSON.stringify(empty)) return discard();
    held.value = value;
    if (name !== undefined) write(key, value);
    redraw();
  }

  return { value: held.value ?? empty, isRestored: held.isRestored, set, discard };
}

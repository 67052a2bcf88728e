import { signal } from "@preact/signals";
import { ApiError, read, request } from "../api/client";
import type { Checkout, Diff, FileDiff, Look } from "./types";

/** Which changes the tab shows. The address has it as `?view=`. */
export type View =
  | { kind: "all" | "commits" | "uncommitted" }
  | { kind: "since"; look: number }
  | { kind: "commit"; commit: string };

export function parseView(text: string | null): View {
  if (text === "commits" || text === "uncommitted") return { kind: text };
  const look = /^since-(\d{1,15})$/.exec(text ?? "")?.[1];
  if (look) return { kind: "since", look: Number(look) };
  return text && /^[0-9a-f]{4,64}$/.test(text) ? { kind: "commit", commit: text } : { kind: "all" };
}

function queryOf(view: View) {
  if (view.kind === "since") return { since: view.look };
  if (view.kind === "commit") return { commit: view.commit };
  return view.kind === "uncommitted" ? { uncommitted: true } : {};
}

const NO_DIFF: Diff = { results: [], next: null, base: "", omitted: 0 };
const OF_ONE_VIEW = ["LOOK_GONE", "NO_SUCH_COMMIT"];

export interface Shown {
  view: View;
  checkout: Checkout;
  diff: Diff;
  /** Why this view has no diff, though the others may. */
  problem?: string;
}

/** One person's visit to a session's diff. */
export class Reader {
  view: View = { kind: "all" };
  /** What "since I last looked" starts from. It stays put for the whole visit. */
  readonly lastLook = signal<Look | undefined>(undefined);
  /** The marks that were set or taken off during this visit, by fingerprint. */
  readonly marks = signal<ReadonlyMap<string, boolean>>(new Map());
  private ownLook?: number;
  private readonly path: { session_id: number };

  constructor(sessionId: number) {
    this.path = { session_id: sessionId };
  }

  /** The diff comes last, so a file that changes meanwhile is neither committed unseen nor counted as seen. */
  load = async (): Promise<Shown> => {
    const { path, view } = this;
    const isLooking = !document.hidden && (view.kind === "all" || view.kind === "since");
    const [checkout] = await Promise.all([
      read("/sessions/{session_id}/checkout", { path }),
      isLooking && this.noteLook(),
    ]);
    try {
      const diff = await read("/sessions/{session_id}/diff", { path, query: queryOf(view) });
      return { view, checkout, diff };
    } catch (error) {
      if (!(error instanceof ApiError && OF_ONE_VIEW.includes(error.code))) throw error;
      return { view, checkout, diff: NO_DIFF, problem: error.message };
    }
  };

  isViewed = (file: FileDiff): boolean => this.marks.value.get(file.fingerprint) ?? file.viewed;

  async mark({ fingerprint }: FileDiff, viewed: boolean): Promise<void> {
    const show = (isOn: boolean) => {
      this.marks.value = new Map(this.marks.value).set(fingerprint, isOn);
    };
    show(viewed);
    try {
      const body = { fingerprint, viewed };
      await request("POST", "/sessions/{session_id}/diff/viewed", { path: this.path, body });
    } catch (error) {
      show(!viewed);
      throw error;
    }
  }

  private async noteLook(): Promise<void> {
    try {
      const { look, previous } = await request("POST", "/sessions/{session_id}/diff/looks", {
        path: this.path,
        body: { replaces: this.ownLook },
      });
      this.lastLook.value ??= previous ?? look;
      if (look.id !== this.lastLook.value.id) this.ownLook = look.id;
    } catch (error) {
      // The diff is shown without it, and the next visit starts from an earlier look.
      if (!(error instanceof ApiError)) throw error;
    }
  }
}

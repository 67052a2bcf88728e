import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { read } from "../api/client";
import type { Schemas } from "../api/types";
import { canOperate } from "../bootstrap";
import { subscribe } from "../state/events";

export type DiffSize = Schemas["DiffSize"];

/** A turn's last request reaches the ledger a few seconds after the turn has ended. */
const COST_SETTLES_MS = 20_000;
const FIRST_COST_GAP_MS = 1000; // it doubles, since any agent's request is a change to `usage`

// One diff at a time, so that twenty finished agents do not start twenty gits.
let measuring: Promise<unknown> = Promise.resolve();

/** What a list of sessions lacks of a turn. It is read once `element` comes near the screen. */
export function useTurnFacts(
  session_id: number,
  turn: { id: number; ended_at: string },
  element: RefObject<Element>,
) {
  const [isNear, setNear] = useState(false);
  const [fullTurn, setFullTurn] = useState<Schemas["Turn"]>();
  const [size, setSize] = useState<DiffSize>();

  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setNear(true),
      { rootMargin: "400px" },
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (!isNear) return;
    const path = { session_id };
    let isWanted = true;
    let timer: number | undefined;
    let gapMs = FIRST_COST_GAP_MS;

    // After a failure the start of the answer stays, and the next connection tries again.
    async function load() {
      timer = undefined;
      const options = { path, query: { limit: "1" } };
      const page = await read("/sessions/{session_id}/turns", options).catch(() => undefined);
      if (page?.results[0]?.id === turn.id) setFullTurn(page.results[0]);
    }

    load();
    const stopRetrying = subscribe([], load);
    const stopFollowing = subscribe(["usage"], () => {
      const isRecent = Date.now() - Date.parse(turn.ended_at) < COST_SETTLES_MS;
      if (!isRecent || timer !== undefined) return;
      timer = window.setTimeout(load, gapMs);
      gapMs *= 2;
    });
    if (canOperate) {
      measuring = measuring
        .then(() => (isWanted ? read("/sessions/{session_id}/diff/size", { path }) : undefined))
        .then(setSize, () => {}); // outside git there is no diff
    }
    return () => {
      isWanted = false;
      clearTimeout(timer);
      stopRetrying();
      stopFollowing();
    };
  }, [isNear]);

  return { fullTurn, size };
}

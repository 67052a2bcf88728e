import { computed, signal } from "@preact/signals";
import type { Session } from "../api/types";
import { bootstrap } from "../bootstrap";
import { sessions } from "../state/collections";

const STORAGE_KEY = `commander.only-mine.${bootstrap.me.username}`;

export const onlyMine = signal(localStorage.getItem(STORAGE_KEY) === "true");

export function setOnlyMine(wanted: boolean): void {
  onlyMine.value = wanted;
  localStorage.setItem(STORAGE_KEY, String(wanted));
}

/** A session whose owner is gone is everyone's, so that somebody sees it. */
function isMine({ owner }: Session): boolean {
  return !owner || owner === bootstrap.me.username;
}

export const hasOthers = computed(() => !(sessions.data.value ?? []).every(isMine));

/** The sessions that the "mine" filter lets through. */
export const shownSessions = computed(() =>
  (sessions.data.value ?? []).filter((session) => !onlyMine.value || isMine(session)),
);

import { BookMarked, PencilLine } from "lucide-preact";
import { h } from "preact";
import { read } from "../api/client";
import type { Query } from "../api/routes";
import { canOperate } from "../bootstrap";
import type { Entry, Source } from "../palette/entries";
import { matching } from "../palette/matching";
import type { Place } from "../palette/shortcuts";
import { Resource } from "../state/resource";
import { toastError } from "../ui/Toasts";
import { insert, pick, projectOf, type SavedPrompt } from "./uses";

async function firstPage(query: Query<"/prompts">): Promise<SavedPrompt[]> {
  return (await read("/prompts", { query })).results;
}

export const mostUsed = new Resource(() => firstPage({ limit: "50" }));

/** On a session's page it inserts at once. Elsewhere it asks where. */
function entryOf(prompt: SavedPrompt): Entry {
  return {
    label: prompt.title,
    detail: prompt.body.slice(0, 120),
    icon: h(BookMarked, {}),
    run({ sessionId, navigate }) {
      if (sessionId) insert(prompt, sessionId, navigate).catch(toastError);
      else pick({ prompt });
    },
  };
}

function atHand({ sessionId }: Place): Entry[] {
  const project = projectOf(sessionId);
  return (mostUsed.data.value ?? [])
    .filter(({ project_id }) => !project || !project_id || project_id === project)
    .map(entryOf);
}

function entries(place: Place): Entry[] {
  if (!canOperate) return [];
  const picker: Entry = {
    label: "Edit a prompt and insert it",
    icon: h(PencilLine, {}),
    run: ({ sessionId }) => pick({ sessionId }),
  };
  return [picker, ...atHand(place)];
}

async function search(q: string, place: Place): Promise<Entry[]> {
  if (!canOperate) return [];
  const project = projectOf(place.sessionId);
  const found = await firstPage({ q, limit: "8", ...(project && { project: String(project) }) });
  const shown = matching([{ title: "", entries: atHand(place) }], q)[0]?.entries ?? [];
  return found
    .map(entryOf)
    .filter(
      (entry) =>
        !shown.some(({ label, detail }) => label === entry.label && detail === entry.detail),
    );
}

export const promptsAtHand: Source = { title: "Insert a prompt", entries };
export const promptsFound: Source = { title: "Prompts", search };

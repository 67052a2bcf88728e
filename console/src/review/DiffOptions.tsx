import { remembered } from "../state/remembered";
import { Choice } from "../ui/Choice";
import { formatMoment } from "../ui/Elapsed";
import type { Reader } from "./reader";
import type { Commits, FileDiff } from "./types";

export const layout = remembered("diff-layout.v1", (stored) => ({
  isSplit: stored.isSplit === true,
}));

const LAYOUTS = [
  { id: "unified", name: "Unified" },
  { id: "split", name: "Side by side" },
];

interface OptionsProps {
  reader: Reader;
  files: FileDiff[];
  commits?: Commits;
  show(view: string): void;
}

/** Chooses which changes are shown and how, and says how far the review has got. */
export function DiffOptions({ reader, files, commits, show }: OptionsProps) {
  const { view } = reader;
  const lastLook = reader.lastLook.value;
  const look = view.kind === "since" ? view.look : lastLook?.id;
  const count = commits ? commits.results.length + commits.omitted : 0;
  const since = `since-${look}`;
  const views = [
    { id: "", name: "All changes" },
    ...(look ? [{ id: since, name: "Since I last looked" }] : []),
    { id: "commits", name: count ? `Commits (${count.toLocaleString()})` : "Commits" },
  ];
  const chosen = view.kind === "all" ? "" : view.kind === "since" ? since : "commits";
  return (
    <div class="review-options">
      <Choice label="Changes" value={chosen} options={views} onValue={show} />
      {view.kind === "since" && view.look === lastLook?.id && (
        <small class="wide-only">{formatMoment(lastLook.looked_at)}</small>
      )}
      {files.length > 0 && (
        <div class="review-layout wide-only">
          <small>
            {files.filter(reader.isViewed).length} of {files.length} viewed
          </small>
          <Choice
            label="Layout"
            value={layout.value.isSplit ? "split" : "unified"}
            options={LAYOUTS}
            onValue={(id) => {
              layout.value = { isSplit: id === "split" };
            }}
          />
        </div>
      )}
    </div>
  );
}

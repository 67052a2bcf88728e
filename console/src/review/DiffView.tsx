import { signal } from "@preact/signals";
import { Check } from "lucide-preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { useVirtualRows } from "../conversation/virtual";
import { Select } from "../ui/Field";
import { toastError } from "../ui/Toasts";
import { layout } from "./DiffOptions";
import { CodeLine, CommentBox, Counts, FileHeading, LinePair } from "./DiffRows";
import type { Drafts } from "./drafts";
import type { Reader } from "./reader";
import { lineOf, type ParsedFile, rowsOf } from "./rows";

const LINE_PX = 20;

const wide = matchMedia("(width >= 760px)");
const isWide = signal(wide.matches);
wide.addEventListener("change", () => {
  isWide.value = wide.matches;
});

interface ViewProps {
  files: ParsedFile[];
  drafts: Drafts;
  reader: Reader;
}

/** The files' changes as one list, of which only the rows in view are in the page. */
export function DiffView({ files, drafts, reader }: ViewProps) {
  const scroller = useRef<HTMLDivElement>(null);
  // A viewed file is folded, unless a click says otherwise. One that changes opens again.
  const [folds, setFolds] = useState<ReadonlyMap<string, boolean>>(new Map());
  const isFolded = (file: ParsedFile) => folds.get(file.fingerprint) ?? reader.isViewed(file);
  const isSplit = layout.value.isSplit && isWide.value;
  const rows = useMemo(
    () => files.flatMap((file) => rowsOf(file, isFolded(file), isSplit)),
    [files, folds, isSplit, reader.marks.value],
  );
  const virtual = useVirtualRows(scroller, rows.length, LINE_PX);
  const comments = drafts.comments.value;
  const anchored = useMemo(
    () => comments.map((comment) => ({ comment, line: lineOf(comment, files) })),
    [comments, files],
  );
  const items = virtual.getVirtualItems();
  const current = rows[virtual.range?.startIndex ?? 0]?.file.path;

  const fold = (file: ParsedFile, isOn: boolean) =>
    setFolds(new Map(folds).set(file.fingerprint, isOn));

  function mark(file: ParsedFile, isViewed: boolean) {
    fold(file, isViewed);
    reader.mark(file, isViewed).catch(toastError);
  }

  const picker = useMemo(() => {
    const goTo = (path: string) => {
      const index = rows.findIndex(({ file }) => file.path === path);
      virtual.scrollToIndex(index, { align: "start" });
    };
    return <FilePicker {...{ files, current, goTo }} isViewed={reader.isViewed} />;
  }, [rows, current]);

  return (
    <div class="review-body">
      {picker}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div class="review-scroller" ref={scroller} tabIndex={0}>
        <ol style={{ height: virtual.getTotalSize(), paddingTop: items[0]?.start }}>
          {items.map(({ index: position }) => {
            const row = rows[position];
            if (!row) return null;
            const { file, line, index, pair } = row;
            const shown = pair
              ? [pair.old, pair.new].flatMap((at = -1) => file.lines[at] ?? [])
              : [line];
            // One whose line has gone sits under its file's heading.
            const own = anchored.filter(
              (one) => one.comment.path === file.path && shown.includes(one.line),
            );
            return (
              <li key={`${index}:${file.path}`} ref={virtual.measureElement} data-index={position}>
                {pair ? (
                  <LinePair {...{ file, pair, drafts }} />
                ) : line ? (
                  <CodeLine {...{ file, line, index, drafts }} />
                ) : (
                  <FileHeading
                    file={file}
                    isFolded={isFolded(file)}
                    isViewed={reader.isViewed(file)}
                    onFold={() => fold(file, !isFolded(file))}
                    onViewed={(isViewed) => mark(file, isViewed)}
                  />
                )}
                {!line && own.length > 0 && (
                  <p class="review-note">On lines that have changed, or are not shown here:</p>
                )}
                {own.map(({ comment }) => (
                  <CommentBox key={comment.id} comment={comment} drafts={drafts} />
                ))}
              </li>
            );
          })}
        </ol>
      </div>
    </div>
  );
}

interface PickerProps {
  files: ParsedFile[];
  current?: string;
  isViewed(file: ParsedFile): boolean;
  goTo(path: string): void;
}

/** A list beside the diff, or where there is no room for one, a menu above it. */
function FilePicker({ files, current, isViewed, goTo }: PickerProps) {
  return (
    <>
      <nav class="review-files" aria-label="Changed files">
        {files.map((file) => (
          <button
            key={file.path}
            type="button"
            title={file.path}
            aria-current={file.path === current || undefined}
            onClick={() => goTo(file.path)}
          >
            <bdi class="truncate">{file.path.split("/").at(-1)}</bdi>
            {isViewed(file) ? <Check role="img" aria-label="Viewed" /> : <Counts {...file} />}
            <small class="truncate">{file.path.split("/").slice(0, -1).join("/")}</small>
          </button>
        ))}
      </nav>
      <div class="review-jump">
        <Select
          label="Go to file"
          value={current ?? ""}
          options={files.map((file) => ({
            id: file.path,
            name: `${isViewed(file) ? "✓ " : ""}${file.path}`,
          }))}
          onValue={goTo}
        />
      </div>
    </>
  );
}

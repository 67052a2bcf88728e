import { useMemo, useRef, useState } from "preact/hooks";
import { useVirtualRows } from "../conversation/virtual";
import { Select } from "../ui/Field";
import { CodeLine, CommentBox, Counts, FileHeading } from "./DiffRows";
import type { Drafts } from "./drafts";
import { lineOf, type ParsedFile, rowsOf } from "./rows";

const LINE_PX = 20;

/** The files' changes as one list, of which only the rows in view are in the page. */
export function DiffView({ files, drafts }: { files: ParsedFile[]; drafts: Drafts }) {
  const scroller = useRef<HTMLDivElement>(null);
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => rowsOf(files, folded), [files, folded]);
  const virtual = useVirtualRows(scroller, rows.length, LINE_PX);
  const comments = drafts.comments.value;
  const anchored = useMemo(
    () => comments.map((comment) => ({ comment, line: lineOf(comment, files) })),
    [comments, files],
  );
  const items = virtual.getVirtualItems();
  const current = rows[virtual.range?.startIndex ?? 0]?.file.path;

  function fold(path: string) {
    const next = new Set(folded);
    if (!next.delete(path)) next.add(path);
    setFolded(next);
  }

  const picker = useMemo(() => {
    const goTo = (path: string) => {
      const index = rows.findIndex(({ file }) => file.path === path);
      virtual.scrollToIndex(index, { align: "start" });
    };
    return <FilePicker {...{ files, current, goTo }} />;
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
            const { file, line, index } = row;
            // One whose line has gone sits under its file's heading.
            const own = anchored.filter(
              (one) => one.comment.path === file.path && one.line === line,
            );
            return (
              <li key={`${index}:${file.path}`} ref={virtual.measureElement} data-index={position}>
                {line ? (
                  <CodeLine {...{ file, line, index, drafts }} />
                ) : (
                  <FileHeading
                    file={file}
                    isFolded={folded.has(file.path)}
                    onFold={() => fold(file.path)}
                  />
                )}
                {!line && own.length > 0 && (
                  <p class="review-note">On lines that have since changed:</p>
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
  goTo(path: string): void;
}

/** A list beside the diff, or where there is no room for one, a menu above it. */
function FilePicker({ files, current, goTo }: PickerProps) {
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
            <Counts {...file} />
            <small class="truncate">{file.path.split("/").slice(0, -1).join("/")}</small>
          </button>
        ))}
      </nav>
      <div class="review-jump">
        <Select
          label="Go to file"
          value={current ?? ""}
          options={files.map(({ path }) => ({ id: path, name: path }))}
          onValue={goTo}
        />
      </div>
    </>
  );
}

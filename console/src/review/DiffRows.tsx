import { isSubmitChord } from "../ui/keys";
import "./lines.css";
import { ChevronDown, ChevronRight, Pencil, Trash2 } from "lucide-preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { blamed } from "../blame/BlameDialog";
import { type DiffLine, SIGNS } from "../conversation/Diff";
import { Button, IconButton } from "../ui/Button";
import { CheckField } from "../ui/Field";
import type { Comment, Drafts } from "./drafts";
import type { Pair } from "./pairs";
import { MAX_LINE_CHARS, type ParsedFile, placeOf } from "./rows";
import type { FileDiff } from "./types";

const TONES: Record<string, string> = { added: "success", deleted: "error", renamed: "info" };

export function Counts({ additions, deletions }: Pick<FileDiff, "additions" | "deletions">) {
  return (
    <span class="review-counts">
      {additions > 0 && <ins>+{additions.toLocaleString()}</ins>}
      {deletions > 0 && <del>−{deletions.toLocaleString()}</del>}
    </span>
  );
}

interface HeadingProps {
  file: ParsedFile;
  isFolded: boolean;
  isViewed: boolean;
  onFold(): void;
  onViewed(isViewed: boolean): void;
}

export function FileHeading({ file, isFolded, isViewed, onFold, onViewed }: HeadingProps) {
  const mode = /^old mode (\d+)\nnew mode (\d+)/m.exec(file.patch.slice(0, 10_000));
  const blank = file.status === "renamed" ? "Its content is the same." : "An empty file.";
  const note = mode ? `Its mode went from ${mode[1]} to ${mode[2]}.` : !file.lines.length && blank;
  return (
    <>
      <div class="review-heading">
        <button type="button" class="review-file" aria-expanded={!isFolded} onClick={onFold}>
          {isFolded ? <ChevronRight /> : <ChevronDown />}
          <bdi class="mono">
            {file.old_path && `${file.old_path} → `}
            {file.path}
          </bdi>
          {TONES[file.status] && <span class={`badge ${TONES[file.status]}`}>{file.status}</span>}
          <Counts {...file} />
        </button>
        <CheckField label="Viewed" checked={isViewed} onValue={onViewed} />
      </div>
      {!isFolded && (file.summary || note) && <p class="review-note">{file.summary ?? note}</p>}
    </>
  );
}

interface LineProps {
  file: ParsedFile;
  line: DiffLine;
  index: number;
  drafts: Drafts;
  /** Side by side, it has only that side's number. */
  side?: keyof Pair;
}

function blame(place: typeof blamed.value) {
  blamed.value = place;
}

export function CodeLine({ file, line, index, drafts, side }: LineProps) {
  // Scrolling draws the list again many times a second, and a line does not change.
  return useMemo(() => {
    if (line.kind === "hunk" || line.kind === "note") return <p class="review-gap">{line.text}</p>;
    const place = placeOf(file, line);
    const label = `Comment on ${place.removed ? "removed " : ""}line ${place.line}`;
    const tokens = file.tokens(index) ?? [{ text: line.text }];
    const comment = () => drafts.begin(place);
    const commentUnlessSelecting = () => getSelection()?.isCollapsed !== false && comment();
    // An unchanged line is on both sides, and keys and screen readers need only one of its buttons.
    const twin = side === "old" && line.kind === "same" && { tabIndex: -1, "aria-hidden": true };
    return (
      <div class={`review-line ${line.kind}`}>
        <button type="button" aria-label={label} title={label} onClick={comment} {...twin}>
          {side !== "new" && <span class="wide-only" data-text={line.before} />}
          {side !== "old" && <span class="wide-only" data-text={line.after} />}
          <span class="narrow-number" data-text={place.line} />
          <i data-text={SIGNS[line.kind]} />
        </button>
        {/* biome-ignore lint/a11y/useKeyWithClickEvents: the button before it is for keys */}
        <code onClick={IS_TOUCH ? commentUnlessSelecting : undefined}>
          {tokens.map(({ text, kind }, position) =>
            kind ? (
              <span key={position} data-token={kind}>
                {text}
              </span>
            ) : (
              text
            ),
          )}
          {line.text.length >= MAX_LINE_CHARS && <em> … cut at {MAX_LINE_CHARS} characters</em>}
        </code>
        {/* For a mouse. Keys and fingers have the button in the line's comment box. */}
        <span class="review-blame" aria-hidden onClick={() => blame(place)} />
      </div>
    );
  }, [line, drafts]);
}

const SIDES = ["old", "new"] as const;

export function LinePair({
  file,
  pair,
  drafts,
}: Pick<LineProps, "file" | "drafts"> & { pair: Pair }) {
  return (
    <div class="review-pair">
      {SIDES.map((side) => {
        const index = pair[side] ?? -1;
        const line = file.lines[index];
        if (!line) return <div key={side} class="review-blank" />;
        return <CodeLine key={side} {...{ file, line, index, drafts, side }} />;
      })}
    </div>
  );
}

const IS_TOUCH = matchMedia("(pointer: coarse)").matches;

let lastFocused: number | undefined;

export function CommentBox({ comment, drafts }: { comment: Comment; drafts: Drafts }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const isEditing = drafts.editing.value === comment.id;

  useLayoutEffect(() => {
    // Not when it only scrolls back into the page, or it would pull the view to itself.
    if (isEditing && lastFocused !== comment.id) box.current?.focus();
    if (isEditing || lastFocused === comment.id) lastFocused = isEditing ? comment.id : undefined;
  }, [isEditing]);

  function finish() {
    box.current?.closest("li")?.querySelector("button")?.focus();
    drafts.edit();
  }

  function finishByKey(event: KeyboardEvent) {
    if (event.key === "Escape" || isSubmitChord(event)) {
      event.stopPropagation();
      finish();
    }
  }

  const remove = () => drafts.remove([comment.id]);
  if (!isEditing) {
    return (
      <div class="review-comment">
        <p>{comment.text}</p>
        <IconButton icon={Pencil} label="Edit comment" onClick={() => drafts.edit(comment.id)} />
        <IconButton icon={Trash2} label="Delete comment" onClick={remove} />
      </div>
    );
  }
  return (
    <div class="review-comment editing field">
      <textarea
        ref={box}
        rows={3}
        aria-label="Comment"
        placeholder="What should change here?"
        value={comment.text}
        onInput={(event) => drafts.write(comment.id, event.currentTarget.value)}
        onKeyDown={finishByKey}
      />
      <div class="actions">
        <Button variant="quiet" onClick={() => blame(comment)}>
          Blame
        </Button>
        <Button variant="quiet" onClick={remove}>
          Discard
        </Button>
        <Button onClick={finish}>Add to review</Button>
      </div>
    </div>
  );
}

import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { ParsedFile } from "../review/rows";
import { useRead } from "../state/resource";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice } from "../ui/Notice";
import { CommitLine, Credit } from "./Credit";

const START_CHARS = 80;

interface DiffPlace {
  path: string;
  line: number;
  removed: boolean;
  code: string;
}

/** The line of the diff that somebody has asked about. */
export const blamed = signal<DiffPlace | undefined>(undefined);

interface BlameProps {
  sessionId: number;
  files: ParsedFile[];
  /** The commit that the diff starts from, and the one that it ends at, unless that is the files on disk. */
  base: string;
  commit?: string;
}

export function DiffBlame(props: BlameProps) {
  const close = () => {
    blamed.value = undefined;
  };
  useEffect(() => close, []);
  if (!blamed.value) return null;
  return (
    <Dialog title="Who wrote this line" onClose={close}>
      <Answer {...props} place={blamed.value} />
    </Dialog>
  );
}

function Answer({ sessionId, files, base, commit, place }: BlameProps & { place: DiffPlace }) {
  const oldPath = files.find(({ path }) => path === place.path)?.old_path;
  const query = {
    path: (place.removed && oldPath) || place.path,
    line: place.line,
    commit: (place.removed ? base : commit) || undefined,
    // Only so far as the page can show the bytes that the file has.
    start: /^[\t -~]*/.exec(place.code.trim())?.[0].slice(0, START_CHARS),
  };
  const { data, error } = useRead("/sessions/{session_id}/blame", {
    path: { session_id: sessionId },
    query,
  });
  const found = data.value;
  return (
    <div class="dialog-body">
      <div class="blame-line">
        <bdi class="blame-note">
          {query.path}:{place.line}
        </bdi>
        <code>{place.code.trim().slice(0, 400) || " "}</code>
      </div>
      <ErrorNotice error={error.value} />
      {!found && !error.value && <p class="blame-note">Looking…</p>}
      {found?.commit && (
        <CommitLine commit={found.commit} subject={found.subject} by={[found.git_author]} />
      )}
      {found && <p role="status">{found.detail}</p>}
      {found?.session_id && <Credit credit={found} />}
      {found?.candidates.map((credit, index) => (
        <Credit key={index} credit={credit} />
      ))}
    </div>
  );
}

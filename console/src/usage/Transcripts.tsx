import { Notice } from "../ui/Notice";
import type { Corpus } from "./figures";
import { usePaced } from "./paced";

export function useCorpus(): Corpus | undefined {
  return usePaced("/transcripts/stats", {}, ["scan", "settings"]).data.value;
}

export function UnknownAlert({ corpus }: { corpus?: Corpus }) {
  if (!corpus?.alert) return null;
  return (
    <Notice tone="warning">
      {corpus.unknownPct}% of transcripts are of no known kind, such as{" "}
      <code>{corpus.unknownExamples[0]}</code>. They are still counted. Claude Code's layout may
      have changed, so look for a newer Commander.
    </Notice>
  );
}

/** What the figures were read from, and what could not be read. */
export function Transcripts({ corpus }: { corpus?: Corpus }) {
  if (!corpus?.total && !corpus?.problems.fileCount) return null;
  const { kinds, files, fileCount } = corpus.problems;
  return (
    <section class="panel corpus" aria-label="Transcripts">
      <h2>Transcripts</h2>
      <p>
        {corpus.total.toLocaleString()} on disk: {corpus.primary.toLocaleString()} primary,{" "}
        {corpus.subagent.toLocaleString()} of sub-agents and {corpus.unknown.toLocaleString()}{" "}
        unknown.
        {kinds.length === 0 && " None has a problem."}
      </p>
      {kinds.map(({ kind, count, meaning }) => (
        <p key={kind}>
          <b>{count.toLocaleString()}</b> × {meaning}
        </p>
      ))}
      {fileCount > 0 && (
        <details>
          <summary>
            {fileCount > files.length
              ? `The worst ${files.length} of ${fileCount} files`
              : "Show the files"}
          </summary>
          {files.map(({ path, summary }) => (
            <p key={path}>
              <code>{path}</code> {summary}
            </p>
          ))}
        </details>
      )}
    </section>
  );
}

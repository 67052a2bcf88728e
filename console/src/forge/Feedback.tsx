import { Check, CircleDashed, Minus, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { plural } from "../ui/words";
import type { ForgeCheck, ForgeComment, PullRequestDetail } from "./types";

const SHOWN = 5;
const CHECK_ORDER = ["failed", "running", "passed", "skipped"];
const CHECK_ICONS = [X, CircleDashed, Check, Minus];

export function Outlink({ href, children }: { href: string; children: ComponentChildren }) {
  if (!href) return <bdi>{children}</bdi>;
  return (
    <a href={href} target="_blank" rel="noreferrer">
      <bdi>{children}</bdi>
    </a>
  );
}

export function placeOf({ path, line }: ForgeComment): string {
  return line ? `${path}:${line}` : path;
}

/** A pull request's checks, verdicts and comments. The forge's text is shown plain, as the agent gets it. */
export function Feedback({ pull }: { pull: PullRequestDetail }) {
  const [showsAll, setShowsAll] = useState(false);
  const rank = ({ state }: ForgeCheck) => CHECK_ORDER.indexOf(state);
  const allChecks = [...pull.checks].sort((one, other) => rank(one) - rank(other));
  const checks = showsAll ? allChecks : allChecks.slice(0, SHOWN);
  const comments = showsAll ? pull.comments : pull.comments.slice(-SHOWN);
  const hidden = [
    allChecks.length > checks.length && plural(allChecks.length - checks.length, "more check"),
    pull.comments.length > comments.length &&
      plural(pull.comments.length - comments.length, "earlier comment"),
  ].filter(Boolean);

  return (
    <>
      {checks.length + pull.reviews.length > 0 && (
        <ul class="forge-results" aria-label="Checks and reviews">
          {checks.map((check) => {
            const Icon = CHECK_ICONS[rank(check)] ?? Minus;
            return (
              <li key={check.key} class={check.state}>
                <Icon role="img" aria-label={check.state} />
                <Outlink href={check.url}>{check.name}</Outlink>
                <span class="forge-aside">{check.text.split("\n", 1)[0]}</span>
                {check.is_sent && <span class="badge">Sent</span>}
              </li>
            );
          })}
          {pull.reviews.map(({ author, verdict }) => (
            <li key={author} class={verdict === "approved" ? "passed" : "failed"}>
              {verdict === "approved" ? <Check /> : <X />}
              <bdi>{author}</bdi>
              <span class="forge-aside">
                {verdict === "approved" ? "approved" : "asked for changes"}
              </span>
            </li>
          ))}
        </ul>
      )}
      {hidden.length > 0 && (
        <div>
          <Button onClick={() => setShowsAll(true)}>Show {hidden.join(" and ")}</Button>
        </div>
      )}
      {comments.length > 0 && (
        <ul class="forge-comments" aria-label="Comments">
          {comments.map((comment) => (
            <li key={comment.key}>
              <header>
                <Outlink href={comment.url}>{comment.author}</Outlink>
                {comment.path && <bdi class="mono">{placeOf(comment)}</bdi>}
                <Elapsed since={comment.written_at} />
                {comment.is_sent && <span class="badge">Sent</span>}
              </header>
              <p class="forge-text clipped">{comment.text}</p>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

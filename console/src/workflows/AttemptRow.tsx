import { ChevronDown, ChevronUp } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { Markdown } from "../conversation/Markdown";
import { IconButton } from "../ui/Button";
import { Elapsed } from "../ui/Elapsed";
import { Notice } from "../ui/Notice";
import { Row } from "../ui/Page";
import { excerpt } from "../ui/words";
import { dollars } from "../usage/figures";
import { type Attempt, KINDS, nameOf, outcomeOf, type Run } from "./runs";

export function AttemptRow({ attempt, run }: { attempt: Attempt; run: Run }) {
  const [chosen, setChosen] = useState<boolean>();
  const said = run.attempts.filter(({ answer, comments }) => answer || comments);
  const isOpen = chosen ?? attempt === said.at(-1);
  const { label, tone } = outcomeOf(attempt, run);
  const { detail, answer, comments, denied, persona_id } = attempt;
  const summary = comments || (persona_id && answer);

  return (
    <Row
      icon={KINDS[attempt.kind].icon}
      title={
        <>
          {nameOf(attempt)} <span class={`badge ${tone}`}>{label}</span>
        </>
      }
      detail={<Facts attempt={attempt} run={run} />}
      actions={
        (answer || comments) && (
          <IconButton
            icon={isOpen ? ChevronUp : ChevronDown}
            label={`Show all of attempt ${attempt.number}`}
            aria-expanded={isOpen}
            onClick={() => setChosen(!isOpen)}
          />
        )
      }
    >
      {detail && <p class="run-detail run-status">{detail}</p>}
      {!isOpen && summary && <p class="truncate run-detail">{excerpt(summary)}</p>}
      {isOpen && comments && (
        <div class="run-comments">
          <Markdown text={comments} />
        </div>
      )}
      {isOpen && answer && (persona_id ? <Markdown text={answer} /> : <Output text={answer} />)}
      {denied.length > 0 && (
        <Notice tone="warning">
          <p>Nobody was there to allow these:</p>
          {denied.map(({ tool, summary }) => (
            <p key={tool + summary} class="truncate mono">
              {tool}: {summary}
            </p>
          ))}
        </Notice>
      )}
    </Row>
  );
}

function Output({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre class="run-text mono" tabIndex={0}>
      {text}
    </pre>
  );
}

function Facts({ attempt, run }: { attempt: Attempt; run: Run }) {
  const cause = run.attempts.find(({ number }) => number === attempt.cause);
  return (
    <span class="run-facts">
      <span>Step {attempt.step}</span>
      {cause && <span>sent back by {cause.decided_by || nameOf(cause)}</span>}
      {attempt.decided_by && <span>decided by {attempt.decided_by}</span>}
      {attempt.commit && <code>{attempt.commit.slice(0, 7)}</code>}
      {!!attempt.cost_usd && <span>{dollars(attempt.cost_usd)}</span>}
      {attempt.session_id && <Link href={`/sessions/${attempt.session_id}`}>Session</Link>}
      {attempt.url && (
        <a href={attempt.url} target="_blank" rel="noreferrer">
          Open the pull request
        </a>
      )}
      <Elapsed since={attempt.finished_at ?? attempt.started_at} />
    </span>
  );
}

import { FileDiff } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Card } from "../api/types";
import { Diff } from "../conversation/Diff";
import { Markdown } from "../conversation/Markdown";

/** What is being asked for, in full. */
export function CardBody({ card }: { card: Card }) {
  const { text, command, path, patch, inputs, plan, screen, questions } = card.details;
  const hasMore = text || command || patch || inputs || plan || questions.length > 0;
  const lead = hasMore ? text : card.summary;
  return (
    <>
      {lead && <p class="card-lead">{lead}</p>}
      {command && (
        <Pane kind="command">
          <code>{command}</code>
        </Pane>
      )}
      {patch && (
        <div class="card-file">
          <p class="mono">
            <FileDiff /> {path}
          </p>
          <Pane kind="patch">
            <Diff patch={patch} />
          </Pane>
        </div>
      )}
      {inputs && (
        <Pane kind="inputs">
          <code>{inputs}</code>
        </Pane>
      )}
      {plan && (
        <Pane kind="plan">
          <Markdown text={plan} />
        </Pane>
      )}
      {screen && (
        <Pane kind="screen">
          <code>{screen}</code>
        </Pane>
      )}
    </>
  );
}

/** A command is never cut to fit, since its end matters as much as its start. The others scroll. */
function Pane({ kind, children }: { kind: string; children: ComponentChildren }) {
  const scrolls = kind !== "command" && kind !== "inputs";
  return (
    <div class={`card-pane ${kind}`} tabIndex={scrolls ? 0 : undefined}>
      {children}
    </div>
  );
}

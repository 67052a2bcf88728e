import { FileDiff } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Card } from "../api/types";
import { canOperate } from "../bootstrap";
import { Diff } from "../conversation/Diff";
import { Markdown } from "../conversation/Markdown";
import type { Group } from "./groups";

/** What is being asked for, in full. */
export function CardBody({ cards }: { cards: Group }) {
  const [card] = cards;
  const { command, path, patch, inputs, plan, screen, questions } = card.details;
  // Agents describe the same command in their own words, and one's words are not another's.
  const text = cards.every((one) => one.details.text === card.details.text)
    ? card.details.text
    : "";
  const hasMore = text || command || patch || inputs || plan || questions.length > 0;
  const lead = hasMore ? text : card.summary;
  return (
    <>
      {lead && !command && <p class="card-lead">{lead}</p>}
      {command && (
        <Pane kind="command">
          <code>{command}</code>
          <span class="card-description" title={text}>
            {text}
          </span>
          <Grants card={card} />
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
      {!command && <Grants card={card} />}
    </>
  );
}

/** What "Allow for this session" covers, unless that is just the command. */
function Grants({ card }: { card: Card }) {
  const { grants, command } = card.details;
  const covered = grants.join("; ");
  if (!canOperate || card.kind !== "permission") return null;
  if (!covered || covered === `Bash(${command})`) return null;
  return (
    <p class="card-note">
      For this session: <code>{covered}</code>
    </p>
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

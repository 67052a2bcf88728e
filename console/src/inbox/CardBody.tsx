import "./card-body.css";
import { FileDiff } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Card } from "../api/types";
import { canOperate } from "../bootstrap";
import { Diff } from "../conversation/Diff";
import { Markdown } from "../conversation/Markdown";
import { ruleOffers, sessionById } from "../state/collections";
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

/** What the lasting answers cover, where that is more than the command. */
function Grants({ card }: { card: Card }) {
  if (!canOperate || card.kind !== "permission") return null;
  const { grants, rule, why_no_rule, command } = card.details;
  const [forSession, always] = [grants.join("; "), rule].map((covered) =>
    covered === `Bash(${command})` ? "" : covered,
  );
  const projectId = sessionById(card.session_id)?.project_id;
  const offer = ruleOffers.data.value?.find(
    (one) => one.project_id === projectId && one.rule === rule,
  );
  return (
    <>
      {forSession && (
        <p class="card-note">
          For this session{always === forSession && ", or always"}: <code>{forSession}</code>
        </p>
      )}
      {always && always !== forSession && (
        <p class="card-note">
          Always: <code>{always}</code>
        </p>
      )}
      {why_no_rule && <p class="card-note">{why_no_rule}</p>}
      {offer && <p class="card-note offer">Allowed {offer.times_allowed} times, never denied</p>}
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

import "./question.css";
import { useId } from "preact/hooks";
import type { Question } from "../api/types";
import { canOperate } from "../bootstrap";

export interface Reply {
  chosen: string[];
  other: string;
}

export const NO_REPLY: Reply = { chosen: [], other: "" };

/** As Claude Code words an answer with several choices. */
export function replyText({ chosen, other }: Reply): string {
  return [...chosen, other.trim()].filter(Boolean).join(", ");
}

interface QuestionFieldProps {
  question: Question;
  reply: Reply;
  onReply(reply: Reply): void;
}

export function QuestionField({ question, reply, onReply }: QuestionFieldProps) {
  const name = useId();

  function choose(label: string, checked: boolean) {
    const rest = reply.chosen.filter((one) => one !== label);
    if (question.multiple) onReply({ ...reply, chosen: checked ? [...rest, label] : rest });
    else onReply({ chosen: [label], other: "" });
  }

  return (
    <fieldset class="question" disabled={!canOperate}>
      <legend>{question.question}</legend>
      {question.options.map(({ label, description }) => (
        <label key={label}>
          <input
            type={question.multiple ? "checkbox" : "radio"}
            name={name}
            checked={reply.chosen.includes(label)}
            onChange={(event) => choose(label, event.currentTarget.checked)}
          />
          <span>
            <strong>{label}</strong> <small>{description}</small>
          </span>
        </label>
      ))}
      <div class="field">
        <input
          aria-label="Your own answer"
          placeholder="Or write your own answer"
          value={reply.other}
          onInput={({ currentTarget }) =>
            onReply({ chosen: question.multiple ? reply.chosen : [], other: currentTarget.value })
          }
        />
      </div>
    </fieldset>
  );
}

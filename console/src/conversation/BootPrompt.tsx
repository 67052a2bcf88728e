import { ScrollText } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Schemas } from "../api/types";
import { Fold } from "./Fold";
import type { Feed } from "./feed";

export type BootPrompt = Schemas["BootPrompt"];

const TASK_HEADING = "\n\nYour task:\n";
const COMPARED_CHARS = 500;

/** The CLI changes a paste's white space, and drops what is invisible. */
const visible = (text: string) => text.normalize().replace(/[\s\p{C}]/gu, "");

export interface Opening {
  title: string;
  role: string;
  task: string;
}

/** Splits a conversation's first message into the boot prompt and the task, if it begins with one. */
export function splitOpening(text: string, known: BootPrompt[]): Opening | undefined {
  const said = visible(text);
  const boot = known.find((one) => said.startsWith(visible(one.text).slice(0, COMPARED_CHARS)));
  if (!boot) return undefined;
  const pieces = text.split(TASK_HEADING);
  const own = boot.text.split(TASK_HEADING).length;
  return {
    title: boot.title,
    role: pieces.slice(0, own).join(TASK_HEADING),
    task: pieces.slice(own).join(TASK_HEADING).trim(),
  };
}

interface BootFoldProps {
  feed: Feed;
  id: string;
  opening: Opening;
  children: ComponentChildren;
}

export function BootFold({ feed, id, opening, children }: BootFoldProps) {
  return (
    <div class="boot-prompt">
      <Fold
        {...{ feed, id }}
        icon={ScrollText}
        name={opening.title}
        line={opening.role.slice(0, 200)}
        isError={false}
      >
        <div class="fold-text">{children}</div>
      </Fold>
    </div>
  );
}

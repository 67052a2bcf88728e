import { BookMarked, Check, Copy, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { usePages } from "../history/paging";
import { SearchBox } from "../search/SearchBox";
import { SessionField, useSessionChoice } from "../session/SessionField";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { TextAreaField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice } from "../ui/Notice";
import { Empty } from "../ui/Page";
import { copy, drafting, insert, pick, projectOf, type SavedPrompt } from "./uses";

function close(): void {
  pick(undefined);
}

/** First the choice of a prompt, and then its text, to change before it is inserted. */
export function Picker({ prompt, sessionId }: { prompt?: SavedPrompt; sessionId?: number }) {
  return prompt ? (
    <Review prompt={prompt} sessionId={sessionId} />
  ) : (
    <Choice sessionId={sessionId} />
  );
}

function Choice({ sessionId }: { sessionId?: number }) {
  const [q, setQuery] = useState("");
  const project = projectOf(sessionId);
  const query = { q, limit: 30, project: project || undefined };
  const { items, error, more } = usePages("/prompts", { query }, ["library"]);

  function choose(prompt?: SavedPrompt) {
    pick({ prompt, sessionId });
  }

  function chooseFirst(event: Event) {
    event.preventDefault();
    choose(items?.[0]);
  }

  function create() {
    drafting.value = { project_id: project };
  }

  return (
    <Dialog title="Insert a prompt" onClose={close}>
      <form class="dialog-body library-choice" onSubmit={chooseFirst}>
        <SearchBox label="Search prompts" value={q} onValue={setQuery} />
        <ErrorNotice error={error} />
        {items?.length === 0 && (
          <Empty icon={BookMarked}>{q ? "No prompt matches." : "No prompts yet."}</Empty>
        )}
        <ul aria-label="Prompts">
          {items?.map((prompt) => (
            <li key={prompt.id}>
              <button type="button" onClick={() => choose(prompt)}>
                <strong class="truncate">{prompt.title}</strong>
                <small class="truncate">{prompt.body.slice(0, 200)}</small>
              </button>
            </li>
          ))}
        </ul>
        {more}
        <Button icon={Plus} onClick={create}>
          New prompt
        </Button>
      </form>
    </Dialog>
  );
}

function Review({ prompt, sessionId }: { prompt: SavedPrompt; sessionId?: number }) {
  const [, navigate] = useLocation();
  const choice = useSessionChoice(sessionId);
  const [body, setBody] = useState(prompt.body);
  const edited = { ...prompt, body };
  return (
    <FormDialog
      title={prompt.title}
      submitLabel="Insert"
      onSubmit={async () => insert(edited, choice.required(), navigate)}
      onClose={close}
    >
      <TextAreaField
        label="Text"
        rows={9}
        required
        hint="A change is for this time only. Nothing is sent until you press Enter there."
        value={body}
        onValue={setBody}
      />
      {!sessionId && <SessionField choice={choice} />}
      <div>
        <CopyButton prompt={edited} />
      </div>
    </FormDialog>
  );
}

export function CopyButton({ prompt }: { prompt: SavedPrompt }) {
  const [isCopied, setCopied] = useState(false);

  async function onClick() {
    setCopied(await copy(prompt));
    setTimeout(() => setCopied(false), 1500);
  }

  return (
    <Button icon={isCopied ? Check : Copy} onClick={onClick}>
      {isCopied ? "Copied" : "Copy"}
    </Button>
  );
}

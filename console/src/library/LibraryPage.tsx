import { BookMarked, Pencil, Plus, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import { Consequences } from "../deletion/Consequences";
import { useFilters } from "../history/filters";
import { usePages } from "../history/paging";
import { ProjectFilter, useFilledFilters } from "../projects/ProjectFilter";
import { projects } from "../state/collections";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page, Row } from "../ui/Page";
import { plural } from "../ui/words";
import { CopyButton } from "./Picker";
import { drafting, pick, type SavedPrompt } from "./uses";

function edit(draft: Partial<SavedPrompt>): void {
  drafting.value = draft;
}

export function LibraryPage() {
  const project_id = Number(useFilters().get("project")) || null;
  const { query, isFiltered } = useFilledFilters(["q", "project"]);
  const { items, error, more } = usePages("/prompts", { query: { ...query, limit: 50 } }, [
    "library",
    "projects",
  ]);
  return (
    <Page
      title="Prompts"
      lead="Text that you use again, most used first. Insert it from the palette in any session."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => edit({ project_id })}>
          New prompt
        </Button>
      }
    >
      <ProjectFilter label="Search titles, text and tags" />
      <ErrorNotice error={error} />
      {items?.length === 0 && (
        <Empty icon={BookMarked}>
          {isFiltered
            ? "No prompt matches."
            : "Write a prompt, or save a message from any conversation."}
        </Empty>
      )}
      <ul class="rows">
        {items?.map((prompt) => (
          <PromptRow key={prompt.id} prompt={prompt} />
        ))}
      </ul>
      {more}
    </Page>
  );
}

function PromptRow({ prompt }: { prompt: SavedPrompt }) {
  const { id, title, body, category, tags, use_count, project_id } = prompt;
  const [isDeleting, setDeleting] = useState(false);
  const project = projects.data.value?.find((candidate) => candidate.id === project_id);

  const heading = (
    <>
      {title}
      {tags.map((tag) => (
        <span key={tag} class="badge">
          {tag}
        </span>
      ))}
    </>
  );
  const actions = (
    <>
      <IconButton icon={Pencil} label={`Edit ${title}`} onClick={() => edit(prompt)} />
      <IconButton icon={Trash2} label={`Delete ${title}`} onClick={() => setDeleting(true)} />
      <CopyButton prompt={prompt} />
      <Button onClick={() => pick({ prompt })}>Insert</Button>
    </>
  );
  const detail = [project?.name ?? "Every project", category, plural(use_count, "use")]
    .filter(Boolean)
    .join(" · ");

  return (
    <Row icon={BookMarked} title={heading} detail={detail} actions={actions}>
      <p class="library-body">{body.slice(0, 600)}</p>
      {isDeleting && (
        <FormDialog
          title="Delete prompt"
          submitLabel="Delete"
          destructive
          onSubmit={() => request("DELETE", "/prompts/{id}", { path: { id } })}
          onClose={() => setDeleting(false)}
        >
          <p>
            <strong>{title}</strong> cannot be recovered afterwards.
          </p>
          <Consequences kind="saved-prompt" id={id} />
        </FormDialog>
      )}
    </Row>
  );
}

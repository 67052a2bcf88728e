import { useState } from "preact/hooks";
import { request } from "../api/client";
import { personas, pools, projects, sessions } from "../state/collections";
import { useDraft } from "../state/drafts";
import { CheckField, SelectField, TextAreaField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";
import { isList, itemsOf } from "./splitting";
import { bodyOf, type LaunchChoices, TaskLaunchFields } from "./TaskLaunchFields";

const AGENTS = [
  { id: "own", name: "Its own, in a new worktree" },
  { id: "polling", name: "A session that polls" },
];

interface Chosen extends LaunchChoices {
  projectId?: number;
  owner?: string;
  personaId?: string;
  launches?: boolean;
  splits?: boolean;
}

/** Each `task_owner`, under the names of the personas that answer to it. */
function owners() {
  const named = new Map<string, string[]>();
  for (const { task_owner, name } of personas.data.value ?? []) {
    if (task_owner) named.set(task_owner, [...(named.get(task_owner) ?? []), name]);
  }
  return [...named].map(([id, names]) => ({ id, name: names.join(", ") }));
}

export function NewTaskDialog({ onClose }: { onClose(): void }) {
  const [chosen, setChosen] = useState<Chosen>({});
  const choose = (change: Chosen) => setChosen({ ...chosen, ...change });
  const draft = useDraft("task", "");
  const { value: text, set: setText } = draft;
  const known = projects.data.value ?? [];
  const usable = (personas.data.value ?? []).filter(({ enabled }) => enabled);
  const poller = sessions.data.value?.find((one) => one.polling && one.status === "running");
  const pollerPersona = usable.find(({ id }) => id === poller?.persona_id);
  const projectId = chosen.projectId ?? poller?.project_id ?? known[0]?.id;
  const owner = chosen.owner || pollerPersona?.task_owner || owners()[0]?.id;
  const persona = usable.find(({ id }) => id === chosen.personaId) ?? usable[0];
  const launches = chosen.launches ?? !poller;
  const needsPool = Boolean(persona?.requires_pool);
  const poolId = chosen.poolId ?? (needsPool ? pools.data.value?.[0]?.id : undefined);
  const items = itemsOf(text);
  const splits = items.length > 1 && (chosen.splits ?? isList(text));

  function queue() {
    const taker = launches
      ? { launch: true, persona_id: persona?.id, ...bodyOf({ ...chosen, poolId }) }
      : { task_owner: owner };
    const body = { project_id: Number(projectId), texts: splits ? items : [text], ...taker };
    return request("POST", "/tasks/batch", { body });
  }

  return (
    <FormDialog
      title="New task"
      draft={draft}
      submitLabel={splits ? `Queue ${items.length} tasks` : "Queue"}
      onSubmit={queue}
      onClose={onClose}
    >
      {!known.length && <Notice tone="warning">Add a project first, on the Projects page.</Notice>}
      <TextAreaField
        label="Task"
        placeholder="One task, or a list of them"
        rows={6}
        required
        data-initial-focus
        value={text}
        onValue={setText}
      />
      {items.length > 1 && (
        <CheckField
          label={`Queue these as ${items.length} separate tasks`}
          checked={splits}
          onValue={(splits) => choose({ splits })}
        />
      )}
      <div class="field-grid">
        <SelectField
          label="Project"
          value={projectId ?? ""}
          options={known}
          onValue={(id) => choose({ projectId: Number(id) })}
        />
        <SelectField
          label="For"
          value={(launches ? persona?.id : owner) ?? ""}
          options={launches ? usable : owners()}
          onValue={(id) => choose(launches ? { personaId: id } : { owner: id })}
        />
      </div>
      <SelectField
        label="Agent"
        value={launches ? "own" : "polling"}
        options={AGENTS}
        onValue={(id) => choose({ launches: id === "own" })}
      />
      {launches && (
        <TaskLaunchFields choices={{ ...chosen, poolId }} needsPool={needsPool} onChange={choose} />
      )}
    </FormDialog>
  );
}

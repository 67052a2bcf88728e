import type { ComponentChildren } from "preact";
import { nameWithHost } from "../hosts/hosts";
import { PERMISSION_MODES } from "../session/permissionModes";
import { personas, pools, projects } from "../state/collections";
import type { Form } from "../state/form";
import { useList } from "../state/resource";
import { CheckField, Field, SelectField, TextAreaField, TextField } from "../ui/Field";
import { Notice } from "../ui/Notice";
import type { Kind, Starter } from "./types";

const orNull = (text: string) => text || null;
const asNumber = (text: string) => (text ? Number(text) : null);
const asFlag = (text: string) => text === "true";

/** The fields that say what a schedule or a trigger starts. */
export const WORK_FIELDS = {
  name: String,
  task: String,
  project_id: Number,
  persona_id: orNull,
  workflow_id: orNull,
  budget_usd: asNumber,
  base: String,
  pool_id: asNumber,
  permission_mode: (text: string) => text as Starter["permission_mode"],
  sandbox: asFlag,
  wait_in_inbox: asFlag,
};

type WorkForm = Pick<Form<Record<keyof typeof WORK_FIELDS, unknown>>, "bind">;

export function firstValues() {
  const known = personas.data.value ?? [];
  return {
    project_id: projects.data.value?.[0]?.id,
    persona_id: (known.find(({ id }) => id === "developer") ?? known[0])?.id,
    permission_mode: "acceptEdits",
    sandbox: true,
  };
}

export function WorkFields({ kind, form }: { kind: Kind; form: WorkForm }) {
  const known = (projects.data.value ?? []).map((one) => ({ id: one.id, name: nameWithHost(one) }));
  return (
    <>
      {!known.length && <Notice tone="warning">Add a project first, on the Projects page.</Notice>}
      <TextAreaField
        label="Task"
        rows={3}
        hint={kind === "trigger" ? "What the delivery says follows it, as a quotation." : undefined}
        data-initial-focus
        {...form.bind("task")}
      />
      <div class="field-grid">
        <SelectField label="Project" options={known} {...form.bind("project_id")} />
        <AgentField kind={kind} form={form} />
      </div>
    </>
  );
}

function AgentField({ kind, form }: { kind: Kind; form: WorkForm }) {
  const persona = form.bind("persona_id");
  const workflow = form.bind("workflow_id");
  const workflows = useList("/workflows", {}, ["workflows"]).data.value?.filter(
    ({ enabled, needs_pull_request }) => enabled && (kind === "trigger" || !needs_pull_request),
  );
  const groups = [
    { label: "Personas", prefix: "persona:", rows: personas.data.value ?? [] },
    { label: "Workflows", prefix: "workflow:", rows: workflows ?? [] },
  ];

  function choose(value: string) {
    persona.onValue(value.split("persona:")[1] ?? "");
    workflow.onValue(value.split("workflow:")[1] ?? "");
  }

  return (
    <Field label="Done by" clash={persona.clash ?? workflow.clash}>
      {(control) => (
        <select
          value={workflow.value ? `workflow:${workflow.value}` : `persona:${persona.value}`}
          onChange={(event) => choose(event.currentTarget.value)}
          {...control}
        >
          {groups.map(({ label, prefix, rows }) => (
            <optgroup key={label} label={label}>
              {rows.map(({ id, name }) => (
                <option key={id} value={prefix + id}>
                  {name}
                </option>
              ))}
            </optgroup>
          ))}
        </select>
      )}
    </Field>
  );
}

export function MoreFields({ form, children }: { form: WorkForm; children?: ComponentChildren }) {
  const known = pools.data.value ?? [];
  const pool = form.bind("pool_id");
  const isGone = pool.value && !known.some(({ id }) => String(id) === pool.value);
  const places = [
    { id: "", name: "The project's machine" },
    ...known,
    ...(isGone ? [{ id: pool.value, name: "A deleted pool" }] : []),
  ];
  const flag = (name: "sandbox" | "wait_in_inbox") => ({
    checked: asFlag(form.bind(name).value),
    onValue: (checked: boolean) => form.bind(name).onValue(String(checked)),
  });

  return (
    <details class="starter-more">
      <summary>More options</summary>
      <div>
        <div class="field-grid">
          <TextField label="Name" placeholder="How the task starts" {...form.bind("name")} />
          <TextField label="Base" placeholder="The project's branch" {...form.bind("base")} />
        </div>
        {children}
        {places.length > 1 && <SelectField label="Runs in" options={places} {...pool} />}
        {!form.bind("workflow_id").value && (
          <>
            <SelectField
              label="Permissions"
              options={PERMISSION_MODES}
              {...form.bind("permission_mode")}
            />
            <CheckField
              label={pool.value ? "Run commands unasked" : "Sandbox"}
              hint={pool.value ? "The pool confines them." : "Commands run in it unasked."}
              {...flag("sandbox")}
            />
            <CheckField
              label="Ask in the inbox"
              hint="Otherwise, what needs a person is denied."
              {...flag("wait_in_inbox")}
            />
          </>
        )}
      </div>
    </details>
  );
}

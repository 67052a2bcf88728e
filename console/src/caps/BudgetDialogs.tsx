import { request } from "../api/client";
import { projects } from "../state/collections";
import { useForm } from "../state/form";
import { useRead } from "../state/resource";
import { SelectField, TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { dollars } from "../usage/figures";
import { type BudgetUse, budgetValue } from "./budget";

const PERIODS = [
  { id: "monthly", name: "Each calendar month" },
  { id: "daily", name: "Each day" },
];
const FIRST_VALUES = { payer: "", period: "monthly", usd: "" };

export function NewBudgetDialog({ onClose }: { onClose(): void }) {
  const people = useRead("/users", {}, ["budgets"]).data.value?.results ?? [];
  const form = useForm({
    draft: "budget.new",
    row: FIRST_VALUES,
    fields: { payer: String, period: (text) => text as BudgetUse["period"], usd: budgetValue },
  });
  const payers = [
    { id: "", name: "The whole Commander" },
    ...people.map(({ username }) => ({ id: `user:${username}`, name: `Person: ${username}` })),
    ...(projects.data.value ?? []).map(({ id, name }) => ({
      id: `project:${id}`,
      name: `Project: ${name}`,
    })),
  ];

  function save() {
    const { payer, period, usd } = form.values();
    const [, kind, key = ""] = /^(\w+):(.*)$/.exec(payer) ?? [];
    const body = {
      user: kind === "user" ? key : null,
      project_id: kind === "project" ? Number(key) : null,
      period,
      usd: (usd ?? "") as unknown as number, // the server reads text too
    };
    return request("POST", "/budgets", { body });
  }

  return (
    <FormDialog
      title="Set a budget"
      submitLabel="Set"
      draft={form}
      onSubmit={save}
      onClose={onClose}
    >
      <SelectField label="For" options={payers} {...form.bind("payer")} />
      <SelectField label="Period" options={PERIODS} {...form.bind("period")} />
      <TextField
        label="Amount in USD"
        hint="It warns at 80%. Once it is spent, its agents pause, those that already run too."
        inputMode="decimal"
        {...form.bind("usd")}
      />
    </FormDialog>
  );
}

interface ChangeProps {
  budget: BudgetUse;
  title: string;
  onClose(): void;
}

export function ChangeBudgetDialog({ budget, title, onClose }: ChangeProps) {
  const form = useForm({ draft: `budget.${budget.id}`, row: budget, fields: { usd: budgetValue } });
  const amount = form.bind("usd");
  const removes = !amount.value.trim();
  const path = { id: budget.id };

  return (
    <FormDialog
      title={title}
      submitLabel={removes ? "Remove the budget" : "Save"}
      draft={form}
      onSubmit={() =>
        removes ? request("DELETE", "/budgets/{id}", { path }) : form.patch("/budgets/{id}", path)
      }
      onClose={onClose}
    >
      <TextField
        label="Amount in USD"
        hint={`${dollars(budget.spent_usd)} is spent in this period. Leave it empty to remove the budget.`}
        placeholder="No budget"
        inputMode="decimal"
        data-initial-focus
        {...amount}
      />
    </FormDialog>
  );
}

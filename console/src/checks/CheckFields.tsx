import type { Form } from "../state/form";
import { CheckField, SelectField, TextAreaField } from "../ui/Field";

/** A project's fields for its check, each with the function that reads its text. */
export const CHECK_FIELDS = {
  check_command: String,
  check_after_turn: (text: string) => text === "true",
  check_rounds: Number,
};

const MAX_ROUNDS = 10;
const ROUNDS = Array.from({ length: MAX_ROUNDS + 1 }, (_, count) => ({
  id: count,
  name: ["Only when I send it", "By itself, once"][count] ?? `By itself, up to ${count} times`,
}));

export function CheckFields({ bind }: Pick<Form<typeof CHECK_FIELDS>, "bind">) {
  const command = bind("check_command");
  const afterTurn = bind("check_after_turn");
  const hasCommand = command.value.trim() !== "";
  return (
    <>
      <TextAreaField
        class="mono"
        label="Check command"
        hint="Runs in a worktree when you ask, and before its work lands. Exit code 0 passes."
        placeholder="npm run lint && npm test"
        rows={2}
        spellcheck={false}
        {...command}
      />
      {hasCommand && (
        <CheckField
          label="Check after each turn that changed files"
          checked={afterTurn.value === "true"}
          onValue={(checked) => afterTurn.onValue(String(checked))}
        />
      )}
      {hasCommand && afterTurn.value === "true" && (
        <SelectField
          label="A failure goes back to the agent"
          options={ROUNDS}
          {...bind("check_rounds")}
        />
      )}
    </>
  );
}

import { Plus, X } from "lucide-preact";
import { Button, IconButton } from "../ui/Button";

interface Variable {
  key: number;
  name: string;
  value: string;
  /** The server has a value, which it never sends back. */
  stored: boolean;
}

export function storedVariables(names: readonly string[]): Variable[] {
  return names.map((name, key) => ({ key, name, value: "", stored: true }));
}

/** The API's merge: a value sets a variable, null removes it, and the rest stay as they are. */
export function changedVariables(storedNames: readonly string[], variables: Variable[]) {
  const changes = new Map<string, string | null>(storedNames.map((name) => [name, null]));
  for (const { name, value, stored } of variables) {
    if (stored && !value) changes.delete(name);
    else if (name.trim()) changes.set(name.trim(), value);
  }
  return Object.fromEntries(changes);
}

interface VariableEditorProps {
  variables: Variable[];
  onChange(variables: Variable[]): void;
}

export function VariableEditor({ variables, onChange }: VariableEditorProps) {
  function add() {
    const key = (variables.at(-1)?.key ?? 0) + 1;
    onChange([...variables, { key, name: "", value: "", stored: false }]);
  }

  function edit(target: Variable, change: Partial<Variable>) {
    onChange(variables.map((one) => (one.key === target.key ? { ...one, ...change } : one)));
  }

  return (
    <fieldset class="field variables">
      <legend>Variables</legend>
      {variables.map((variable) => (
        <div class="variable" key={variable.key}>
          <input
            class="mono"
            aria-label="Variable name"
            placeholder="ANTHROPIC_BASE_URL"
            autocomplete="off"
            spellcheck={false}
            value={variable.name}
            readOnly={variable.stored}
            required={variable.value !== ""}
            onInput={(event) => edit(variable, { name: event.currentTarget.value })}
          />
          <input
            type="password"
            aria-label={`Value of ${variable.name || "the new variable"}`}
            placeholder={variable.stored ? "Unchanged" : "Value"}
            autocomplete="new-password"
            value={variable.value}
            onInput={(event) => edit(variable, { value: event.currentTarget.value })}
          />
          <IconButton
            icon={X}
            label={`Remove ${variable.name || "the new variable"}`}
            onClick={() => onChange(variables.filter((one) => one !== variable))}
          />
        </div>
      ))}
      <Button icon={Plus} onClick={add}>
        Add variable
      </Button>
      <small>Values are stored encrypted and never shown again.</small>
    </fieldset>
  );
}

import "../ui/ledger.css";
import type { Receipt } from "../api/types";

type Choice = Receipt["config"][number];

function spelled(value: unknown): string {
  if (Array.isArray(value)) return value.join(", ") || "None";
  if (typeof value === "boolean") return value ? "Yes" : "No";
  return String(value);
}

/** Each Claude Code setting, with the layer that it came from and those that it beat. */
export function Layers({ choices }: { choices: Choice[] }) {
  return (
    <dl class="ledger" aria-label="Settings and their layers">
      {choices.map(({ key, label, value, layer, overrides }) => (
        <div key={key}>
          <dt>{label}</dt>
          <dd>
            <span>{spelled(value)}</span>
            {overrides.length > 0 && <small>over {overrides.join(", ")}</small>}
            <span class={`badge ${layer === "default" ? "" : "info"}`}>{layer}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

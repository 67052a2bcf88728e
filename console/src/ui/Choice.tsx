import "./choice.css";
import type { SelectProps } from "./Field";

/** A select whose few options are all in sight. */
export function Choice({ label, value, options, onValue }: SelectProps) {
  return (
    <fieldset class="choice" aria-label={label}>
      {options.map(({ id, name }) => (
        <button
          key={id}
          type="button"
          aria-pressed={id === value}
          onClick={() => onValue(String(id))}
        >
          {name}
        </button>
      ))}
    </fieldset>
  );
}

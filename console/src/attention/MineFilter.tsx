import "./attention.css";
import { hasOthers, onlyMine, setOnlyMine } from "./mine";

/** Absent while it would change nothing. */
export function MineFilter() {
  if (!hasOthers.value) return null;
  return (
    <fieldset class="mine-filter" aria-label="Whose sessions">
      {[false, true].map((mine) => (
        <button
          key={mine}
          type="button"
          aria-pressed={onlyMine.value === mine}
          onClick={() => setOnlyMine(mine)}
        >
          {mine ? "Mine" : "Everyone"}
        </button>
      ))}
    </fieldset>
  );
}

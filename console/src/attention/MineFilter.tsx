import { Choice } from "../ui/Choice";
import { hasOthers, onlyMine, setOnlyMine } from "./mine";

const SCOPES = [
  { id: "all", name: "Everyone" },
  { id: "mine", name: "Mine" },
];

/** Absent while it would change nothing. */
export function MineFilter() {
  if (!hasOthers.value) return null;
  return (
    <Choice
      label="Whose sessions"
      value={onlyMine.value ? "mine" : "all"}
      options={SCOPES}
      onValue={(id) => setOnlyMine(id === "mine")}
    />
  );
}

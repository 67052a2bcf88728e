import { pools } from "../state/collections";
import { SelectField } from "../ui/Field";
import type { Recipe } from "./recipe";

const NO_POOL = { id: "", name: "No pool" };

interface PoolFieldProps {
  recipe: Recipe;
  onChange(change: Partial<Recipe>): void;
}

/** The pool that the agent runs in. With no pool there is no choice, and no field. */
export function PoolField({ recipe, onChange }: PoolFieldProps) {
  const known = pools.data.value ?? [];
  if (!known.length) return null;
  const named = known.map(({ id, name, size, max_size }) => ({
    id,
    name: `${name} (${size} of ${max_size})`,
  }));
  return (
    <SelectField
      label="Pool"
      value={recipe.poolId ?? ""}
      options={recipe.agent.persona?.requires_pool ? named : [NO_POOL, ...named]}
      onValue={(id) => onChange({ poolId: Number(id) || undefined })}
    />
  );
}

import type { Account } from "../api/types";
import { accountsFor } from "../hosts/hosts";
import type { Recipe } from "./recipe";

/** The account that a launch runs on. A choice that the project's machine lacks gives way to its default. */
export function withAccount(recipe: Recipe): { recipe: Recipe; account?: Account } {
  const offered = accountsFor(recipe.projectId, { inPool: Boolean(recipe.poolId) });
  const chosen = offered.find(({ id }) => id === recipe.accountId);
  const [usual] = accountsFor(recipe.projectId);
  const named = chosen ?? (usual ? undefined : offered[0]); // the server finds the usual one itself
  return { recipe: { ...recipe, accountId: named?.id }, account: named ?? usual };
}

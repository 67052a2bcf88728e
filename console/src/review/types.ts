import type { components } from "../api/schema";

type Schemas = components["schemas"];

export type Chain = Schemas["Chain"];
export type Checkout = Schemas["Checkout"];
export type Diff = Schemas["Diff"];
export type FileDiff = Schemas["FileDiff"];
export type Worktree = Schemas["Worktree"];

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

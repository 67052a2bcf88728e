import { expect, test } from "vitest";
import type { Persona } from "../src/api/types";
import { splitOpening } from "../src/conversation/BootPrompt";
import { type Agent, PLAIN } from "../src/launcher/agents";
import { type Choices, DANGEROUS, recall, withAgent } from "../src/launcher/recipe";
import { numberOf } from "../src/launcher/start";

function agentOf(id: string, fields: Partial<Persona> = {}): Agent {
  return { key: id, name: id, role: "", persona: { id, ...fields } as Persona };
}

const reckless = agentOf("reckless", { default_dangerous: true });
const careful = agentOf("careful", { default_sandbox: true, default_budget_usd: 5 });
const recalled = (last: Partial<Choices>, chosen = { projectId: 1 }) =>
  recall(chosen, {
    agents: [reckless, careful, PLAIN],
    accounts: [{ id: 1 }],
    last: last as Choices,
  });

test("memory alone never skips the checks", () => {
  for (const persona_id of ["reckless", "gone", null]) {
    expect(recalled({ persona_id, permission_mode: DANGEROUS }).recipe.permissions).toBe("");
  }
});

test("a persona's sandbox and cap beat their remembered absence", () => {
  const { recipe } = recalled({ persona_id: "careful", sandbox: false, budget_usd: null });
  expect(recipe).toMatchObject({ sandbox: true, budget: "5" });
});

test("what was allowed to one persona is not carried to another", () => {
  const last: Partial<Choices> = {
    persona_id: null,
    permission_mode: "acceptEdits",
    sandbox: true,
    sandbox_auto_allow: true,
  };
  expect(recalled(last).recipe).toMatchObject({ permissions: "acceptEdits", autoAllow: true });
  const { recipe } = recalled(last, withAgent({ projectId: 1 }, careful));
  expect(recipe).toMatchObject({ permissions: "", autoAllow: false });
});

test("an account that has gone gives way to the default, with a word", () => {
  const { recipe, changes } = recalled({ persona_id: null, account_id: 2 });
  expect(recipe.accountId).toBeUndefined();
  expect(changes).toEqual([expect.stringContaining("account")]);
});

test("a boot prompt ends where it does, even if it and the task have the task's heading", () => {
  const role = "Be kind.\n\nYour task:\nwill follow.";
  const task = "Copy this:\n\nYour task:\nnone";
  const known = [{ title: "Boot", text: role }];
  expect(splitOpening(`${role}\n\nYour task:\n${task}`, known)).toMatchObject({ role, task });
  expect(splitOpening(task, known)).toBeUndefined();
});

test("a git project starts with a worktree, unless the last launch there had none", () => {
  const ticked = (canBranch: boolean, last?: Partial<Choices>) =>
    recall({ projectId: 1 }, { agents: [PLAIN], accounts: [], canBranch, last: last as Choices })
      .recipe.worktree;
  expect([ticked(true), ticked(true, { worktree: false }), ticked(false)]).toEqual([
    true,
    false,
    false,
  ]);
});

test("a pull request is named by its number or its address", () => {
  const typed = [
    " #12",
    "https://example.org/a/b/pull/12/files",
    "https://x/7/-/merge_requests/12",
  ];
  expect(typed.map(numberOf)).toEqual([12, 12, 12]);
  expect(["", "0", "12a"].map(numberOf)).toEqual([undefined, undefined, undefined]);
});

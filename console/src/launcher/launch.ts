import { useEffect, useRef, useState } from "preact/hooks";
import { type ApiError, request } from "../api/client";
import type { Options } from "../api/routes";
import type { LaunchPreview } from "../api/types";
import { budgetValue } from "../caps/budget";
import { accounts, personas, sessions } from "../state/collections";
import { rememberOwnership } from "../terminal/ownership";
import { firstLine } from "../ui/words";
import type { Agent } from "./agents";

const PREVIEW_DELAY_MS = 120;

export const DANGEROUS = "dangerous";

/** Everything in the launcher that shapes the command. */
export interface Recipe {
  agent: Agent;
  projectId: number;
  accountId?: number;
  model: string;
  /** A permission mode, `DANGEROUS`, or empty for the user's default. */
  permissions: string;
  sandbox: boolean;
  worktree?: boolean;
  polling: boolean;
  /** As typed; empty for no cap. */
  budget: string;
}

function sessionFields({ agent, accountId, model, budget, polling }: Recipe) {
  return {
    persona_id: agent.persona?.id,
    account_id: accountId,
    model_override: (!agent.shell && model.trim()) || undefined,
    budget_usd: (agent.shell ? null : budgetValue(budget)) as number | null, // the server reads text too
    polling: polling && Boolean(agent.persona?.task_owner),
  };
}

type LaunchFields = NonNullable<Options<"POST", "/sessions/{id}/launch">["body"]>;

function launchFields({ agent, permissions, sandbox, worktree }: Recipe): LaunchFields {
  if (agent.shell) return { mode: "shell", worktree };
  const dangerous = permissions === DANGEROUS;
  return {
    mode: "new",
    dangerous,
    sandbox,
    worktree,
    permission_mode: ((!dangerous && permissions) || undefined) as LaunchFields["permission_mode"],
  };
}

/** The command that a recipe would run. The conversation id is kept, so that it is the one run. */
export function usePreview(recipe: Recipe): { preview?: LaunchPreview; error?: ApiError } {
  const [result, setResult] = useState<{ preview?: LaunchPreview; error?: ApiError }>({});
  const conversationId = useRef<string>();
  const fields = { ...sessionFields(recipe), ...launchFields(recipe) };

  useEffect(() => {
    let current = true;
    const timer = setTimeout(async () => {
      try {
        const body = { ...fields, claude_session_id: conversationId.current };
        const preview = await request("POST", "/projects/{project_id}/launch-preview", {
          path: { project_id: recipe.projectId },
          body,
        });
        if (!current) return;
        conversationId.current = preview.claude_session_id ?? undefined;
        setResult({ preview });
      } catch (error) {
        if (current) setResult({ error: error as ApiError });
      }
    }, PREVIEW_DELAY_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [recipe.projectId, JSON.stringify(fields), accounts.data.value, personas.data.value]);

  return result;
}

/** Creates a session and launches it. A refused launch leaves no row behind. */
export async function launch(
  recipe: Recipe,
  task: string,
  preview: LaunchPreview | undefined,
  onCreated: (sessionId: number) => void,
) {
  const session = await request("POST", "/projects/{project_id}/sessions", {
    path: { project_id: recipe.projectId },
    body: {
      ...sessionFields(recipe),
      title: recipe.agent.shell ? undefined : firstLine(task),
      claude_session_id: preview?.claude_session_id ?? undefined,
    },
  });
  onCreated(session.id);
  try {
    await request("POST", "/sessions/{id}/launch", {
      path: { id: session.id },
      body: {
        ...launchFields(recipe),
        task: (!recipe.agent.shell && task.trim()) || undefined,
      },
    });
  } catch (error) {
    // The launch's error is the one worth showing.
    await request("DELETE", "/sessions/{id}", { path: { id: session.id } }).catch(() => {});
    throw error;
  }
  rememberOwnership(session.id, true);
  await sessions.refresh();
  return session;
}

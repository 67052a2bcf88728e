import { useEffect, useRef, useState } from "preact/hooks";
import { ApiError, read, request } from "../api/client";
import type { Options } from "../api/routes";
import type { LaunchPreview, Session } from "../api/types";
import { budgetValue } from "../caps/budget";
import { addedHosts } from "../hosts/hosts";
import { accounts, personas } from "../state/collections";
import { rememberOwnership } from "../terminal/ownership";
import { firstLine } from "../ui/words";
import { DANGEROUS, type Recipe } from "./recipe";
import { startFields } from "./start";
import type { Task } from "./tasks";

const PREVIEW_DELAY_MS = 120;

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

function launchFields(recipe: Recipe): LaunchFields {
  const { agent, permissions, sandbox, autoAllow, worktree } = recipe;
  const place = { worktree, ...(worktree && startFields(recipe.start)) };
  if (agent.shell) return { mode: "shell", ...place };
  const dangerous = permissions === DANGEROUS;
  return {
    mode: "new",
    dangerous,
    sandbox,
    sandbox_auto_allow: sandbox && autoAllow,
    ...place,
    permission_mode: ((!dangerous && permissions) || undefined) as LaunchFields["permission_mode"],
  };
}

/** The command that a recipe would run. The conversation id is kept, so that it is the one run. */
export function usePreview(recipe: Recipe): { preview?: LaunchPreview; error?: ApiError } {
  const [result, setResult] = useState<{ preview?: LaunchPreview; error?: ApiError }>({});
  const conversationId = useRef<string>();
  const fields = { ...sessionFields(recipe), ...launchFields(recipe), pool_id: recipe.poolId };
  const hostStates = addedHosts.value.map(({ state }) => state).join();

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
  }, [
    recipe.projectId,
    JSON.stringify(fields),
    accounts.data.value,
    personas.data.value,
    hostStates,
  ]);

  return result;
}

/** The session of an earlier try, if that one did launch although its answer was lost. */
async function launchedEarlier(id: number): Promise<Session | undefined> {
  try {
    const session = await read("/sessions/{id}", { path: { id } });
    if (session.status !== "new" || session.preparing) return session;
    await request("DELETE", "/sessions/{id}", { path: { id } });
  } catch (error) {
    if (!(error instanceof ApiError && error.code === "NOT_FOUND")) throw error;
  }
}

/** Creates a session and launches it. A refused launch leaves no row behind. */
export async function launch(
  recipe: Recipe,
  task: Task,
  preview: LaunchPreview | undefined,
  onCreated: (sessionId: number) => void,
): Promise<Session> {
  const earlier = task.sessionId && (await launchedEarlier(task.sessionId));
  if (earlier) return earlier;
  const session = await request("POST", "/projects/{project_id}/sessions", {
    path: { project_id: recipe.projectId },
    body: {
      ...sessionFields(recipe),
      title: recipe.agent.shell ? undefined : firstLine(task.text),
      claude_session_id: preview?.claude_session_id ?? undefined,
    },
  });
  onCreated(session.id);
  try {
    await request("POST", "/sessions/{id}/launch", {
      path: { id: session.id },
      body: {
        ...launchFields(recipe),
        pool_id: recipe.poolId,
        task: (!recipe.agent.shell && task.text.trim()) || undefined,
      },
    });
  } catch (error) {
    // With no answer from Commander, the agent may be running. The launch's error is the one to show.
    if (!["offline", "unknown"].includes((error as ApiError).code))
      await request("DELETE", "/sessions/{id}", { path: { id: session.id } }).catch(() => {});
    throw error;
  }
  rememberOwnership(session.id, true);
  return session;
}

import { useState } from "preact/hooks";
import { ApiError } from "../api/client";
import { sessions } from "../state/collections";
import { SelectField } from "../ui/Field";
import { isRunning, isShell, runningFirst } from "./state";

/** A running agent to give something to: `fixed`, else the one chosen, else `likeliest`, else the first. */
export function useSessionChoice(fixed?: number, likeliest?: number | null) {
  const [chosen, choose] = useState(likeliest);
  const agents = (sessions.data.value ?? [])
    .filter((session) => isRunning(session) && !isShell(session))
    .sort(runningFirst);
  const id = fixed ?? (agents.find((agent) => agent.id === chosen) ?? agents[0])?.id;

  function required(): number {
    if (!id) throw new ApiError("No agent is running. Launch one first.", "NO_SESSION");
    return id;
  }

  return { id, agents, choose, required };
}

export function SessionField({ choice }: { choice: ReturnType<typeof useSessionChoice> }) {
  const options = choice.agents.map(({ id, title, project_name }) => ({
    id,
    name: `${title} · ${project_name}`,
  }));
  return (
    <SelectField
      label="Session"
      value={choice.id ?? ""}
      options={options.length ? options : [{ id: "", name: "No agent is running" }]}
      onValue={(id) => choice.choose(Number(id))}
    />
  );
}

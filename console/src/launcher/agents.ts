import type { Persona } from "../api/types";
import { personas } from "../state/collections";

/** Something that can be launched: a persona, plain Claude Code, or a shell. */
export interface Agent {
  key: string;
  name: string;
  role: string;
  persona?: Persona;
  shell?: boolean;
}

export const PLAIN: Agent = { key: "plain", name: "Claude Code", role: "No persona" };
const SHELL: Agent = { key: "shell", name: "Shell", role: "A plain terminal", shell: true };

export function launchableAgents(): Agent[] {
  const fromPersonas = (personas.data.value ?? []).map((persona) => ({
    key: `persona:${persona.id}`,
    name: persona.name,
    role: persona.role ?? "",
    persona,
  }));
  return [...fromPersonas, PLAIN, SHELL];
}

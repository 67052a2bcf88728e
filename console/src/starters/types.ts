import type { Schemas } from "../api/types";
import type { Topic } from "../state/events";

export type Schedule = Schemas["Schedule"];
export type Trigger = Schemas["Trigger"];
export type Starter = Schedule | Trigger;
export type Start = Schemas["Start"];
export type Kind = "schedule" | "trigger";

/** A start shows the state of its task or its run. */
export const TOPICS: Topic[] = ["starters", "tasks", "workflows", "projects", "personas"];

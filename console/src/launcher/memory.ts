import { list, request } from "../api/client";
import { Resource } from "../state/resource";
import type { Choices } from "./recipe";

/** This person's last choices for each project, the latest first. */
export const lastChoices = new Resource(() => list("/launch-choices"));

/** Keeps them loaded, so that the launcher opens at once, until the returned function is called. */
export function followChoices(): () => void {
  addEventListener("focus", lastChoices.refresh); // another window may have launched something
  const stop = lastChoices.follow(["projects"]);
  return () => {
    removeEventListener("focus", lastChoices.refresh);
    stop();
  };
}

/** A launch has worked even if this fails. */
export async function remember(project_id: number, body: Choices): Promise<void> {
  const path = { project_id };
  await request("POST", "/projects/{project_id}/launch-choices", { path, body }).catch(() => {});
  await lastChoices.refresh();
}

export async function forget(project_id: number): Promise<void> {
  await request("DELETE", "/projects/{project_id}/launch-choices", { path: { project_id } });
  await lastChoices.refresh();
}

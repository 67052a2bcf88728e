import { request } from "../api/client";
import type { Schemas, Session } from "../api/types";
import { sessions } from "../state/collections";

export type ClosePolicy = Schemas["ClosePolicy"];

export async function setArchived(
  session: Session,
  change: { archived?: boolean; dismissed?: boolean },
): Promise<void> {
  await request("PATCH", "/sessions/{id}/archive", { path: { id: session.id }, body: change });
  await sessions.refresh();
}

export async function setPinned(session: Session, pinned: boolean): Promise<void> {
  await request("PATCH", "/sessions/{id}", { path: { id: session.id }, body: { pinned } });
  await sessions.refresh();
}

export async function stop(session: Session, body: { children?: boolean } = {}): Promise<void> {
  await request("POST", "/sessions/{id}/stop", { path: { id: session.id }, body });
  await sessions.refresh();
}

import { Link } from "wouter-preact";
import type { Session } from "../api/types";
import { canOperate } from "../bootstrap";
import { Notice } from "../ui/Notice";
import { hostById, hostNameOf } from "./hosts";

/** What an offline host means for one of its sessions. */
export function OfflineNotice({ session }: { session: Session }) {
  const problem = hostById(session.host_id)?.problem;
  const link = canOperate && (
    <Link href="/hosts" class="button">
      Hosts
    </Link>
  );
  return (
    <Notice tone="warning" actions={link}>
      <strong>{hostNameOf(session)} is offline</strong>
      <p>
        {session.stopping
          ? "This session is stopped as soon as the host is back."
          : "The session may still be running there. Queued prompts and a stop wait until the host is back."}
      </p>
      {problem && <p>{problem}</p>}
    </Notice>
  );
}

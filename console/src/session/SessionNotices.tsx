import { request } from "../api/client";
import type { Prompt, Session } from "../api/types";
import { hostById } from "../hosts/hosts";
import { OfflineNotice } from "../hosts/OfflineNotice";
import { useAction } from "../state/action";
import { Button } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { toastError } from "../ui/Toasts";
import { displayState } from "./state";

/** Why a session ended, when there is more to say than the status bar does. */
export function EndedNotice({ session }: { session: Session }) {
  if (!session.exit_message || session.preparing) return null;
  const tone = displayState(session) === "failed" ? "error" : "info";
  return <Notice tone={tone}>{session.exit_message}</Notice>;
}

export function PreparingNotice({ session }: { session: Session }) {
  return (
    <Notice tone="info">
      <strong>Preparing the launch</strong>
      <p>
        {session.waiting_for ?? "This takes a while if it sets up a worktree or writes a brief."}
      </p>
    </Notice>
  );
}

export function UnreachableNotice({ session }: { session: Session }) {
  const isHostOnline = hostById(session.host_id)?.state === "online";
  if (session.host_id && !isHostOnline) return <OfflineNotice session={session} />;
  return (
    <Notice tone="warning">
      <strong>The terminal does not answer</strong>
      <p>It may still be running. Commander keeps trying, and Stop ends it.</p>
    </Notice>
  );
}

export function UndeliveredPrompt({ sessionId, prompt }: { sessionId: number; prompt: Prompt }) {
  const action = useAction(toastError);
  const resend = () =>
    action.run(() =>
      request("POST", "/sessions/{session_id}/prompts/{id}/resend", {
        path: { session_id: sessionId, id: prompt.id },
      }),
    );
  const dismiss = () =>
    action.run(() =>
      request("DELETE", "/sessions/{session_id}/prompts/{id}", {
        path: { session_id: sessionId, id: prompt.id },
      }),
    );
  const actions = (
    <>
      <Button onClick={dismiss}>Dismiss</Button>
      <Button variant="primary" onClick={resend}>
        Send again
      </Button>
    </>
  );

  return (
    <Notice tone="warning" actions={actions}>
      <strong>{prompt.label} may not have arrived</strong>
      <p>{prompt.detail}</p>
    </Notice>
  );
}

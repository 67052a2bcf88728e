import { useLayoutEffect } from "preact/hooks";
import { request } from "../api/client";

const RENEW_MS = 20_000; // the server lets go after a minute, in case this page has gone

/** Makes the queue wait at a prompt for as long as it is open in the editor. */
export function usePromptHold(sessionId: number, promptId?: number): void {
  useLayoutEffect(() => {
    if (promptId === undefined) return;
    const path = { session_id: sessionId, id: promptId };
    let last: Promise<unknown> = Promise.resolve();

    // One at a time, so that a hold cannot arrive after its release. A refusal means that the
    // prompt has left the queue, which the panel shows by itself.
    function send(method: "POST" | "DELETE") {
      last = last
        .then(() => request(method, "/sessions/{session_id}/prompts/{id}/hold", { path }))
        .catch(() => {});
    }

    send("POST");
    const timer = setInterval(() => send("POST"), RENEW_MS);
    return () => {
      clearInterval(timer);
      send("DELETE");
    };
  }, [sessionId, promptId]);
}

import { ExternalLink } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { request } from "../api/client";
import type { Account } from "../api/types";
import { useAction } from "../state/action";
import { useRead } from "../state/resource";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import { ErrorNotice, Notice } from "../ui/Notice";

const POLL_MS = 500;

/** Claude Code's own login, in a terminal on the account's machine. Its link works on any device. */
export function LoginDialog({ account, onClose }: { account: Account; onClose(): void }) {
  const [attempt, setAttempt] = useState(0);
  const starting = useAction();
  const start = () =>
    starting.run(() =>
      request("POST", "/accounts/{account_id}/login", { path: { account_id: account.id } }).then(
        () => setAttempt(attempt + 1),
      ),
    );
  useEffect(() => void start(), []);

  function close() {
    request("DELETE", "/accounts/{account_id}/login", { path: { account_id: account.id } }).catch(
      () => {},
    ); // the server closes one that is left open
    onClose();
  }

  return (
    <Dialog title={`Log in to ${account.name}`} onClose={close}>
      {attempt > 0 && !starting.error ? (
        <Steps key={attempt} accountId={account.id} onRestart={start} onClose={close} />
      ) : (
        <div class="dialog-body">
          {starting.error ? <ErrorNotice error={starting.error} /> : "Starting Claude Code…"}
        </div>
      )}
    </Dialog>
  );
}

interface StepsProps {
  accountId: number;
  onRestart(): void;
  onClose(): void;
}

function Steps({ accountId, onRestart, onClose }: StepsProps) {
  const path = { account_id: accountId };
  const { data, error, refresh } = useRead("/accounts/{account_id}/login", { path });
  const [code, setCode] = useState("");
  const typing = useAction();
  const { state = "running", text, url } = data.value ?? {};
  const isRunning = state === "running" && error.value?.code !== "NO_LOGIN";

  useEffect(() => {
    const timer = isRunning ? setInterval(refresh, POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);

  function submit(event: Event) {
    event.preventDefault();
    typing.run(() =>
      request("PATCH", "/accounts/{account_id}/login", { path, body: { text: code } }).then(() =>
        setCode(""),
      ),
    );
  }

  return (
    <form onSubmit={submit}>
      <div class="dialog-body">
        <pre class="login-screen" role="log" aria-label="Login terminal">
          {`$ claude auth login\n${text ?? ""}`}
        </pre>
        {isRunning && url && (
          <>
            <a class="button" href={url} target="_blank" rel="noreferrer">
              <ExternalLink /> Open the sign-in page
            </a>
            <TextField
              label="Code"
              hint="Sign in there as the user of this account, in a private window if another is signed in. Then paste the code that it shows."
              value={code}
              onValue={setCode}
            />
          </>
        )}
        {state === "succeeded" && <Notice tone="info">Logged in.</Notice>}
        {state === "failed" && <Notice tone="error">The login did not finish.</Notice>}
        <ErrorNotice error={typing.error ?? error.value} />
      </div>
      <footer>
        <Button onClick={onClose}>{state === "succeeded" ? "Done" : "Cancel"}</Button>
        {isRunning && (
          <Button type="submit" variant="primary" busy={typing.busy}>
            Enter
          </Button>
        )}
        {!isRunning && state !== "succeeded" && (
          <Button variant="primary" onClick={onRestart}>
            Start again
          </Button>
        )}
      </footer>
    </form>
  );
}

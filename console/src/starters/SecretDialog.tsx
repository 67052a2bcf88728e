import type { Schemas } from "../api/types";
import { Button } from "../ui/Button";
import { CopyBlock } from "../ui/CopyBlock";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";

export type WithSecret = Schemas["TriggerWithSecret"];

const THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]"];

export function SecretDialog({ trigger, onClose }: { trigger: WithSecret; onClose(): void }) {
  const { url, secret, filter } = trigger;
  const takesPlainPosts =
    !filter.label.length && !filter.sender.length && [undefined, "post"].includes(filter.event[0]);
  return (
    <Dialog title="Connect the trigger" onClose={onClose}>
      <form onSubmit={(event) => event.preventDefault()}>
        <div class="dialog-body">
          <Notice tone="info">
            Copy the secret now. It is not shown again, but you can renew it in the trigger's menu.
          </Notice>
          <p>In the repository's settings, add a webhook with this address and this secret.</p>
          <CopyBlock what="Address" text={url} />
          <CopyBlock what="Secret" text={secret} />
          {THIS_MACHINE.includes(new URL(url).hostname) && (
            <p class="starter-note">
              A forge on another machine needs a proxy or a tunnel that passes this one path.
            </p>
          )}
          {takesPlainPosts && (
            <>
              <p>A script sends the secret itself.</p>
              <CopyBlock
                what="Example"
                text={`curl -H "Authorization: Bearer $SECRET" --data-binary @report.txt ${url}`}
              />
            </>
          )}
        </div>
        <footer>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

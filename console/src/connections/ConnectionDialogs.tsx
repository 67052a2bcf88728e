import { ExternalLink } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Schemas } from "../api/types";
import { connectables } from "../state/collections";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";

interface Props {
  server: Schemas["Connectable"];
  onClose(): void;
}

export async function finishSignIn(address: string): Promise<void> {
  await request("POST", "/mcp/connections", { body: { address } });
  await connectables.refresh();
}

/** For a client that is registered with an address on localhost, where Commander is not. */
export function PasteDialog({ server, url, onClose }: Props & { url: string }) {
  const [address, setAddress] = useState("");
  return (
    <FormDialog
      title={`Connect to ${server.name}`}
      submitLabel="Connect"
      onSubmit={() => finishSignIn(address)}
      onClose={onClose}
    >
      <p>Sign in, in a new tab. It ends at a page on localhost that does not load.</p>
      <p>
        <a class="button" href={url} target="_blank" rel="noreferrer" data-initial-focus>
          <ExternalLink /> Sign in
        </a>
      </p>
      <TextField
        label="Address"
        hint="Copy the whole address of that page."
        placeholder="http://localhost:…/callback?code=…"
        autocomplete="off"
        value={address}
        onValue={setAddress}
        required
      />
    </FormDialog>
  );
}

export function DisconnectDialog(props: Props & { connection: Schemas["Connection"] }) {
  const { server, connection, onClose } = props;
  const ownOutcome = server.shared
    ? "Your agents use the shared connection from their next call on."
    : "Your agents lose its tools, also those that are running.";
  return (
    <FormDialog
      title={`Disconnect from ${server.name}`}
      submitLabel="Disconnect"
      destructive
      onSubmit={() =>
        request("DELETE", "/mcp/connections/{id}", { path: { id: connection.id } }).then(
          connectables.refresh,
        )
      }
      onClose={onClose}
    >
      <p>
        Its tokens are revoked.{" "}
        {connection.is_shared
          ? "Agents whose owner has no connection lose its tools, also those that are running."
          : ownOutcome}
      </p>
    </FormDialog>
  );
}

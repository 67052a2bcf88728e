import { KeyRound, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { NewToken, Token } from "../api/types";
import { serverPath } from "../bootstrap";
import { Consequences } from "../deletion/Consequences";
import { useList } from "../state/resource";
import { Button } from "../ui/Button";
import { CopyBlock } from "../ui/CopyBlock";
import { formatMoment } from "../ui/Elapsed";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Empty, Page, Row } from "../ui/Page";

export function TokensPage() {
  const tokens = useList("/tokens", {});
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<NewToken>();
  const [revoking, setRevoking] = useState<Token>();

  async function create(name: string) {
    setCreated(await request("POST", "/tokens", { body: { name } }));
    await tokens.refresh();
  }

  const createButton = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New token
    </Button>
  );

  return (
    <Page
      title="API tokens"
      lead="A token lets a script do what your role may do."
      actions={createButton}
    >
      <ErrorNotice error={tokens.error.value} />
      {tokens.data.value?.length === 0 && <Empty icon={KeyRound}>You have no tokens.</Empty>}
      <ul class="rows">
        {tokens.data.value?.map((token) => (
          <Row
            key={token.id}
            icon={KeyRound}
            title={token.name}
            detail={`Created ${formatMoment(token.created_at)}`}
            actions={<Button onClick={() => setRevoking(token)}>Revoke</Button>}
          >
            {token.id === created?.id && <Secret token={created.token} />}
          </Row>
        ))}
      </ul>
      {creating && <CreateDialog onCreate={create} onClose={() => setCreating(false)} />}
      {revoking && (
        <FormDialog
          title="Revoke token"
          submitLabel="Revoke"
          destructive
          onSubmit={() =>
            request("DELETE", "/tokens/{id}", { path: { id: revoking.id } }).then(tokens.refresh)
          }
          onClose={() => setRevoking(undefined)}
        >
          <p>
            Scripts that use <strong>{revoking.name}</strong> stop working at once.
          </p>
          <Consequences kind="token" id={revoking.id} />
        </FormDialog>
      )}
    </Page>
  );
}

function Secret({ token }: { token: string }) {
  const address = location.origin + serverPath("/api/sessions");
  return (
    <>
      <Notice tone="info">Copy this token now. It is not shown again.</Notice>
      <CopyBlock what="Token" text={token} />
      <CopyBlock what="Example" text={`curl -H "Authorization: Bearer $TOKEN" ${address}`} />
    </>
  );
}

function CreateDialog(props: { onCreate(name: string): Promise<void>; onClose(): void }) {
  const [name, setName] = useState("");
  return (
    <FormDialog
      title="New token"
      submitLabel="Create"
      onSubmit={() => props.onCreate(name)}
      onClose={props.onClose}
    >
      <TextField
        label="Name"
        hint="What will use it, so that you know which one to revoke."
        value={name}
        onValue={setName}
        required
        data-initial-focus
      />
    </FormDialog>
  );
}

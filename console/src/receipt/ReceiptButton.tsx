import { History, ReceiptText } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Receipt, Session } from "../api/types";
import { useRead } from "../state/resource";
import { Button, IconButton } from "../ui/Button";
import { CopyBlock } from "../ui/CopyBlock";
import { Dialog } from "../ui/Dialog";
import { Ledger } from "../ui/Ledger";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Equipment } from "./Equipment";
import { Layers } from "./Layers";

/** Opens what the session was launched with, and flags a persona that has changed since. */
export function ReceiptButton({ session }: { session: Session }) {
  const [isOpen, setOpen] = useState(false);
  if (!session.launched_at || session.mode === "shell") return null;
  const open = () => setOpen(true);
  const state = session.persona_state;

  return (
    <>
      {state === "changed" || state === "deleted" ? (
        <Button class="badge info" icon={History} aria-label={`Persona ${state}`} onClick={open}>
          <span class="wide-only">Persona {state}</span>
        </Button>
      ) : (
        <IconButton icon={ReceiptText} label="Launch receipt" onClick={open} />
      )}
      {isOpen && <ReceiptDialog session={session} onClose={() => setOpen(false)} />}
    </>
  );
}

function ReceiptDialog({ session, onClose }: { session: Session; onClose(): void }) {
  const { data, error } = useRead("/sessions/{id}", { path: { id: session.id } }, ["sessions"]);
  const receipt = data.value?.receipt;

  return (
    <Dialog title="Launch receipt" onClose={onClose}>
      <div class="dialog-body">
        <ErrorNotice error={error.value} />
        <Drift session={session} />
        {receipt && <Contents receipt={receipt} command={session.command} />}
      </div>
    </Dialog>
  );
}

function Drift({ session }: { session: Session }) {
  const { persona, persona_state: state, prompt_version: version } = session;
  if (!persona || (state !== "changed" && state !== "deleted")) return null;
  const newer =
    persona.prompt_version === version ? "" : `, and is now at v${persona.prompt_version}`;
  return (
    <Notice tone="info">
      {state === "deleted"
        ? `${persona.name} has been deleted. This agent keeps its role, at v${version}.`
        : `${persona.name} has changed since this launch${newer}. This agent keeps v${version}. Start a new session to use the changes.`}
    </Notice>
  );
}

function Contents({ receipt, command }: { receipt: Receipt; command: string }) {
  const { persona } = receipt;
  const facts = {
    Persona: persona ? `${persona.name}, prompt v${receipt.prompt_version}` : "None",
    Model: receipt.model || "The account's default",
    Account: receipt.account,
    "Claude Code": receipt.cli_version ?? "Unknown version",
  };

  return (
    <>
      <Ledger facts={facts} />
      <Layers choices={receipt.config} />
      <Equipment receipt={receipt} whole />
      {receipt.dropped.map(({ kind, key, layer, reason, detail }) => (
        <Notice tone="warning" key={`${layer} ${key} ${reason} ${detail}`}>
          <strong>Left out: {key}</strong> ({kind === "config" ? `${layer} layer` : kind})
          <p>{reason}</p>
          {detail && <p>{detail}</p>}
        </Notice>
      ))}
      {receipt.notes.map((note) => (
        <Notice tone="info" key={note}>
          {note}
        </Notice>
      ))}
      <CopyBlock what="Command" text={command} />
    </>
  );
}

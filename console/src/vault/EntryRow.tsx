import { Eye, EyeOff, History, Pencil, Trash2 } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { request } from "../api/client";
import type { VaultEntry } from "../api/types";
import { useAction } from "../state/action";
import { Button, IconButton } from "../ui/Button";
import { CopyBlock } from "../ui/CopyBlock";
import { formatMoment } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { Row } from "../ui/Page";
import { CATEGORIES } from "./categories";

const HIDE_AFTER_MS = 60_000;

interface EntryRowProps {
  entry: VaultEntry;
  onEdit(): void;
  onShowReplaced(): void;
  onDelete(): void;
}

function history({ created_by, reveal_count, last_revealed_at }: VaultEntry): string {
  const maker = `Made by an ${created_by}`;
  if (!last_revealed_at) return `${maker}, never revealed`;
  return `${maker}, revealed ${reveal_count}×, last ${formatMoment(last_revealed_at)}`;
}

export function EntryRow({ entry, onEdit, onShowReplaced, onDelete }: EntryRowProps) {
  const [secret, setSecret] = useState<string>();
  const action = useAction();
  const hidden = secret === undefined;

  useEffect(() => {
    const timer = setTimeout(() => setSecret(undefined), HIDE_AFTER_MS);
    return () => clearTimeout(timer);
  }, [secret]);

  async function reveal() {
    setSecret((await request("POST", "/vault/{id}/reveal", { path: { id: entry.id } })).secret);
  }

  return (
    <Row
      icon={CATEGORIES[entry.category].icon}
      title={
        <>
          {entry.name}
          {entry.tags.map((tag) => (
            <span key={tag} class="badge">
              {tag}
            </span>
          ))}
        </>
      }
      detail={[entry.username, entry.url, history(entry)].filter(Boolean).join(" · ")}
      actions={
        <>
          <Button
            icon={hidden ? Eye : EyeOff}
            busy={action.busy}
            onClick={() => (hidden ? action.run(reveal) : setSecret(undefined))}
          >
            {hidden ? "Reveal" : "Hide"}
          </Button>
          {entry.rotated_at && (
            <IconButton
              icon={History}
              label={`Earlier secrets of ${entry.name}`}
              onClick={onShowReplaced}
            />
          )}
          <IconButton icon={Pencil} label={`Edit ${entry.name}`} onClick={onEdit} />
          <IconButton icon={Trash2} label={`Delete ${entry.name}`} onClick={onDelete} />
        </>
      }
    >
      {entry.notes && <p class="vault-notes">{entry.notes}</p>}
      {action.error && <ErrorNotice error={action.error} />}
      {!hidden && <CopyBlock what="Secret" text={secret} />}
    </Row>
  );
}

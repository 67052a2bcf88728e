import { Archive, ArchiveRestore, Eye, EyeOff } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import type { Session } from "../api/types";
import { onlyMine } from "../attention/mine";
import { canOperate } from "../bootstrap";
import { usePages } from "../history/paging";
import { useAction } from "../state/action";
import { Button, IconButton } from "../ui/Button";
import { formatMoment } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page, Row } from "../ui/Page";
import { toastError } from "../ui/Toasts";
import { Activity } from "./Activity";
import { setArchived } from "./lifecycle";
import { agentName } from "./state";

export function ArchivedPage() {
  const [withDismissed, setWithDismissed] = useState(false);
  const filters = {
    archived: true,
    mine: onlyMine.value,
    dismissed: withDismissed ? undefined : false,
  };
  const { items, error, more } = usePages("/sessions", { query: { ...filters, limit: 50 } }, [
    "sessions",
  ]);
  const actions = (
    <Button onClick={() => setWithDismissed(!withDismissed)}>
      {withDismissed ? "Hide" : "Show"} dismissed
    </Button>
  );

  return (
    <Page
      title="Archived"
      lead="Sessions that were put away. Each can be resumed."
      actions={actions}
    >
      <ErrorNotice error={error} />
      {items?.length === 0 ? (
        <Empty icon={Archive}>Close a session, and it waits here.</Empty>
      ) : (
        <ul class="rows">
          {items?.map((session) => (
            <ArchivedRow key={session.id} session={session} />
          ))}
        </ul>
      )}
      {more}
    </Page>
  );
}

function ArchivedRow({ session }: { session: Session }) {
  const action = useAction(toastError);
  const dismissed = !session.dismissed_at;
  const title = (
    <>
      <Link href={`/sessions/${session.id}`} class="truncate">
        {session.title}
      </Link>
      <Activity session={session} />
    </>
  );
  const actions = canOperate && (
    <>
      <IconButton
        icon={dismissed ? EyeOff : Eye}
        label={dismissed ? "Dismiss" : "Undo the dismissal"}
        onClick={() => action.run(() => setArchived(session, { dismissed }))}
      />
      <Button
        icon={ArchiveRestore}
        onClick={() => action.run(() => setArchived(session, { archived: false }))}
      >
        Unarchive
      </Button>
    </>
  );
  const when = formatMoment(session.archived_at ?? session.created_at);
  const detail = `${agentName(session)} · ${session.project_name} · ${when}`;
  return <Row icon={Archive} {...{ title, detail, actions }} />;
}

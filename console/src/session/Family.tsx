import "./family.css";
import { CornerLeftUp, Network } from "lucide-preact";
import { useState } from "preact/hooks";
import { Link } from "wouter-preact";
import { list } from "../api/client";
import type { Session } from "../api/types";
import { useAction } from "../state/action";
import { sessionById } from "../state/collections";
import { useList, useRead } from "../state/resource";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { CheckField } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { stop } from "./lifecycle";
import { nested } from "./nesting";
import { SessionLink } from "./SessionLink";
import { isRunning } from "./state";

interface DialogProps {
  session: Session;
  onClose(): void;
}

const isLive = (session: Session) => isRunning(session) || session.preparing;
const counted = (count: number) => `${count} ${count === 1 ? "child" : "children"}`;

/** All that are below a session: its children, and theirs. */
function useChildren({ id }: Session): Session[] {
  return useList("/sessions", { query: { under: id } }, ["sessions"]).data.value ?? [];
}

/** Asks the server, since a child may have started a moment ago. */
export async function hasLiveChildren({ id }: Session): Promise<boolean> {
  return (await list("/sessions", { query: { under: id } })).some(isLive);
}

/** The header's links to a session's parent and to its children. */
export function FamilyFacts({ session }: { session: Session }) {
  return (
    <>
      {session.parent_id && <ParentLink id={session.parent_id} />}
      {session.has_children && <ChildrenButton session={session} />}
    </>
  );
}

function ParentLink({ id }: { id: number }) {
  const fetched = useRead("/sessions/{id}", { path: { id } }).data.value;
  const title = (sessionById(id) ?? fetched)?.title ?? `session ${id}`;
  return (
    <li class="family-fact">
      <Link href={`/sessions/${id}`} class="badge" title={`Started by ${title}`}>
        <CornerLeftUp /> <span class="truncate">Child of {title}</span>
      </Link>
    </li>
  );
}

function ChildrenButton({ session }: { session: Session }) {
  const members = useChildren(session);
  const [isOpen, setOpen] = useState(false);
  if (members.length === 0) return null;
  const running = members.filter(isLive).length;
  const close = () => setOpen(false);
  return (
    <li class="family-fact">
      <button type="button" class="badge" aria-haspopup="dialog" onClick={() => setOpen(true)}>
        <Network /> {counted(members.length)}
        {running > 0 && ` · ${running} running`}
      </button>
      {isOpen && (
        <Dialog title="Children" onClose={close}>
          <div class="dialog-body">
            <Members members={members} onLeave={close} />
          </div>
        </Dialog>
      )}
    </li>
  );
}

function Members({ members, onLeave }: { members: Session[]; onLeave(): void }) {
  const rows = nested(members.toSorted((left, right) => left.id - right.id));
  return (
    <nav class="family" aria-label="Children" onClickCapture={onLeave}>
      {rows.map(({ session, depth }) => (
        <SessionLink key={session.id} session={session} depth={depth} />
      ))}
    </nav>
  );
}

export function StopFamilyDialog({ session, onClose }: DialogProps) {
  const running = useChildren(session).filter(isLive);
  const action = useAction();
  const stopAndClose = (children: boolean) =>
    action.run(() => stop(session, { children }).then(onClose));

  return (
    <Dialog title="Stop its children too?" onClose={onClose}>
      <form onSubmit={(event) => event.preventDefault()}>
        <div class="dialog-body">
          <p>
            <strong>{session.title}</strong> leads these sessions. Unless you stop them, they go on
            with what they were given.
          </p>
          <Members members={running} onLeave={onClose} />
          <ErrorNotice error={action.error} />
        </div>
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          <Button onClick={() => stopAndClose(false)}>Only this one</Button>
          <Button
            variant="primary"
            busy={action.busy}
            data-initial-focus
            onClick={() => stopAndClose(true)}
          >
            Stop all
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

interface ChoiceProps {
  session: Session;
  checked: boolean;
  onValue(checked: boolean): void;
}

/** For a dialog that stops a session on its way to something else. */
export function StopChildrenField({ session, ...choice }: ChoiceProps) {
  const running = useChildren(session).filter(isLive).length;
  if (running === 0) return null;
  return <CheckField label={`Stop its ${counted(running)} too`} {...choice} />;
}

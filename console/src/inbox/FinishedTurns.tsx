import { CheckCheck } from "lucide-preact";
import { markRead, unreadSessions } from "../attention/unread";
import { useAction } from "../state/action";
import { Button } from "../ui/Button";
import { toastError } from "../ui/Toasts";
import { FinishedTurn } from "./FinishedTurn";

/** The inbox's unread turns. `above` changes when what is above them does. */
export function FinishedTurns({ above }: { above: unknown }) {
  const unread = unreadSessions.value;
  const marking = useAction(toastError);
  if (unread.length === 0) return null;

  const markAll = () =>
    Promise.all(unread.map(({ id, last_turn }) => last_turn && markRead(id, last_turn.id)));
  return (
    <section class="finished-turns" aria-label="Finished">
      <header>
        <h2>Finished</h2>
        {unread.length > 1 && (
          <Button
            variant="quiet"
            icon={CheckCheck}
            busy={marking.busy}
            onClick={() => marking.run(markAll)}
          >
            Mark all read
          </Button>
        )}
      </header>
      {unread.map((session, index) => (
        <FinishedTurn key={session.id} session={session} place={`${above} ${index}`} />
      ))}
    </section>
  );
}

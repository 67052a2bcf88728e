import "./starters.css";
import { CalendarClock, Play, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import { useAction } from "../state/action";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { toastError } from "../ui/Toasts";
import { usePaced } from "../usage/paced";
import { inZone } from "./NextTimes";
import { ScheduleDialog } from "./ScheduleDialog";
import { isMine, StarterRow } from "./StarterRow";
import { type Schedule, TOPICS } from "./types";

export function SchedulesPage() {
  const page = usePaced("/schedules", { query: { limit: 1000 } }, TOPICS);
  const [editing, setEditing] = useState<Schedule | "new">();
  const schedules = page.data.value?.results;

  return (
    <Page
      title="Schedules"
      lead="Work that starts by itself at set times, on its maker's account."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setEditing("new")}>
          New schedule
        </Button>
      }
    >
      <ErrorNotice error={page.error.value} />
      {schedules?.length === 0 && (
        <Empty icon={CalendarClock}>
          No schedules yet. Have an agent update the dependencies each Monday, or look into the
          failing tests each night.
        </Empty>
      )}
      <ul class="rows">
        {schedules?.map((schedule) => (
          <StarterRow
            key={schedule.id}
            kind="schedule"
            starter={schedule}
            when={<When schedule={schedule} />}
            action={isMine(schedule) && <RunNow schedule={schedule} />}
            onEdit={() => setEditing(schedule)}
          />
        ))}
      </ul>
      {editing && (
        <ScheduleDialog
          schedule={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
    </Page>
  );
}

function When({ schedule }: { schedule: Schedule }) {
  const { in_words, timezone, next_at } = schedule;
  return (
    <>
      {in_words}, {timezone}.{next_at && ` Next: ${inZone(next_at, timezone)}`}
    </>
  );
}

function RunNow({ schedule }: { schedule: Schedule }) {
  const running = useAction(toastError);
  const run = () => request("POST", "/schedules/{id}/run", { path: { id: schedule.id } });
  return (
    <Button icon={Play} busy={running.busy} onClick={() => running.run(run)}>
      Run now
    </Button>
  );
}

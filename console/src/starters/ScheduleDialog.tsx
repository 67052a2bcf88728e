import { useState } from "preact/hooks";
import { newKey, request } from "../api/client";
import { useForm } from "../state/form";
import { TextField } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { NextTimes } from "./NextTimes";
import type { Schedule } from "./types";
import { firstValues, MoreFields, WORK_FIELDS, WorkFields } from "./WorkFields";

const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

export function ScheduleDialog({ schedule, onClose }: { schedule?: Schedule; onClose(): void }) {
  const [key] = useState(newKey);
  const form = useForm({
    draft: `schedule:${schedule?.id ?? "new"}`,
    row: schedule ?? {
      ...firstValues(),
      cron: "0 3 * * 1-5",
      timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    },
    fields: { ...WORK_FIELDS, cron: String, timezone: String },
  });
  const cron = form.bind("cron");
  const timezone = form.bind("timezone");
  const save = () =>
    schedule
      ? form.patch("/schedules/{id}", { id: schedule.id })
      : request("POST", "/schedules", { body: form.values(), header: { "Idempotency-Key": key } });

  return (
    <FormDialog
      title={schedule ? "Edit schedule" : "New schedule"}
      submitLabel={schedule ? "Save" : "Create"}
      draft={form}
      onSubmit={save}
      onClose={onClose}
    >
      <WorkFields kind="schedule" form={form} />
      <div class="field-grid">
        <TextField
          label="When"
          class="mono"
          hint="Minute, hour, day, month, weekday"
          required
          {...cron}
        />
        <TextField label="Time zone" list="time-zones" required {...timezone} />
      </div>
      <datalist id="time-zones">
        {ZONES.map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
      <NextTimes cron={cron.value} timezone={timezone.value} />
      <MoreFields form={form}>
        <TextField
          label="Budget for each start, in USD"
          type="number"
          min="0.01"
          step="any"
          placeholder="The persona's or the workflow's own"
          {...form.bind("budget_usd")}
        />
      </MoreFields>
    </FormDialog>
  );
}

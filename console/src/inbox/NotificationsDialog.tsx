import "./notifications.css";
import { Monitor, Send, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import type { Channel } from "../api/types";
import {
  alertsCoverTurns,
  alertsOn,
  canAlert,
  setAlerts,
  setAlertsCoverTurns,
} from "../attention/alerts";
import { useAction } from "../state/action";
import { useList } from "../state/resource";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { formatMoment } from "../ui/Elapsed";
import { SelectField, TextField } from "../ui/Field";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Row } from "../ui/Page";

const SCOPES = [
  { id: "mine", name: "My sessions" },
  { id: "all", name: "Everyone's sessions" },
];

export function NotificationsDialog({ onClose }: { onClose(): void }) {
  const channels = useList("/notifications/channels", {}, ["channels"]);
  return (
    <Dialog title="Notifications" onClose={onClose}>
      <div class="dialog-body notifications">
        <p>
          Hear of each new card, and of finished turns if you like. The session that you are looking
          at stays quiet.
        </p>
        <ul class="rows">
          <ThisBrowser />
          {channels.data.value?.map((channel) => (
            <ChannelRow key={channel.id} channel={channel} />
          ))}
        </ul>
        <ErrorNotice error={channels.error.value} />
        <NewChannel />
      </div>
    </Dialog>
  );
}

function TurnsChoice({ checked, onChange }: { checked: boolean; onChange(wanted: boolean): void }) {
  return (
    <label class="turns-choice">
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      Finished turns too, with the start of the answer
    </label>
  );
}

function ThisBrowser() {
  const [refused, setRefused] = useState(false);
  const on = alertsOn.value;
  const state = on ? "On, while a Commander tab is open" : "Off";
  return (
    <Row
      icon={Monitor}
      title="This browser"
      detail={canAlert ? state : "Needs a desktop browser, on HTTPS or localhost"}
      actions={
        canAlert && (
          <Button onClick={async () => setRefused(!(await setAlerts(!on)))}>
            {on ? "Turn off" : "Turn on"}
          </Button>
        )
      }
    >
      {on && <TurnsChoice checked={alertsCoverTurns.value} onChange={setAlertsCoverTurns} />}
      {refused && (
        <Notice tone="warning">
          The browser blocks notifications from this site. Allow them in its site settings.
        </Notice>
      )}
    </Row>
  );
}

function ChannelRow({ channel }: { channel: Channel }) {
  const action = useAction();
  const sent = channel.last_sent_at && `last sent ${formatMoment(channel.last_sent_at)}`;
  const problem = action.error?.message ?? channel.last_error;
  return (
    <Row
      icon={Send}
      title={channel.name}
      detail={`${SCOPES[channel.only_mine ? 0 : 1]?.name} · ${sent || "nothing sent yet"}`}
      actions={
        <>
          <Button
            busy={action.busy}
            onClick={() =>
              action.run(() =>
                request("POST", "/notifications/channels/{id}/test", { path: { id: channel.id } }),
              )
            }
          >
            Test
          </Button>
          <IconButton
            icon={Trash2}
            label={`Remove ${channel.name}`}
            onClick={() =>
              action.run(() =>
                request("DELETE", "/notifications/channels/{id}", { path: { id: channel.id } }),
              )
            }
          />
        </>
      }
    >
      <TurnsChoice
        checked={channel.finished_turns ?? false}
        onChange={(finished_turns) =>
          action.run(() =>
            request("PATCH", "/notifications/channels/{id}", {
              path: { id: channel.id },
              body: { finished_turns },
            }),
          )
        }
      />
      {problem && <Notice tone="error">{problem}</Notice>}
    </Row>
  );
}

function NewChannel() {
  const [url, setUrl] = useState("");
  const [name, setName] = useState("");
  const [scope, setScope] = useState("mine");
  const [withTurns, setWithTurns] = useState(true);
  const action = useAction();

  function submit(event: Event) {
    event.preventDefault();
    action.run(async () => {
      await request("POST", "/notifications/channels", {
        body: { url, name, only_mine: scope === "mine", finished_turns: withTurns },
      });
      setUrl("");
      setName("");
    });
  }

  return (
    <form onSubmit={submit}>
      <TextField
        label="Apprise URL"
        hint="For phone push, Slack, mail and more. It is stored encrypted, and never shown again."
        placeholder="ntfys://ntfy.sh/my-topic"
        required
        value={url}
        onValue={setUrl}
      />
      <TextField label="Name" placeholder="Optional" value={name} onValue={setName} />
      <SelectField label="For" value={scope} options={SCOPES} onValue={setScope} />
      <TurnsChoice checked={withTurns} onChange={setWithTurns} />
      <Button type="submit" variant="primary" busy={action.busy}>
        Add
      </Button>
      <ErrorNotice error={action.error} />
    </form>
  );
}

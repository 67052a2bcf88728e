import {
  CalendarClock,
  ChevronDown,
  ChevronUp,
  Ellipsis,
  Pencil,
  Power,
  PowerOff,
  Trash2,
  UserRoundCheck,
  Webhook,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { request } from "../api/client";
import { bootstrap, isAdmin } from "../bootstrap";
import { Consequences } from "../deletion/Consequences";
import { useAction } from "../state/action";
import { IconButton } from "../ui/Button";
import { FormDialog } from "../ui/FormDialog";
import { Menu, type MenuItem } from "../ui/Menu";
import { Notice } from "../ui/Notice";
import { Row } from "../ui/Page";
import { toastError } from "../ui/Toasts";
import { dollars } from "../usage/figures";
import { NextTimes } from "./NextTimes";
import { StartLine, Starts } from "./Starts";
import type { Kind, Starter } from "./types";

interface StarterRowProps {
  kind: Kind;
  starter: Starter;
  when: ComponentChildren;
  action?: ComponentChildren;
  /** For its maker. */
  items?: MenuItem[];
  onEdit(): void;
  children?: ComponentChildren;
}

export function isMine({ owner }: Starter): boolean {
  return owner === bootstrap.me.username;
}

export function StarterRow(props: StarterRowProps) {
  const { kind, starter } = props;
  const { name, enabled, stopped_because, last_start } = starter;
  const [open, setOpen] = useState(false);
  const [dialog, setDialog] = useState<"delete" | "take over">();
  const switching = useAction(toastError);
  const path = { id: starter.id };
  const mayWrite = isAdmin || (kind === "schedule" && isMine(starter));
  const mayEdit = mayWrite && isMine(starter);
  const toggle = () => request("PATCH", `/${kind}s/{id}`, { path, body: { enabled: !enabled } });
  const close = () => setDialog(undefined);

  const items = [
    mayEdit && { label: "Edit", icon: Pencil, run: props.onEdit },
    ...((mayEdit && props.items) || []),
    !mayEdit && { label: "Take over", icon: UserRoundCheck, run: () => setDialog("take over") },
    (enabled || mayEdit) && {
      label: enabled ? "Switch off" : "Switch on",
      icon: enabled ? PowerOff : Power,
      run: () => switching.run(toggle),
    },
    { label: "Delete", icon: Trash2, danger: true, run: () => setDialog("delete") },
  ];
  const title = (
    <>
      {name}
      {!enabled && (
        <span class={`badge ${stopped_because ? "warning" : ""}`}>
          {stopped_because ? "Stopped" : "Off"}
        </span>
      )}
    </>
  );
  const facts = [
    `${starter.agent_name || "Nothing"} in ${starter.project_name}`,
    `as ${starter.owner ?? "a deleted user"}`,
    starter.budget_usd && `up to ${dollars(starter.budget_usd)} each`,
  ];

  return (
    <Row
      icon={kind === "schedule" ? CalendarClock : Webhook}
      title={title}
      detail={
        <>
          <p class="starter-when">{props.when}</p>
          {facts.filter(Boolean).join(" · ")}
        </>
      }
      actions={
        <>
          {props.action}
          {mayWrite && <Menu label={`More for ${name}`} icon={Ellipsis} items={items} />}
          <IconButton
            icon={open ? ChevronUp : ChevronDown}
            label={`${kind === "schedule" ? "History" : "Deliveries"} of ${name}`}
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
        </>
      }
    >
      {stopped_because && (
        <Notice tone="warning">
          {stopped_because} {starter.agent_name && !mayEdit && "An admin can take it over."}
        </Notice>
      )}
      {props.children}
      {open && starter.task && <p class="starter-task">{starter.task}</p>}
      {open && enabled && "cron" in starter && (
        <NextTimes key={starter.next_at} cron={starter.cron} timezone={starter.timezone} />
      )}
      {open && <Starts kind={kind} id={starter.id} />}
      {!open && last_start && (
        <ol class="starts">
          <StartLine kind={kind} start={last_start} />
        </ol>
      )}
      {dialog === "delete" && (
        <FormDialog
          title={`Delete ${kind}`}
          submitLabel="Delete"
          destructive
          onSubmit={() => request("DELETE", `/${kind}s/{id}`, { path })}
          onClose={close}
        >
          <p>
            <strong>{name}</strong> starts nothing more. Work that it has started goes on.
          </p>
          <Consequences kind={kind} id={starter.id} />
        </FormDialog>
      )}
      {dialog === "take over" && (
        <FormDialog
          title={`Take over ${kind}`}
          submitLabel="Take over"
          onSubmit={() => request("POST", `/${kind}s/{id}/take-over`, { path })}
          onClose={close}
        >
          <p>
            From now on <strong>{name}</strong> runs as you, on your account and budget.
            {kind === "trigger" && " Its secret stays the same, until you renew it."}
          </p>
          {starter.task && <p class="starter-task">{starter.task}</p>}
        </FormDialog>
      )}
    </Row>
  );
}

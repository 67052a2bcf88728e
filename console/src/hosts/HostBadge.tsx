import { Server } from "lucide-preact";
import type { Project } from "../api/types";
import { hostById } from "./hosts";

/** Says which host a project or an account is on, and whether that is online. */
export function HostBadge({ of }: { of: Pick<Project, "host_id" | "host_name"> }) {
  if (!of.host_name) return null;
  const state = hostById(of.host_id)?.state ?? "online";
  return (
    <span class={`badge ${state === "online" ? "" : "warning"}`} title="Host">
      <Server /> {of.host_name}
      {state !== "online" && ` is ${state}`}
    </span>
  );
}

import { Check, LoaderCircle, TriangleAlert, X } from "lucide-preact";
import type { Worktree } from "../work/store";

const LOOKS = {
  running: { tone: "info", label: "Checking", icon: <LoaderCircle class="spin" /> },
  passed: { tone: "success", label: "Check passed", icon: <Check /> },
  failed: { tone: "error", label: "Check failed", icon: <X /> },
};

export function CheckChip({ worktree: { check } }: { worktree: Worktree }) {
  if (!check) return null;
  const { tone, label, icon } = LOOKS[check.state];
  return (
    <>
      <span class={`badge ${tone}`} title={check.summary}>
        {icon} {label}
      </span>
      {check.edited_scripts.length > 0 && (
        <span class="badge warning" title={check.edited_scripts.join(", ")}>
          <TriangleAlert /> Edits its check
        </span>
      )}
    </>
  );
}

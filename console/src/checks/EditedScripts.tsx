import { Notice } from "../ui/Notice";

/** Warns of work that changes what its own check does. */
export function EditedScripts({ paths }: { paths: readonly string[] }) {
  if (paths.length === 0) return null;
  return (
    <Notice tone="warning">
      This work edits its own check: <code>{paths.join(", ")}</code>. Read that change before you
      trust a pass.
    </Notice>
  );
}

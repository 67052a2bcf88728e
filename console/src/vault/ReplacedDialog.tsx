import { History } from "lucide-preact";
import { request } from "../api/client";
import type { VaultEntry } from "../api/types";
import { useAction } from "../state/action";
import { useList } from "../state/resource";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { formatMoment } from "../ui/Elapsed";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Row } from "../ui/Page";

/** The secrets that an entry held before, each of which can be brought back. */
export function ReplacedDialog({ entry, onClose }: { entry: VaultEntry; onClose(): void }) {
  const replaced = useList("/vault/{id}/replaced", { path: { id: entry.id } }, ["vault"]);
  const action = useAction();

  function restore(id: number) {
    action.run(() =>
      request("POST", "/vault/{id}/restore", {
        path: { id: entry.id },
        body: { replaced_id: id },
      }).then(onClose),
    );
  }

  return (
    <Dialog title={`Earlier secrets of ${entry.name}`} onClose={onClose}>
      <div class="dialog-body">
        <p>The latest is first. When you bring one back, the present secret joins this list.</p>
        {replaced.data.value?.length === 0 && <Empty icon={History}>None is kept.</Empty>}
        <ul class="rows">
          {replaced.data.value?.map(({ id, replaced_at, replaced_by }) => (
            <Row
              key={id}
              icon={History}
              title={`In use until ${formatMoment(replaced_at)}`}
              detail={`Replaced by ${replaced_by}`}
              actions={<Button onClick={() => restore(id)}>Bring back</Button>}
            />
          ))}
        </ul>
        <ErrorNotice error={action.error ?? replaced.error.value} />
      </div>
    </Dialog>
  );
}

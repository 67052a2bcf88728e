import { Archive } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Schemas } from "../api/types";
import { isAdmin, serverPath } from "../bootstrap";
import { formatBytes } from "../ui/bytes";
import { CopyBlock } from "../ui/CopyBlock";
import { Dialog } from "../ui/Dialog";
import { Notice } from "../ui/Notice";
import { usePaced } from "../usage/paced";

type DiskUse = Schemas["DiskUse"];

export function useStorage(): DiskUse | undefined {
  return usePaced("/transcripts/archive", {}, ["history", "scan"]).data.value;
}

export function StorageLine({ storage }: { storage: DiskUse }) {
  const [isOpen, setOpen] = useState(false);
  const days = storage.archive_retention_days;
  return (
    <>
      <button type="button" class="storage-line" onClick={() => setOpen(true)}>
        <Archive /> The archive takes {formatBytes(storage.archive_bytes)}, and the trash{" "}
        {formatBytes(storage.trash_bytes)}
      </button>
      {storage.is_scrub_due && (
        <Notice tone="info">
          The database may still hold traces of purged or newly masked text. Commander removes them
          as soon as it can, which in a large database is when no agent is working.
        </Notice>
      )}
      {isOpen && (
        <Dialog title="What is kept" onClose={() => setOpen(false)}>
          <div class="dialog-body">
            <p>
              The archive has {storage.archived_files.toLocaleString()} files, compressed from{" "}
              {formatBytes(storage.original_bytes)} to {formatBytes(storage.archive_bytes)}.{" "}
              <code>zstd -dc</code> reads any of them. They are exact copies, so secrets in them are
              not masked.
            </p>
            <CopyBlock text={storage.archive_folder} what="The archive's folder" />
            <p>
              A conversation that Claude Code has deleted is kept{" "}
              {days ? `until ${days} days after it was last written` : "for ever"}. One in the trash
              is purged after {storage.trash_retention_days} days.
            </p>
            <p>
              Left out of the archive and of search:{" "}
              {storage.excluded_folders.join(", ") || "no folder"}.
            </p>
            {isAdmin && <a href={serverPath("/admin/core/setting/")}>Change these in Settings</a>}
          </div>
        </Dialog>
      )}
    </>
  );
}

import { useEffect, useId, useState } from "preact/hooks";
import { list } from "../api/client";
import type { Folder } from "../api/types";
import { TextField, type TextFieldProps } from "../ui/Field";

const COMPLETE_DELAY_MS = 120;

/** A path on the server or on a host, completed as it is typed. */
export function FolderField({ hostId, ...props }: TextFieldProps & { hostId?: number | null }) {
  const listId = useId();
  const [folders, setFolders] = useState<Folder[]>([]);

  useEffect(() => {
    if (!props.value) return;
    let current = true;
    const timer = setTimeout(async () => {
      // Completion is a convenience; a bad path is explained when the form is sent.
      const query = { path: props.value, host_id: hostId ?? undefined };
      const found = await list("/folders", { query }).catch(() => []);
      if (current) setFolders(found);
    }, COMPLETE_DELAY_MS);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [props.value, hostId]);

  return (
    <>
      <TextField class="mono" list={listId} {...props} />
      <datalist id={listId}>
        {folders.map((folder) => (
          // The browser shows an option only if its value or label contains what was typed.
          <option key={folder.path} value={folder.path} label={asTyped(props.value, folder)} />
        ))}
      </datalist>
    </>
  );
}

function asTyped(typed: string, folder: Folder): string | undefined {
  return typed.startsWith("~") ? typed.replace(/[^/]*$/, () => folder.name) : undefined;
}

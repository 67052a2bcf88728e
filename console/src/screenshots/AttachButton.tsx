import { ImagePlus } from "lucide-preact";
import { useState } from "preact/hooks";
import { IconButton } from "../ui/Button";
import { SendDialog } from "./SendDialog";
import { chooseImages, type Screenshot, useUploads } from "./uploads";

/** Also takes the images that are pasted or dropped on its session's page. */
export function AttachButton({ sessionId }: { sessionId: number }) {
  const [attached, setAttached] = useState<Screenshot[]>([]);
  const { upload, isBusy } = useUploads({ session: sessionId }, (screenshot) =>
    setAttached((held) => [...held, screenshot]),
  );
  return (
    <>
      <IconButton
        icon={ImagePlus}
        label="Send an image"
        busy={isBusy}
        onClick={() => chooseImages(upload)}
      />
      {attached.length > 0 && (
        <SendDialog screenshots={attached} sessionId={sessionId} onChange={setAttached} />
      )}
    </>
  );
}

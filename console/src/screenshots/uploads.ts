import { useEffect, useRef, useState } from "preact/hooks";
import { ApiError, request } from "../api/client";
import type { Schemas } from "../api/types";
import { serverPath } from "../bootstrap";
import { toast } from "../ui/Toasts";

export type Screenshot = Schemas["Screenshot"];

type Source = "paste" | "drop" | "upload";

/** In base64, this much nearly fills a request. */
export const MAX_BYTES = 18_500_000;
const SIGNATURES = {
  "image/png": /^.PNG/s,
  "image/jpeg": /^\xff\xd8/,
  "image/webp": /^RIFF....WEBP/s,
  "image/gif": /^GIF8/,
};
const ACCEPTED = Object.keys(SIGNATURES).join(",");

/** The server ignores `at`, which makes the browser fetch an annotated image again. */
export function imageUrl({ id, sha256 }: Screenshot, form: "image" | "base" | "thumbnail"): string {
  return serverPath(`/api/screenshots/${id}/${form}?at=${sha256.slice(0, 12)}`);
}

export function asDataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

/** A browser takes a file's type from its name, which is often wrong. */
async function trulyTyped(file: File): Promise<Blob> {
  const start = String.fromCharCode(...new Uint8Array(await file.slice(0, 12).arrayBuffer()));
  const type = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
  if (!type) throw new ApiError("This is no PNG, JPEG, WebP or GIF. Save it as one.", "BAD_IMAGE");
  if (file.size > MAX_BYTES) {
    throw new ApiError(`The limit is ${MAX_BYTES / 1e6} MB. Scale it down.`, "TOO_LARGE");
  }
  return new Blob([file], { type });
}

/** While it is on the page, an image that is pasted or dropped anywhere is uploaded. */
export function useUploads(owner: object, onAdded: (screenshot: Screenshot) => void) {
  const [underWay, setUnderWay] = useState(0);

  async function upload(files: File[], source: Source) {
    setUnderWay((count) => count + 1);
    for (const file of files) {
      try {
        // A pasted image has no name of its own. Any other can be searched for by its name.
        const context = source === "paste" ? "" : file.name;
        const body = {
          ...owner,
          source,
          context,
          data_url: await asDataUrl(await trulyTyped(file)),
        };
        onAdded(await request("POST", "/screenshots", { body }));
      } catch (error) {
        toast(`${file.name}: ${(error as Error).message}`);
      }
    }
    setUnderWay((count) => count - 1);
  }

  const latest = useRef(upload);
  latest.current = upload;
  useEffect(() => listen((files, source) => latest.current(files, source)), []);
  return { upload, isBusy: underWay > 0 };
}

function listen(take: (files: File[], source: Source) => void): () => void {
  const stop = new AbortController();
  const options = { capture: true, signal: stop.signal }; // ahead of xterm.js

  function onPaste(event: ClipboardEvent) {
    const { files, types = [] } = event.clipboardData ?? {};
    // Office programs add a picture of the text that was copied.
    if (!files?.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    event.stopPropagation();
    take([...files], "paste");
  }

  // Chrome offers a picture that is dragged within the page as a file, too.
  let isOwnDrag = false;
  function onDrag(event: DragEvent) {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "drop" && !isOwnDrag) take([...event.dataTransfer.files], "drop");
  }
  function onOwnDrag({ type }: DragEvent) {
    isOwnDrag = type === "dragstart";
  }

  addEventListener("paste", onPaste, options);
  addEventListener("dragover", onDrag, options);
  addEventListener("drop", onDrag, options);
  addEventListener("dragstart", onOwnDrag, options);
  addEventListener("dragend", onOwnDrag, options);
  return () => stop.abort();
}

export function chooseImages(take: (files: File[], source: Source) => void): void {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    accept: ACCEPTED,
    multiple: true,
    hidden: true,
  });
  input.onchange = input.oncancel = () => {
    take([...(input.files ?? [])], "upload");
    input.remove();
  };
  document.body.append(input); // Safari forgets an input that is not in the page
  input.click();
}

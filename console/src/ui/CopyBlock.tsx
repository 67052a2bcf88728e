import { Check, Copy } from "lucide-preact";
import { useState } from "preact/hooks";
import { IconButton } from "./Button";
import { copyText } from "./clipboard";

/** Text in a fixed-width font with a button that copies it. */
export function CopyBlock({
  text,
  what,
  scrolls,
}: {
  text: string;
  what: string;
  scrolls?: boolean;
}) {
  const [copied, setCopied] = useState(false);

  async function copy() {
    setCopied(await copyText(text));
    setTimeout(() => setCopied(false), 1500);
  }

  return (
    <figure class="copy-block" aria-label={what}>
      <code tabIndex={scrolls ? 0 : undefined}>{text}</code>
      <IconButton icon={copied ? Check : Copy} label={copied ? "Copied" : "Copy"} onClick={copy} />
    </figure>
  );
}

import "./checks.css";

/** What a check has printed. It stays at its end as more comes, unless the reader has scrolled up. */
export function CheckOutput({ text }: { text: string }) {
  if (!text.trim()) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre class="check-output" tabIndex={0}>
      <code>{text.trimEnd()}</code>
    </pre>
  );
}

import { CircleAlert, Info, TriangleAlert } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { ApiError } from "../api/client";

const ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

interface NoticeProps {
  tone: keyof typeof ICONS;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ tone, actions, children }: NoticeProps) {
  const Icon = ICONS[tone];
  return (
    <div class={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <Icon />
      <div class="notice-text">{children}</div>
      {actions && <div class="actions">{actions}</div>}
    </div>
  );
}

export function ErrorNotice({ error }: { error?: ApiError }) {
  if (!error) return null;
  const details = Object.values(error.fields)
    .flat()
    .filter((detail) => typeof detail === "string" && !error.message.includes(detail));
  return (
    <Notice tone="error">
      {[error.message, ...details].map((line) => (
        <p key={line}>{line}</p>
      ))}
      {error.details.output && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <pre class="notice-output" tabIndex={0}>
          <code>{error.details.output}</code>
        </pre>
      )}
    </Notice>
  );
}

export function Warnings({ warnings }: { warnings: readonly string[] }) {
  return (
    <>
      {warnings.map((warning) => (
        <Notice tone="warning" key={warning}>
          {warning}
        </Notice>
      ))}
    </>
  );
}

import type { ComponentChildren } from "preact";

interface SectionProps {
  title: string;
  /** One line on how things stand. */
  summary: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** One step on a worktree's way to its base. */
export function PanelSection({ title, summary, actions, children }: SectionProps) {
  return (
    <section class="work-step" aria-label={title}>
      <h3>{title}</h3>
      <div class="work-step-summary">{summary}</div>
      <div class="actions">{actions}</div>
      <div class="work-step-more">{children}</div>
    </section>
  );
}

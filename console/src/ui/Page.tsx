import "./page.css";
import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { usePageTitle } from "./title";

interface PageProps {
  title: string;
  lead: ComponentChildren;
  actions?: ComponentChildren;
  class?: string;
  children?: ComponentChildren;
}

export function Page({ title, lead, actions, class: extra = "", children }: PageProps) {
  usePageTitle(title);
  return (
    <div class={`page ${extra}`}>
      <div class="page-column">
        <header class="page-header">
          <div>
            <h1>{title}</h1>
            <p>{lead}</p>
          </div>
          {actions}
        </header>
        {children}
      </div>
    </div>
  );
}

interface RowProps {
  icon: LucideIcon;
  title: ComponentChildren;
  detail: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** One entry of a `<ul class="rows">`. */
export function Row({ icon: Icon, title, detail, actions, children }: RowProps) {
  return (
    <li>
      <div class="row">
        <span class="row-icon">
          <Icon />
        </span>
        <div class="row-text">
          <div class="row-title">{title}</div>
          <div class="row-detail">{detail}</div>
        </div>
        <div class="actions">{actions}</div>
      </div>
      <div class="row-more">{children}</div>
    </li>
  );
}

export function Empty({ icon: Icon, children }: { icon: LucideIcon; children: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon />
      <p>{children}</p>
    </div>
  );
}

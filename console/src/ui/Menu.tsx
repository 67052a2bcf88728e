import type { RefObject } from "preact";
import "./menu.css";
import type { LucideIcon } from "lucide-preact";
import { useId, useRef } from "preact/hooks";
import { Button } from "./Button";

export interface MenuItem {
  label: string;
  detail?: string;
  icon: LucideIcon;
  danger?: boolean;
  run(): void;
}

interface MenuProps {
  label: string;
  icon: LucideIcon;
  variant?: "primary" | "quiet";
  items: (MenuItem | false)[];
}

const GAP_PX = 6;
const EDGE_PX = 8;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** An icon button with a list of actions. The browser closes it on Esc or a click outside. */
export function Menu({ label, icon, variant = "quiet", items }: MenuProps) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);

  /** The list has no size before it opens, so CSS keeps it on screen: in `translate`, 100% is its size. */
  function place(event: MouseEvent) {
    if (!list.current) return;
    const { top, bottom, right } = (event.currentTarget as Element).getBoundingClientRect();
    const end = Math.min(right, innerWidth - EDGE_PX);
    const opensUp = top > innerHeight - bottom;
    Object.assign(list.current.style, {
      left: `${end}px`,
      top: `${opensUp ? top - GAP_PX : bottom + GAP_PX}px`,
      maxHeight: `${Math.max(top, innerHeight - bottom) - GAP_PX - EDGE_PX}px`,
      translate: `max(-100%, ${EDGE_PX - end}px) ${opensUp ? "-100%" : "0"}`,
    });
  }

  return (
    <>
      <Button
        class={`button ${variant} icon-only`}
        icon={icon}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        popovertarget={id}
        onClick={place}
      />
      <MenuList {...{ id, list, label, items }} />
    </>
  );
}

interface ListProps extends Pick<MenuProps, "label" | "items"> {
  id?: string;
  list: RefObject<HTMLDivElement>;
}

/** The popover alone, for whoever places and opens it. */
export function MenuList({ id, list, label, items }: ListProps) {
  function step(event: KeyboardEvent) {
    const by = STEPS[event.key];
    if (!by) return;
    event.preventDefault();
    const buttons = [...(list.current?.querySelectorAll("button") ?? [])];
    const index = buttons.indexOf(event.target as HTMLButtonElement);
    buttons.at((index + by) % buttons.length)?.focus();
  }

  function choose(item: MenuItem) {
    list.current?.hidePopover();
    item.run();
  }

  return (
    <div
      id={id}
      ref={list}
      class="menu"
      popover="auto"
      role="menu"
      aria-label={label}
      onKeyDown={step}
    >
      {items
        .filter((item) => item !== false)
        .map((item, index) => (
          <button
            key={item.label}
            type="button"
            role="menuitem"
            class={item.danger ? "danger" : undefined}
            autofocus={index === 0}
            onClick={() => choose(item)}
          >
            <item.icon />
            <span>{item.label}</span>
            {item.detail && <small>{item.detail}</small>}
          </button>
        ))}
    </div>
  );
}

import "./tabs.css";
import type { ComponentChildren } from "preact";
import type { Tab } from "./tabs";

interface TabBarProps {
  tabs: Tab[];
  current: Tab;
  onChoose(tab: Tab): void;
  children: ComponentChildren;
}

const STEPS: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 };

export function TabBar({ tabs, current, onChoose, children }: TabBarProps) {
  function step(event: KeyboardEvent) {
    const by = STEPS[event.key];
    const next = by && tabs.at((tabs.indexOf(current) + by) % tabs.length);
    if (!next) return;
    document.getElementById(`tab-${next.id}`)?.focus();
    onChoose(next);
  }

  return (
    <div class="session-tabs">
      <div role="tablist" aria-label="Views" onKeyDown={step}>
        {tabs.map((tab) => (
          <button
            key={tab.id}
            id={`tab-${tab.id}`}
            type="button"
            role="tab"
            aria-selected={tab === current}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => onChoose(tab)}
          >
            <tab.icon /> {tab.label}
          </button>
        ))}
      </div>
      {children}
    </div>
  );
}

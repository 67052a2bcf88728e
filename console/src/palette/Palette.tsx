import "./palette.css";
import { Search } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useLocation } from "wouter-preact";
import { sessionIdIn } from "../attention/Attention";
import type { Entry } from "./entries";
import { Help } from "./Help";
import { type Group, matching } from "./matching";
import { listenForShortcuts, overlay, type Place } from "./shortcuts";
import { sources } from "./sources";

const SEARCH_AFTER_MS = 150;

function close(): void {
  overlay.value = undefined;
}

/** The shortcuts, and the two overlays that they open. */
export function PaletteHost() {
  const [path, navigate] = useLocation();
  const place = useMemo(() => ({ sessionId: sessionIdIn(path), navigate }), [path]);
  useLayoutEffect(() => listenForShortcuts(place), [place]);
  if (overlay.value === "help") return <Help onClose={close} />;
  return overlay.value ? <Palette place={place} /> : null;
}

function useSearches(query: string, place: Place): Group[] {
  const [groups, setGroups] = useState<Group[]>([]);
  useEffect(() => {
    let wanted = true;
    setGroups([]);
    const timer = setTimeout(() => {
      for (const { title, search } of query.trim() ? sources : []) {
        search?.(query.trim(), place).then(
          (entries) =>
            wanted && entries.length > 0 && setGroups((held) => [...held, { title, entries }]),
          () => {}, // the other sources are still of use
        );
      }
    }, SEARCH_AFTER_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [query]);
  return groups;
}

function Palette({ place }: { place: Place }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [query, setQuery] = useState("");
  const [position, setPosition] = useState(0);
  const local = sources.map(({ title, entries }) => ({ title, entries: entries?.(place) ?? [] }));
  const groups = [...matching(local, query), ...useSearches(query, place)];
  const entries = groups.flatMap((group) => group.entries);
  const active = Math.min(position, entries.length - 1);

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  useLayoutEffect(() => {
    document.getElementById(`palette-${active}`)?.scrollIntoView({ block: "nearest" });
  }, [active, query]);

  function run(entry?: Entry) {
    if (!entry) return;
    dialog.current?.close(); // gives the focus back first, so that the entry may take it
    close();
    entry.run(place);
  }

  function onKey(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) setPosition((active + step + entries.length) % entries.length || 0);
    else run(entries[active]);
  }

  return (
    <dialog
      ref={dialog}
      class="dialog palette"
      aria-label="Palette"
      onCancel={close}
      onPointerDown={(event) => event.target === dialog.current && close()}
    >
      <div class="palette-input">
        <Search />
        <input
          role="combobox"
          aria-label="Go to a session or a page, or run a command"
          aria-expanded={entries.length > 0}
          aria-controls="palette-list"
          aria-activedescendant={active < 0 ? undefined : `palette-${active}`}
          placeholder="Session, page or command"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          value={query}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setPosition(0);
          }}
          onKeyDown={onKey}
        />
        <kbd class="wide-only">Esc</kbd>
      </div>
      <div id="palette-list" role="listbox" aria-label="Matches" hidden={entries.length === 0}>
        {groups.map(({ title, entries: members }) => (
          // biome-ignore lint/a11y/useSemanticElements: a listbox's groups are no fieldsets
          <div key={title} role="group" aria-label={title}>
            <p aria-hidden="true">{title}</p>
            {members.map((entry) => {
              const index = entries.indexOf(entry);
              return (
                // biome-ignore lint/a11y/useKeyWithClickEvents: the text field has the keys
                <div
                  key={index}
                  id={`palette-${index}`}
                  role="option"
                  tabIndex={-1}
                  aria-selected={index === active}
                  onPointerMove={() => setPosition(index)}
                  onClick={() => run(entry)}
                >
                  <span class="palette-icon">{entry.icon}</span>
                  <span class="truncate">{entry.label}</span>
                  <small class="truncate">{entry.detail}</small>
                </div>
              );
            })}
          </div>
        ))}
      </div>
      {entries.length === 0 && <p role="status">Nothing matches.</p>}
    </dialog>
  );
}

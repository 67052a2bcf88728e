import "./agents.css";
import { useEffect, useRef } from "preact/hooks";
import { Avatar } from "../ui/Avatar";
import { type Agent, launchableAgents } from "./agents";

export function AgentSummary({ agent }: { agent: Agent }) {
  return (
    <>
      <Avatar persona={agent.persona} shell={agent.shell} />
      <span class="agent-text">
        <span class="agent-name truncate">{agent.name}</span>
        <span class="agent-role truncate">{agent.role}</span>
      </span>
    </>
  );
}

/** The chosen agent: what it is for, and what its persona brings along. */
export function AgentAbout({ agent }: { agent: Agent }) {
  const { persona } = agent;
  return (
    <div class="launcher-about">
      <Avatar persona={persona} shell={agent.shell} />
      <div>
        <header>
          <h3>{agent.name}</h3>
          {persona?.model && <span class="badge">{persona.model}</span>}
          {persona?.default_sandbox && <span class="badge success">Sandboxed by default</span>}
          {persona?.requires_pool && <span class="badge success">Only in a pool</span>}
          {persona?.default_dangerous && <span class="badge error">Skips checks by default</span>}
        </header>
        <p>{persona?.description || agent.role}</p>
      </div>
    </div>
  );
}

interface AgentPickerProps {
  chosen: Agent;
  onChoose(agent: Agent): void;
  /** The choice was made by its shortcut key or the mouse, so the user is ready to go on. */
  onDone(): void;
  takesFocus?: boolean;
}

/** On a touch screen, focusing a text box would cover the dialog with the keyboard. */
export const hasMouse = () => matchMedia("(pointer: fine)").matches;

export function AgentPicker({ chosen, onChoose, onDone, takesFocus = true }: AgentPickerProps) {
  const agents = launchableAgents();

  const picker = useRef<HTMLFieldSetElement>(null);

  // A remembered persona may be far down the list.
  useEffect(() => {
    picker.current
      ?.querySelector(":checked")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [chosen.key]);

  const ownerOf = (key: string) =>
    agents.find(({ persona }) => persona?.shortcut?.toLowerCase() === key.toLowerCase());

  /** Of personas that share a key, only the one that it picks shows it. */
  function shortcutOf(agent: Agent) {
    const key = agent.persona?.shortcut;
    return key && ownerOf(key) === agent ? key : undefined;
  }

  function chooseByShortcut(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const agent = ownerOf(event.key);
    if (!agent) return;
    event.preventDefault();
    onChoose(agent);
    onDone();
  }

  function finishByMouse(event: MouseEvent) {
    // Arrow keys click too, with a count of 0.
    if (event.detail > 0 && hasMouse()) onDone();
  }

  return (
    <fieldset
      ref={picker}
      class="agent-picker"
      aria-label="Persona"
      onKeyDown={chooseByShortcut}
      onClick={finishByMouse}
    >
      {agents.map((agent) => (
        <label class="agent" key={agent.key} title={agent.persona?.description}>
          <input
            type="radio"
            name="agent"
            checked={agent.key === chosen.key}
            data-initial-focus={(takesFocus && agent.key === chosen.key) || undefined}
            aria-keyshortcuts={shortcutOf(agent)}
            onChange={() => onChoose(agent)}
          />
          <AgentSummary agent={agent} />
          {shortcutOf(agent) && <kbd>{shortcutOf(agent)}</kbd>}
        </label>
      ))}
    </fieldset>
  );
}

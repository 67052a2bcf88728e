import "./agents.css";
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

import { useState } from "preact/hooks";
import type { Capability } from "../api/types";
import { TextField } from "../ui/Field";
import { Availability } from "./Availability";

export function Commands({ commands }: { commands: Capability["commands"] }) {
  const [query, setQuery] = useState("");
  const wanted = query.trim().toLowerCase();
  const found = commands.filter(({ name, summary, startup_safe }) =>
    `${name} ${summary} ${startup_safe ? "safe at startup" : ""}`.toLowerCase().includes(wanted),
  );
  const categories = [...new Set(found.map(({ category }) => category))];

  return (
    <section class="help-commands">
      <h2>Slash commands</h2>
      <TextField label="Find a command" type="search" value={query} onValue={setQuery} />
      {found.length === 0 && <p>No command matches.</p>}
      {categories.map((category) => (
        <div key={category}>
          <h3>{category}</h3>
          <dl class="ledger">
            {found
              .filter((command) => command.category === category)
              .map((command) => (
                <div key={command.name}>
                  <dt>
                    <code>{command.name}</code>
                  </dt>
                  <dd>
                    <span>{command.summary}</span>
                    {command.startup_safe && <span class="badge success">safe at startup</span>}
                    <Availability feature={command} />
                  </dd>
                </div>
              ))}
          </dl>
        </div>
      ))}
    </section>
  );
}

import "./help.css";
import type { Capability } from "../api/types";
import { useRead } from "../state/resource";
import { ErrorNotice, Notice } from "../ui/Notice";
import { Page } from "../ui/Page";
import { Availability } from "./Availability";
import { Commands } from "./Commands";

/** The capability descriptor, as the server marked it for the installed Claude Code. */
export function HelpPage() {
  const { data, error } = useRead("/cc/capability", {});
  const served = data.value;
  const versions = served
    ? ` Installed: ${served.cli_version ?? "unknown"}. Tested with ${served.tested_version}.`
    : "";

  return (
    <Page title="Help" lead={`What Commander can tell Claude Code.${versions}`}>
      <ErrorNotice error={error.value} />
      {served?.detection_failed && (
        <Notice tone="warning">
          Claude Code's version could not be detected, so this page may list more than it can do.
        </Notice>
      )}
      {served && (
        <>
          <div class="help-topics">
            {served.narrative.map(({ title, body }) => (
              <article key={title}>
                <h2>{title}</h2>
                <p>{body}</p>
              </article>
            ))}
          </div>
          <Tunables tunables={served.tunables} />
          <Commands commands={served.commands} />
        </>
      )}
    </Page>
  );
}

function Tunables({ tunables }: { tunables: Capability["tunables"] }) {
  return (
    <section>
      <h2>Tunables</h2>
      <ul class="rows help-tunables">
        {tunables.map((tunable) => (
          <li key={tunable.key}>
            <div class="row-title">
              {tunable.label} <code>{tunable.key}</code>
              {tunable.dangerous && <span class="badge warning">typed into the terminal</span>}
              <Availability feature={tunable} />
            </div>
            <p>{tunable.help}</p>
            <p class="row-detail">
              {tunable.values.join(", ") || (tunable.type === "bool" ? "true, false" : "A list")}
              {" · "}Layers: {tunable.scopes.join(", ")}
            </p>
          </li>
        ))}
      </ul>
    </section>
  );
}

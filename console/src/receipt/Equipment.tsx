import "./receipt.css";
import type { Receipt } from "../api/types";

/** The skills, sub-agents, servers and tools of a launch. With `whole`, even the empty lines. */
export function Equipment({ receipt, whole }: { receipt: Receipt; whole?: boolean }) {
  const skills = receipt.skills.map(({ slug, load_mode, agent }) => {
    const mode = load_mode === "preload" ? "preloaded" : "on demand";
    return `${slug} (${mode}${agent ? `, for ${agent}` : ""})`;
  });
  const agents = receipt.agents.map(({ name, model }) => (model ? `${name} (${model})` : name));
  const tools = receipt.tools && (receipt.tools.length > 0 ? receipt.tools : ["None"]);
  const isStrict = receipt.flags.includes("--strict-mcp-config");
  const lines = [
    { label: "Skills", items: skills, otherwise: "None" },
    { label: "Sub-agents", items: agents, otherwise: receipt.agents_gated ? "Withheld" : "None" },
    { label: "MCP servers", items: receipt.mcp_servers, otherwise: isStrict ? "None" : "Your own" },
    { label: "Tools", items: tools ?? [], otherwise: "All" },
    { label: "Denied tools", items: receipt.disallowed_tools, otherwise: "None" },
  ].filter(({ items }) => whole || items.length > 0);

  return (
    <dl class="ledger">
      {lines.map(({ label, items, otherwise }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            <span>{items.join(", ") || otherwise}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

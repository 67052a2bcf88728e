import type { Receipt } from "../api/types";
import { Ledger } from "../ui/Ledger";

/** The skills, sub-agents, servers and tools of a launch. With `whole`, even the empty lines. */
export function Equipment({ receipt, whole }: { receipt: Receipt; whole?: boolean }) {
  const skills = receipt.skills.map(({ slug, load_mode, agent }) => {
    const mode = load_mode === "preload" ? "preloaded" : "on demand";
    return `${slug} (${mode}${agent ? `, for ${agent}` : ""})`;
  });
  const agents = receipt.agents.map(({ name, model }) => (model ? `${name} (${model})` : name));
  const tools = receipt.tools && (receipt.tools.length > 0 ? receipt.tools : ["None"]);
  const isStrict = receipt.flags.includes("--strict-mcp-config");
  const line = (items: readonly string[], otherwise: string) =>
    items.join(", ") || (whole && otherwise);
  const facts = {
    Skills: line(skills, "None"),
    "Sub-agents": line(agents, receipt.agents_gated ? "Withheld" : "None"),
    "MCP servers": line(receipt.mcp_servers, isStrict ? "None" : "Your own"),
    "Commander's tools": receipt.commander_tools?.join(", "),
    Tools: line(tools ?? [], "All"),
    "Denied tools": line(receipt.disallowed_tools, "None"),
  };
  return <Ledger facts={facts} />;
}

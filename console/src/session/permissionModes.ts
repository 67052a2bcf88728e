/** The console's words for Claude Code's permission modes, but for the one that skips all checks. */
export const PERMISSION_MODES = [
  { id: "manual", name: "Ask before acting" },
  { id: "acceptEdits", name: "Accept file edits" },
  { id: "plan", name: "Plan first" },
  { id: "auto", name: "Auto" },
  { id: "dontAsk", name: "Refuse instead of asking" },
];

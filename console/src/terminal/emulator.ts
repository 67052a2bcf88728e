import "@xterm/xterm/css/xterm.css";
import { UnicodeGraphemesAddon } from "@xterm/addon-unicode-graphemes";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { WebglAddon } from "@xterm/addon-webgl";
import { type ITheme, Terminal } from "@xterm/xterm";
import { FONT_SIZE } from "./sizing";

const WEBGL_ATTEMPTS = 3;
const COLORS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"] as const;

const CSI_QUERIES = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
];
const COLOR_OSCS = [4, 10, 11, 12];

// Where WebGL is emulated on the processor, the DOM is the cheaper way to draw.
const HAS_GPU = Boolean(
  document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true }),
);

function cssVariable(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

/** xterm.js measures its cells once, so the font has to be there first. */
export async function loadTerminalFont(): Promise<void> {
  await document.fonts.load(`${FONT_SIZE}px ${cssVariable("--font-mono")}`, "W⎿").catch(() => {});
}

export function openEmulator(host: HTMLElement): Terminal {
  const terminal = new Terminal({
    allowProposedApi: true,
    disableStdin: true,
    fontFamily: cssVariable("--font-mono"),
    fontSize: FONT_SIZE,
    scrollback: 10_000,
    macOptionClickForcesSelection: true,
    // Keeps the CLI's light themes legible on this dark background.
    minimumContrastRatio: 3,
    theme: readTheme(),
    linkHandler: {
      activate: openLink,
      // An OSC 8 link's text can differ from where it leads.
      hover: (_event, address) => host.setAttribute("title", address),
      leave: () => host.removeAttribute("title"),
    },
  });
  terminal.loadAddon(new UnicodeGraphemesAddon());
  terminal.loadAddon(new WebLinksAddon(openLink));
  muteQueries(terminal);
  terminal.open(host);
  if (HAS_GPU) drawWithWebgl(terminal, WEBGL_ATTEMPTS);
  return terminal;
}

/** WebGL keeps each glyph as it first drew it, so one whose font came late has to be redrawn. */
export function redrawWhenFontsLoad(terminal: Terminal): () => void {
  const redraw = () => terminal.clearTextureAtlas();
  document.fonts.addEventListener("loadingdone", redraw);
  return () => document.fonts.removeEventListener("loadingdone", redraw);
}

function readTheme(): ITheme {
  const theme: Record<string, string> = {
    background: cssVariable("--terminal-background"),
    foreground: cssVariable("--terminal-text"),
    cursor: cssVariable("--terminal-text"),
    selectionBackground: cssVariable("--terminal-selection"),
  };
  for (const color of COLORS) {
    const brightName = `bright${color.charAt(0).toUpperCase()}${color.slice(1)}`;
    theme[color] = cssVariable(`--ansi-${color}`);
    theme[brightName] = cssVariable(`--ansi-bright-${color}`);
  }
  return theme;
}

function openLink(_event: MouseEvent, address: string): void {
  if (/^https?:\/\//i.test(address)) window.open(address, "_blank", "noopener,noreferrer");
}

/** The holder answers queries. If viewers did too, each would type its answer into the program. */
function muteQueries({ parser }: Terminal): void {
  for (const query of CSI_QUERIES) parser.registerCsiHandler(query, () => true);
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
  for (const code of COLOR_OSCS) parser.registerOscHandler(code, (data) => data.includes("?"));
}

/** Without WebGL, or after losing its context too often, xterm.js draws with the DOM. */
function drawWithWebgl(terminal: Terminal, attemptsLeft: number): void {
  if (attemptsLeft === 0) return;
  try {
    const renderer = new WebglAddon();
    renderer.onContextLoss(() => {
      renderer.dispose();
      drawWithWebgl(terminal, attemptsLeft - 1);
    });
    terminal.loadAddon(renderer);
  } catch {
    // The DOM renderer is still in place.
  }
}

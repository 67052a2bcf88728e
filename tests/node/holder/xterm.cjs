// Plays byte streams in headless xterm.js, and prints what a person would see after each write.
// Input: {cols, rows, streams: [[base64, ...], ...]}. Output: one list of states for each stream.

Buffer.poolSize = 0; // the graphemes addon assumes that its table has a buffer to itself

const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");

const fromConsole = createRequire(`${__dirname}/../../../console/`);
const { Terminal } = fromConsole("@xterm/headless");
const { UnicodeGraphemesAddon } = fromConsole("@xterm/addon-unicode-graphemes");

const ON_GLYPHS = ["getFgColor", "isFgRGB", "isBold", "isDim", "isItalic", "isBlink", "isInvisible"];
const ON_ANY_CELL = ["getBgColor", "isBgRGB", "isInverse", "isUnderline", "isStrikethrough"];

function readLine(line, cols, cell, plain) {
  const styles = [];
  let previous = "";
  for (let column = 0; column < cols; column++) {
    line.getCell(column, cell);
    const showsInk = cell.getChars().trim() || cell.isInverse();
    const traits = cell.isAttributeDefault() ? [] : [...ON_ANY_CELL, ...(showsInk ? ON_GLYPHS : [])];
    const unusual = traits.filter((name) => cell[name]() !== plain[name]());
    const style = unusual.map((name) => `${name}=${cell[name]()}`).join();
    if (style !== previous) styles.push(`${column}:${style}`);
    previous = style;
  }
  return { text: line.translateToString().replace(/ +$/, ""), styles: styles.join(" ") };
}

function readState(terminal, title) {
  const buffer = terminal.buffer.active;
  const cell = buffer.getNullCell();
  const lines = Array.from({ length: buffer.length }, (_, row) =>
    readLine(buffer.getLine(row), terminal.cols, cell, buffer.getNullCell()),
  );
  return {
    text: lines.map((line) => line.text),
    styles: lines.map((line) => line.styles),
    cursor: [buffer.cursorX, buffer.cursorY],
    cursorHidden: terminal._core.coreService.isCursorHidden,
    mouseEncoding: terminal._core.coreMouseService.activeEncoding,
    screen: buffer.type,
    modes: terminal.modes,
    title,
  };
}

async function play(cols, rows, writes) {
  const terminal = new Terminal({ cols, rows, allowProposedApi: true, scrollback: 2000, logLevel: "off" });
  terminal.loadAddon(new UnicodeGraphemesAddon());
  let title = "";
  terminal.onTitleChange((value) => {
    title = value;
  });
  const states = [];
  for (const data of writes) {
    await new Promise((resolve) => terminal.write(Buffer.from(data, "base64"), resolve));
    states.push(readState(terminal, title));
  }
  terminal.dispose();
  return states;
}

async function main() {
  const { cols, rows, streams } = JSON.parse(readFileSync(0, "utf8"));
  const results = [];
  for (const writes of streams) results.push(await play(cols, rows, writes));
  process.stdout.write(JSON.stringify(results));
}

main();

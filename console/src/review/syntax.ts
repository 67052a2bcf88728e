import bash from "refractor/bash";
import c from "refractor/c";
import { refractor } from "refractor/core";
import cpp from "refractor/cpp";
import csharp from "refractor/csharp";
import css from "refractor/css";
import docker from "refractor/docker";
import go from "refractor/go";
import java from "refractor/java";
import json from "refractor/json";
import kotlin from "refractor/kotlin";
import markdown from "refractor/markdown";
import php from "refractor/php";
import python from "refractor/python";
import ruby from "refractor/ruby";
import rust from "refractor/rust";
import sql from "refractor/sql";
import swift from "refractor/swift";
import toml from "refractor/toml";
import tsx from "refractor/tsx";
import yaml from "refractor/yaml";
import type { DiffLine } from "../conversation/Diff";

export interface Token {
  text: string;
  kind?: string;
}

const LINES_AT_ONCE = 200;
const MAX_COLOURED_CHARS = 500; // a grammar may take seconds on minified code

const GRAMMARS = [bash, c, cpp, csharp, css, docker, go, java, json, kotlin, markdown, php];
for (const grammar of [...GRAMMARS, python, ruby, rust, sql, swift, toml, tsx, yaml]) {
  refractor.register(grammar);
}

/** The endings that are not already a grammar's name. */
const ENDINGS = new Map(
  Object.entries({
    bash: "zsh",
    c: "h",
    cpp: "cc cxx hpp hh",
    css: "scss less",
    js: "mjs cjs",
    markup: "htm vue svelte",
    python: "pyi",
    rust: "rs",
    ts: "mts cts",
  }).flatMap(([name, endings]) => endings.split(" ").map((ending) => [ending, name])),
);
const KNOWN = new Set(refractor.listLanguages());

type Tree = ReturnType<typeof refractor.highlight>["children"];

function tokenize(texts: string[], language: string): Token[][] {
  const lines: Token[][] = [[]];
  function walk(nodes: Tree, kind?: string) {
    for (const node of nodes) {
      if (node.type === "element") walk(node.children, (node.properties.className as string[])[1]);
      if (node.type !== "text") continue;
      for (const [index, text] of node.value.split("\n").entries()) {
        if (index) lines.push([]);
        if (text) lines.at(-1)?.push({ text, kind });
      }
    }
  }
  walk(refractor.highlight(texts.join("\n"), language).children);
  return lines;
}

/** Colours a file's lines as they come into view, a block at a time. */
export function painter(path: string, lines: DiffLine[]): (index: number) => Token[] | undefined {
  const ending = path.toLowerCase().split(/[./]/).at(-1) ?? "";
  const language = ENDINGS.get(ending) ?? ending;
  if (!KNOWN.has(language)) return () => undefined;
  const painted = new Map<DiffLine, Token[] | undefined>();
  const isCode = (line?: DiffLine) => line !== undefined && line.kind !== "hunk";

  function paintAround(index: number) {
    const floor = index - (index % LINES_AT_ONCE);
    let [start, end] = [index, index];
    while (start > floor && isCode(lines[start - 1])) start--;
    while (end < floor + LINES_AT_ONCE && isCode(lines[end])) end++;
    const block = lines.slice(start, end);
    for (const line of block) painted.set(line, undefined);
    // Each side is a program of its own, and their mixture is none.
    for (const side of ["removed", "added"]) {
      const own = block.filter(
        ({ kind, text }) => (kind === side || kind === "same") && text.length <= MAX_COLOURED_CHARS,
      );
      const tokens = tokenize(
        own.map(({ text }) => text),
        language,
      );
      for (const [row, line] of own.entries()) painted.set(line, tokens[row]);
    }
  }

  return (index) => {
    const line = lines[index];
    if (line && !painted.has(line)) paintAround(index);
    return line && painted.get(line);
  };
}

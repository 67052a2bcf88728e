import type { Schemas } from "../api/types";

export type Command = Schemas["SessionCommand"];

const MOST_SHOWN = 50;
/** One line that starts with a slash and a name. A path such as /etc/hosts does not. */
const LIKE_A_COMMAND = /^\/[\p{L}\p{N}_][^\s/]*( .*)?$/u;

export function isLikeCommand(text: string): boolean {
  return LIKE_A_COMMAND.test(text.trimEnd());
}

/** The command that a text runs. Without one, it is a message. */
export function commandOf(text: string, commands: Command[]): Command | undefined {
  if (!isLikeCommand(text)) return undefined;
  const [word = ""] = text.split(/\s/, 1);
  return (
    commands.find(({ name }) => name === word) ??
    commands.find(({ aliases }) => aliases.includes(word))
  );
}

/** While the first word is being typed: the command of that name, those that start so, then the rest. */
export function completionsOf(text: string, commands: Command[]): Command[] {
  if (!/^\/[^\s/]*$/.test(text)) return [];
  const typed = text.toLowerCase();
  const exact = commandOf(text, commands);
  const starting = commands.filter(({ name }) => name.toLowerCase().startsWith(typed));
  const containing = commands.filter(({ name }) => name.toLowerCase().includes(typed.slice(1)));
  return [...new Set([...(exact ? [exact] : []), ...starting, ...containing])].slice(0, MOST_SHOWN);
}

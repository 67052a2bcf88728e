import "./markdown.css";
import { lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo } from "preact/hooks";
import { CopyBlock } from "../ui/CopyBlock";

const SAFE_LINK = /^(https?:|mailto:)/i;
const ENTITY = /&#?\w{1,32};/g;

/** Markdown from anyone. It becomes elements, never HTML, so markup in it shows as text. */
export function Markdown({ text, breaks = true }: { text: string; breaks?: boolean }) {
  const content = useMemo(() => {
    try {
      return render(lexer(text, { gfm: true, breaks }));
    } catch {
      return <p class="verbatim">{text}</p>; // nested too deeply to parse
    }
  }, [text, breaks]);
  return <div class="markdown">{content}</div>;
}

function render(tokens: Token[] = []): ComponentChildren {
  return (tokens as MarkedToken[]).map(element);
}

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? render(token.tokens) : token.text.replace(ENTITY, character);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{render(token.tokens)}</p>;
    case "heading":
      // The page has the first two levels.
      return h(`h${Math.min(token.depth + 2, 6)}`, null, render(token.tokens));
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return h(token.type, null, render(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <CopyBlock text={token.text} what={`${token.lang ?? ""} code`.trim()} />;
    case "list":
      return token.ordered ? (
        <ol start={token.start || undefined}>{render(token.items)}</ol>
      ) : (
        <ul>{render(token.items)}</ul>
      );
    case "list_item":
      return <li>{render(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "link":
      return link(token.href, render(token.tokens));
    case "image":
      // Loading it would tell another host who is reading.
      return link(token.href, token.text || token.href);
    case "table":
      return table(token);
    default:
      return <span class="verbatim">{token.raw}</span>;
  }
}

function character(entity: string): string {
  return new DOMParser().parseFromString(entity, "text/html").body.textContent ?? entity;
}

function link(href: string, label: ComponentChildren): ComponentChildren {
  if (!SAFE_LINK.test(href)) return <span title={href}>{label}</span>;
  return (
    <a href={href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function table({ header, rows }: Tokens.Table): ComponentChildren {
  const row = (cells: Tokens.TableCell[]) => (
    <tr>
      {cells.map(({ header, align, tokens }) =>
        h(header ? "th" : "td", { style: { textAlign: align } }, render(tokens)),
      )}
    </tr>
  );
  return (
    <table>
      <thead>{row(header)}</thead>
      <tbody>{rows.map(row)}</tbody>
    </table>
  );
}

import "./search.css";
import { Search } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { offerFocus } from "../ui/focus";

interface SearchBoxProps {
  label: string;
  value: string;
  onValue(value: string): void;
}

export function SearchBox({ label, value, onValue }: SearchBoxProps) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => offerFocus(input.current), []);
  return (
    <div class="field search-box">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        autocapitalize="off"
        spellcheck={false}
        data-initial-focus
        value={value}
        onInput={(event) => onValue(event.currentTarget.value)}
      />
    </div>
  );
}

/** Text with some spans highlighted. Each mark is a start and an end, in code points. */
export function Marked({ text, marks }: { text: string; marks: number[][] }) {
  const characters = [...text];
  const edges = [0, ...marks.flat(), characters.length];
  const pieces = edges.slice(1).map((end, index) => characters.slice(edges[index], end).join(""));
  return (
    <>{pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}</>
  );
}

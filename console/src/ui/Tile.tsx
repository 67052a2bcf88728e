import "./tile.css";
import type { ComponentChildren } from "preact";

interface TileProps {
  title: string;
  detail: ComponentChildren;
  onOpen(): void;
  /** Its picture. */
  children: ComponentChildren;
}

/** One entry of a `<ul class="tiles">`. All of it is its button. */
export function Tile({ title, detail, onOpen, children }: TileProps) {
  return (
    <li class="tile">
      <div class="tile-picture" inert>
        {children}
      </div>
      <button type="button" class="truncate" title={title} onClick={onOpen}>
        {title}
      </button>
      <div class="tile-detail">{detail}</div>
    </li>
  );
}

import { FitAddon } from "@xterm/addon-fit";
import type { Terminal } from "@xterm/xterm";

export const FONT_SIZE = 13;

export interface Size {
  cols: number;
  rows: number;
}

// The holder's own limits.
const SMALLEST: Size = { cols: 20, rows: 5 };
const LARGEST: Size = { cols: 500, rows: 200 };
const SMALLEST_FONT = 8;

export function sameSize(left?: Size, right?: Size): boolean {
  return left?.cols === right?.cols && left?.rows === right?.rows;
}

/** Relates the terminal, whose size the server decides, to the room that this window has. */
export class Sizing {
  private readonly fit = new FitAddon();

  constructor(private readonly terminal: Terminal) {
    terminal.loadAddon(this.fit);
  }

  /** Goes back to the normal font, and returns the size that would fill the window in it. */
  measure(): Size {
    this.terminal.options.fontSize = FONT_SIZE;
    const room = this.room();
    return {
      cols: Math.min(Math.max(room.cols, SMALLEST.cols), LARGEST.cols),
      rows: Math.min(Math.max(room.rows, SMALLEST.rows), LARGEST.rows),
    };
  }

  /** Shrinks the font until the whole screen shows. Past the smallest font, it scrolls. */
  shrinkToFit(): void {
    for (let fontSize = FONT_SIZE - 1; fontSize >= SMALLEST_FONT && !this.fits(); fontSize--) {
      this.terminal.options.fontSize = fontSize;
    }
  }

  private fits(): boolean {
    const room = this.room();
    return this.terminal.cols <= room.cols && this.terminal.rows <= room.rows;
  }

  private room(): Size {
    const proposed = this.fit.proposeDimensions();
    return proposed && Number.isFinite(proposed.cols + proposed.rows) ? proposed : this.terminal;
  }
}

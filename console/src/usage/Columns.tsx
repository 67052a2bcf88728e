import "./columns.css";
import { useState } from "preact/hooks";

export interface Column {
  label: string;
  text: string;
  parts: { name: string; colour: string; value: number; text: string }[];
}

interface ColumnsProps {
  title: string;
  columns: Column[];
  tick(value: number): string;
}

const GRID_LINES = 4;
const MOST_LABELS = 6;

/** A round step, so that the grid's lines have round values. */
function gridStep(highest: number): number {
  const least = (highest || GRID_LINES) / GRID_LINES;
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 1.5, 2, 3, 5].find((factor) => factor * power >= least) ?? 10);
}

const heightOf = (column: Column) => column.parts.reduce((sum, part) => sum + part.value, 0);

/** Stacked columns. Pointing at one, or the arrow keys, show its figures. */
export function Columns({ title, columns, tick }: ColumnsProps) {
  const [pointedAt, setPointedAt] = useState<number>();
  const step = gridStep(Math.max(...columns.map(heightOf)));
  const labelEvery = Math.ceil(columns.length / MOST_LABELS);
  const last = columns.length - 1;
  const current = columns[pointedAt ?? last] ?? columns[last];

  function move(event: KeyboardEvent) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by) setPointedAt(Math.max(0, Math.min(last, (pointedAt ?? last + 1) + by)));
  }

  return (
    <div class="columns">
      <div class="columns-grid" aria-hidden="true">
        {Array.from({ length: GRID_LINES + 1 }, (_, line) => (
          <span key={line}>{tick(step * line)}</span>
        ))}
      </div>
      <div
        class="columns-plot"
        role="slider"
        tabIndex={0}
        aria-label={title}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={pointedAt ?? last}
        aria-valuetext={`${current?.label}: ${current?.text}`}
        onKeyDown={move}
        onBlur={() => setPointedAt(undefined)}
        onPointerLeave={(event) => event.pointerType === "mouse" && setPointedAt(undefined)}
      >
        {columns.map((column, index) => (
          <div key={index} class="column" onPointerEnter={() => setPointedAt(index)}>
            {column.parts.map(({ name, colour, value }) => (
              <i
                key={name}
                style={{ height: `${(100 * value) / step / GRID_LINES}%`, background: colour }}
              />
            ))}
            {index % labelEvery === Math.floor(labelEvery / 2) && <span>{column.label}</span>}
          </div>
        ))}
        {pointedAt !== undefined && current && (
          <Readout column={current} onLeft={pointedAt > last / 2} />
        )}
      </div>
    </div>
  );
}

function Readout({ column, onLeft }: { column: Column; onLeft: boolean }) {
  return (
    <div class="readout" style={onLeft ? { left: 0 } : { right: 0 }}>
      <p>
        <b>{column.label}</b> <b>{column.text}</b>
      </p>
      {column.parts
        .filter((part) => part.name)
        .map(({ name, colour, text }) => (
          <p key={name}>
            <i class="swatch" style={{ background: colour }} />
            <span class="truncate">{name}</span> <span>{text}</span>
          </p>
        ))}
    </div>
  );
}

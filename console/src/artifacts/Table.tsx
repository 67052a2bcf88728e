import { csvParseRows } from "d3-dsv";
import { useMemo } from "preact/hooks";

const MAX_ROWS = 1000;
const MAX_COLUMNS = 60;

/** CSV, with its first line as the heading. */
export function Table({ text }: { text: string }) {
  const [head = [], ...rows] = useMemo(() => csvParseRows(text), [text]);
  const isCut = rows.length > MAX_ROWS || head.length > MAX_COLUMNS;
  return (
    <div class="markdown">
      <table>
        <thead>
          <tr>
            {head.slice(0, MAX_COLUMNS).map((cell, column) => (
              <th key={column}>{cell}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, MAX_ROWS).map((row, number) => (
            <tr key={number}>
              {row.slice(0, MAX_COLUMNS).map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {isCut && (
        <p>
          At most {MAX_ROWS} rows and {MAX_COLUMNS} columns are shown. The download has the rest.
        </p>
      )}
    </div>
  );
}

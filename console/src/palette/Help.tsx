import { Dialog } from "../ui/Dialog";
import { shortcuts } from "./shortcuts";

function Keys({ keys }: { keys?: string }) {
  return (
    <span class="keys">
      {keys?.split(" ").map((key) => (
        <kbd key={key}>{key}</kbd>
      ))}
    </span>
  );
}

export function Help({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div class="dialog-body help" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th>To</th>
              <th>Anywhere</th>
              <th>Outside the terminal</th>
            </tr>
          </thead>
          <tbody>
            {shortcuts.map(({ does, anywhere, outside }) => (
              <tr key={does}>
                <td>{does}</td>
                <td>
                  <Keys keys={anywhere} />
                </td>
                <td>
                  <Keys keys={outside} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        <p>
          In the terminal, Esc, Tab, Shift+Tab, ? and the Ctrl keys go to Claude Code. Shift+Enter
          starts a new line, and Ctrl+C copies when text is selected. Ctrl+Shift+F searches the
          conversation. After J, K or a number the keyboard stays outside the terminal, until F6 or
          a click.
        </p>
      </div>
    </Dialog>
  );
}

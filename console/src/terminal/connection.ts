import { computed, signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import { LiveSocket } from "../api/socket";
import { offerFocus } from "../ui/focus";
import { rememberOwnership, wasOwner } from "./ownership";
import { asPlainText } from "./pasting";
import { type Size, Sizing, sameSize } from "./sizing";

/** The frames that the terminal needs. What the others say also arrives with the session's row. */
type Frame =
  | { type: "snapshot"; cols: number; rows: number; owner: boolean }
  | { type: "owner"; owner: boolean }
  | { type: "status"; status: string; can_type: boolean }
  | { type: "error"; code: string; error: string };

// Even if every character needs a six-byte JSON escape, a frame stays under the server's 1 MiB.
const INPUT_CHUNKS = /.{1,32768}/gsu;
const ACK_BYTES = 32 * 1024;
const ACK_DELAY_MS = 50;

/** Joins one xterm.js to one session's socket, and tells the page how that is going. */
export class TerminalConnection {
  readonly link = signal<"connecting" | "open" | "dropped">("connecting");
  readonly error = signal("");
  readonly size = signal<Size | undefined>(undefined);
  readonly canType = signal(false);
  private wasKeyRefused = false;
  private readonly owner = signal(false);
  private readonly wish = signal<Size | undefined>(undefined);
  readonly canFit = computed(
    () => this.canType.value && !this.owner.value && !sameSize(this.size.value, this.wish.value),
  );

  private attached?: { terminal: Terminal; sizing: Sizing; socket: LiveSocket<Frame> };
  private consumed = { bytes: 0 };
  private ackTimer?: number;
  private announced = false;
  private permitted = false;
  private isReconnecting = false;
  /** A session is running a moment before its terminal exists, which its first snapshot proves. */
  private program: "absent" | "starting" | "shown" = "absent";

  constructor(private readonly sessionId: number) {}

  attach(terminal: Terminal): void {
    const socket = new LiveSocket<Frame>(`/ws?session=${this.sessionId}`, {
      onOpen: () => this.opened(),
      onMessage: (frame) => this.receive(frame),
      onBytes: (bytes) => this.draw(bytes),
      onDrop: () => {
        this.link.value = "dropped";
        this.isReconnecting ||= this.canType.value;
        this.program = "absent";
        this.updateCanType();
      },
    });
    this.attached = { terminal, sizing: new Sizing(terminal), socket };
    terminal.onData((data) => this.type(data));
    this.layOut();
  }

  detach(): void {
    this.attached?.socket.close();
    this.attached = undefined;
  }

  /** Call when the room for the terminal has changed. */
  windowResized(): void {
    const before = this.wish.value;
    this.layOut();
    if (!sameSize(before, this.wish.value)) this.sendWish(false);
  }

  /** Makes this window's size the session's. */
  claim(): void {
    if (!this.owner.value) this.sendWish(true);
    this.attached?.terminal.focus();
  }

  /** Types keys that came from outside xterm.js. */
  press(keys: string): void {
    this.attached?.terminal.input(keys);
  }

  paste(text: string): void {
    this.attached?.terminal.paste(asPlainText(text));
  }

  /** Whether the program has asked for bracketed paste, without which each line would be sent. */
  takesPaste(): boolean {
    return this.canType.value && Boolean(this.attached?.terminal.modes.bracketedPasteMode);
  }

  selection(): string {
    return this.attached?.terminal.getSelection() ?? "";
  }

  focus(): void {
    this.attached?.terminal.focus();
  }

  arrowPrefix(): string {
    return this.attached?.terminal.modes.applicationCursorKeysMode ? "\x1bO" : "\x1b[";
  }

  private opened(): void {
    this.link.value = "open";
    this.error.value = "";
    this.consumed = { bytes: 0 };
  }

  private receive(frame: Frame): void {
    switch (frame.type) {
      case "snapshot":
        this.error.value = "";
        this.setOwner(frame.owner);
        // Output that is still queued was meant for the old size.
        this.attached?.terminal.write("", () => this.resize(frame));
        if (this.program === "starting") this.program = "shown";
        this.updateCanType();
        break;
      case "owner":
        this.setOwner(frame.owner);
        this.layOut();
        break;
      case "status":
        this.permitted = frame.can_type;
        this.isReconnecting &&= frame.status === "running";
        if (frame.status !== "running") this.program = "absent";
        else if (this.program === "absent") this.program = "starting";
        this.updateCanType();
        break;
      case "error":
        this.error.value = frame.error;
        this.wasKeyRefused = frame.code === "BUDGET_SPENT";
        break;
    }
  }

  private updateCanType(): void {
    const canType = this.permitted && this.program === "shown";
    this.canType.value = canType;
    if (this.attached) this.attached.terminal.options.disableStdin = !canType;
    if (!canType) {
      this.announced = false;
      this.owner.value = false;
    } else if (!this.announced) {
      this.announced = true;
      this.sendWish(wasOwner(this.sessionId));
      this.offerKeyboard();
    }
  }

  /** A reconnection leaves the focus where it is. On a phone, focus would raise the keyboard. */
  private offerKeyboard(): void {
    if (!this.isReconnecting && matchMedia("(pointer: fine)").matches) {
      offerFocus(this.attached?.terminal);
    }
    this.isReconnecting = false;
  }

  private setOwner(owner: boolean): void {
    // A new connection starts out as no owner; only really losing the size is remembered.
    if (owner !== this.owner.value) rememberOwnership(this.sessionId, owner);
    this.owner.value = owner;
  }

  private resize({ cols, rows }: Size): void {
    this.attached?.terminal.resize(cols, rows);
    this.size.value = { cols, rows };
    this.layOut();
  }

  private layOut(): void {
    if (!this.attached) return;
    this.wish.value = this.attached.sizing.measure();
    // The owner's screen is about to take the window's size.
    if (this.size.value && !this.owner.value) this.attached.sizing.shrinkToFit();
  }

  private sendWish(claim: boolean): void {
    if (!this.canType.value) return;
    this.attached?.socket.send({ type: "resize", ...this.wish.value, claim });
  }

  private type(data: string): void {
    if (this.wasKeyRefused) this.error.value = ""; // the server says so again while it holds
    for (const chunk of data.match(INPUT_CHUNKS) ?? []) {
      this.attached?.socket.send({ type: "input", data: chunk });
    }
  }

  private draw(bytes: Uint8Array): void {
    // Bytes from a dropped connection must not be acknowledged on the next one.
    const consumed = this.consumed;
    this.attached?.terminal.write(bytes, () => {
      consumed.bytes += bytes.length;
      if (consumed.bytes >= ACK_BYTES) this.acknowledge();
      else this.ackTimer ??= setTimeout(() => this.acknowledge(), ACK_DELAY_MS);
    });
  }

  private acknowledge(): void {
    clearTimeout(this.ackTimer);
    this.ackTimer = undefined;
    if (this.consumed.bytes === 0) return;
    this.attached?.socket.send({ type: "ack", bytes: this.consumed.bytes });
    this.consumed.bytes = 0;
  }
}

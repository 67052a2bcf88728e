import { serverPath } from "../bootstrap";
import { goToLogin } from "./client";

const LOGIN_ENDED = 4401;
const GONE = 4404;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

interface Handlers<Message> {
  onMessage(message: Message): void;
  onBytes?(bytes: Uint8Array): void;
  onOpen?(): void;
  onDrop(): void;
}

/** A WebSocket to the server that reconnects, with back-off, until it is closed. */
export class LiveSocket<Message> {
  private socket?: WebSocket;
  private retryMs = FIRST_RETRY_MS;
  private retryTimer?: number;

  constructor(
    private readonly path: string,
    private readonly handlers: Handlers<Message>,
  ) {
    this.connect();
  }

  /** Dropped while disconnected: keys replayed later would land on a screen that nobody saw. */
  send(message: object): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify(message));
  }

  close(): void {
    clearTimeout(this.retryTimer);
    const socket = this.socket;
    if (!socket) return;
    socket.onmessage = null;
    socket.onclose = null;
    // Browsers log an error for a socket that is closed during its handshake.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }

  private connect(): void {
    const socket = new WebSocket(location.origin.replace(/^http/, "ws") + serverPath(this.path));
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.handlers.onOpen?.();
    socket.onmessage = ({ data }) => {
      this.retryMs = FIRST_RETRY_MS;
      if (typeof data === "string") this.handlers.onMessage(JSON.parse(data));
      else this.handlers.onBytes?.(new Uint8Array(data));
    };
    socket.onclose = ({ code }) => this.closed(code);
    this.socket = socket;
  }

  private closed(code: number): void {
    if (code === LOGIN_ENDED) goToLogin();
    if (code === LOGIN_ENDED || code === GONE) return;
    this.handlers.onDrop();
    this.retryTimer = setTimeout(() => this.connect(), this.retryMs);
    this.retryMs = Math.min(this.retryMs * 2, LONGEST_RETRY_MS);
  }
}

import { type Signal, signal } from "@preact/signals";
import { LiveSocket } from "../api/socket";

const MAX_WATCHED = 100; // the server's limit

type Frame = { type: "screens"; screens: Record<string, string> } | { type: "error" };

/** The live screens of the tiles in view, as text over one socket. A hidden tab watches none. */
export class ScreenFeed {
  private readonly texts = new Map<number, Signal<string>>();
  private readonly followed = new Map<Element, number>();
  private readonly inView = new Set<Element>();
  private socket?: LiveSocket<Frame>;
  private readonly observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && this.followed.has(target)) this.inView.add(target);
      else this.inView.delete(target);
    }
    this.ask();
  });

  /** Connects, until the returned function is called. */
  open(): () => void {
    this.socket = new LiveSocket<Frame>("/ws/screens", {
      onOpen: this.ask,
      onMessage: (frame) => {
        if (frame.type !== "screens") return;
        for (const [id, text] of Object.entries(frame.screens)) this.text(Number(id)).value = text;
        this.ask();
      },
      onDrop() {},
    });
    document.addEventListener("visibilitychange", this.ask);
    return () => {
      document.removeEventListener("visibilitychange", this.ask);
      this.observer.disconnect();
      this.socket?.close();
    };
  }

  text(sessionId: number): Signal<string> {
    const text = this.texts.get(sessionId) ?? signal("");
    this.texts.set(sessionId, text);
    return text;
  }

  /** Keeps a session's text current while `element` is in view, until the result is called. */
  follow(sessionId: number, element: Element): () => void {
    this.followed.set(element, sessionId);
    this.observer.observe(element);
    return () => {
      this.followed.delete(element);
      this.observer.unobserve(element);
      if (this.inView.delete(element)) this.ask();
    };
  }

  private readonly ask = (): void => {
    const watched = document.hidden ? [] : [...this.inView].slice(0, MAX_WATCHED);
    this.socket?.send({ type: "watch", sessions: watched.map((one) => this.followed.get(one)) });
  };
}

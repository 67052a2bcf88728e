import { signal } from "@preact/signals";

export interface Comment {
  id: number;
  path: string;
  line: number;
  removed: boolean;
  /** The line as it was, by which the comment finds it again after an edit. */
  code: string;
  text: string;
}

/** A session's comments that have not been sent. This browser keeps them, letter by letter. */
export class Drafts {
  readonly comments = signal<Comment[]>([]);
  readonly editing = signal<number | undefined>(undefined);
  private readonly key: string;

  constructor(sessionId: number) {
    this.key = `commander.comments.v1.${sessionId}`;
    this.load();
  }

  get written(): Comment[] {
    return this.comments.value.filter(({ text }) => text.trim());
  }

  /** Takes up what another tab has written, until the returned function is called. */
  follow(): () => void {
    const reload = (event: StorageEvent) => event.key === this.key && this.load();
    addEventListener("storage", reload);
    return () => removeEventListener("storage", reload);
  }

  begin(place: Omit<Comment, "id" | "text">): void {
    const id = Math.max(Date.now(), ...this.comments.value.map((comment) => comment.id + 1));
    this.store([...this.written, { ...place, id, text: "" }]);
    this.editing.value = id;
  }

  edit(id?: number): void {
    this.store(this.written);
    this.editing.value = id;
  }

  write(id: number, text: string): void {
    this.store(this.comments.value.map((one) => (one.id === id ? { ...one, text } : one)));
  }

  remove(ids: number[]): void {
    this.store(this.written.filter(({ id }) => !ids.includes(id)));
    this.editing.value = undefined;
  }

  private load(): void {
    this.comments.value = JSON.parse(localStorage.getItem(this.key) ?? "[]");
  }

  private store(comments: Comment[]): void {
    this.comments.value = comments;
    if (this.written.length) localStorage.setItem(this.key, JSON.stringify(this.written));
    else localStorage.removeItem(this.key);
  }
}

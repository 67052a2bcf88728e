import { signal } from "@preact/signals";
import { ApiError, list, read } from "../api/client";
import type { Schemas } from "../api/types";
import { serverPath } from "../bootstrap";
import { Resource } from "../state/resource";

export type Entry = Schemas["Entry"];
export type EntryDetail = Schemas["EntryDetail"];
export type SubAgent = Schemas["TranscriptAgent"];

/** A message, or a tool call together with its result. */
export interface Row {
  entry: Entry;
  result?: Entry;
  /** The images that a prompt mentioned by their paths. */
  attachments?: Entry[];
}

/** What the component of any row is given. */
export interface RowProps {
  feed: Feed;
  row: Row;
  agents: SubAgent[];
  onAgent(agentId: string): void;
}

/** A place in a conversation: a sub-agent's transcript or its own, and a message to show. */
export interface Spot {
  agent?: string;
  message?: string;
  /** Text to highlight in that message. */
  found?: string;
}

const START = "0-0";

/** One transcript's rows, read page by page and then kept up to date. */
export class Feed {
  readonly rows = signal<Row[]>([]);
  readonly unreadableLines = signal(0);
  readonly isTorn = signal(false);
  /** Where the parts that /rewind has undone start and end. A later rewind changes earlier rows. */
  private readonly rewound = signal<number[][]>([]);
  /** Kept here because a row that scrolls away is unmounted. */
  readonly opened = signal<ReadonlySet<string>>(new Set());
  /** Has data once the end has been reached. */
  readonly reading = new Resource(() => this.readOn());
  /** The boot prompts that the main conversation may begin with. */
  readonly bootPrompts = signal<Schemas["BootPrompt"][]>([]);
  private readonly details = new Map<string, Resource<EntryDetail>>();
  private readonly calls = new Map<string, number>();
  private cursor = START;
  private isClosed = false;

  constructor(
    private readonly conversationId: string,
    readonly agent: string,
  ) {}

  follow(): () => void {
    const stop = this.reading.follow(["transcripts"]);
    return () => {
      this.isClosed = true;
      stop();
    };
  }

  isRewound(row?: Row): boolean {
    const offset = Number.parseInt(row?.entry.id ?? "", 10);
    return this.rewound.value.some(([start = 0, end = 0]) => start <= offset && offset < end);
  }

  setOpened(id: string, isOpened: boolean): void {
    const opened = new Set(this.opened.value);
    opened[isOpened ? "add" : "delete"](id);
    this.opened.value = opened;
  }

  detail({ entry, result }: Row): Resource<EntryDetail> {
    const key = `${entry.id} ${result?.id}`;
    const known = this.details.get(key);
    if (known) return known;
    const detail = new Resource(() =>
      read("/claude-sessions/{sid}/messages/{message_id}", {
        path: { sid: this.conversationId, message_id: entry.id },
        query: { agent: this.agent, result: result?.id },
      }),
    );
    this.details.set(key, detail);
    detail.refresh();
    return detail;
  }

  imageUrls({ id, images }: Entry): string[] {
    const message = serverPath(`/api/claude-sessions/${this.conversationId}/messages/${id}`);
    const query = new URLSearchParams({ agent: this.agent });
    return Array.from({ length: images }, (_, number) => `${message}/images/${number}?${query}`);
  }

  private async readOn(): Promise<true> {
    await this.readBootPrompts();
    while (!this.isClosed) {
      try {
        const page = await read("/claude-sessions/{sid}/messages", {
          path: { sid: this.conversationId },
          query: { agent: this.agent, after: this.cursor },
        });
        this.cursor = page.cursor;
        this.unreadableLines.value += page.unreadable_lines;
        this.isTorn.value = page.is_torn;
        if (`${page.rewound}` !== `${this.rewound.value}`) this.rewound.value = page.rewound;
        if (page.results.length) this.append(page.results);
        if (!page.next) break;
      } catch (error) {
        if (!(error instanceof ApiError && error.code === "REPLACED")) throw error;
        this.startOver();
      }
    }
    return true;
  }

  /** Before the first row, so that the row does not show whole and then fold. */
  private async readBootPrompts(): Promise<void> {
    if (this.agent || this.rows.value.length) return;
    const path = { sid: this.conversationId };
    this.bootPrompts.value = await list("/claude-sessions/{sid}/boot-prompts", { path });
  }

  /** Whether this is the first thing that the user said. */
  isOpening(row: Row): boolean {
    return this.rows.value.find(({ entry }) => entry.kind === "user") === row;
  }

  private append(entries: Entry[]): void {
    const rows = [...this.rows.value];
    for (const entry of entries) {
      const index = entry.kind === "tool_result" ? (this.calls.get(entry.tool_id) ?? -1) : -1;
      const call = rows[index];
      if (call && !call.result) {
        rows[index] = { ...call, result: entry };
        continue;
      }
      const last = rows.at(-1);
      if (entry.attached && last?.entry.kind === "user") {
        rows[rows.length - 1] = { ...last, attachments: [...(last.attachments ?? []), entry] };
        continue;
      }
      if (entry.kind === "tool_call") this.calls.set(entry.tool_id, rows.length);
      rows.push({ entry });
    }
    this.rows.value = rows;
  }

  private startOver(): void {
    this.cursor = START;
    this.calls.clear();
    this.details.clear();
    this.rows.value = [];
    this.unreadableLines.value = 0;
  }
}

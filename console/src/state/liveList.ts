import { useEffect, useMemo } from "preact/hooks";
import { followList, type ListName } from "./events";
import { Resource } from "./resource";

interface Source<Row> {
  name: ListName;
  /** Reads the same rows from the list's route. */
  load(): Promise<Row[]>;
  key(row: Row): number;
  session?(): number | undefined;
}

/**
 * A list whose changes the server pushes. `refresh` still reads the route, so that it works without
 * the socket. It also follows the list anew, so that no push from before a write can undo it.
 */
export class LiveList<Row> extends Resource<Row[]> {
  private isFollowed = false;
  private unfollow?: () => void;

  constructor(private readonly source: Source<Row>) {
    super(() => this.loadAndListen());
  }

  /** Loads now and keeps up, until the returned function is called. */
  override follow(): () => void {
    this.isFollowed = true;
    const unsubscribe = super.follow([]);
    return () => {
      this.isFollowed = false;
      unsubscribe();
      this.unfollow?.();
    };
  }

  private async loadAndListen(): Promise<Row[]> {
    const { name, load, key, session } = this.source;
    let pushed: Row[] | undefined;
    this.unfollow?.();
    if (this.isFollowed) {
      this.unfollow = followList<Row>(name, session?.(), ({ rows, order }) => {
        const byKey = new Map([...(pushed ?? []), ...rows].map((row) => [key(row), row]));
        pushed = order.map((one) => byKey.get(one) as Row);
        this.data.value = pushed;
        this.error.value = undefined;
      });
    }
    const loaded = await load();
    return pushed ?? loaded; // the next push corrects only what was pushed
  }
}

/** A live list that lives as long as its component, and starts over when `key` changes. */
export function useLiveList<Row>(key: unknown, source: Source<Row>): LiveList<Row> {
  const live = useMemo(() => new LiveList(source), [key]);
  useEffect(() => live.follow(), [live]);
  return live;
}

import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { type ApiError, list, read } from "../api/client";
import type { ListRoute, Options, Route } from "../api/routes";
import { subscribe, type Topic } from "./events";

/** Something read from the server. It keeps its last value while a refresh is under way or fails. */
export class Resource<Value> {
  readonly data = signal<Value | undefined>(undefined);
  readonly error = signal<ApiError | undefined>(undefined);
  private current: Promise<void> = Promise.resolve();
  private queued?: Promise<void>;

  constructor(private readonly load: () => Promise<Value>) {}

  /** One request at a time, so answers cannot overtake each other; a burst shares the next one. */
  refresh = (): Promise<void> => {
    this.queued ??= this.current.then(() => {
      this.queued = undefined;
      this.current = this.fetch();
      return this.current;
    });
    return this.queued;
  };

  /** Loads now and on every change to the topics, until the returned function is called. */
  follow(topics: Topic[]): () => void {
    this.refresh();
    return subscribe(topics, this.refresh);
  }

  private async fetch(): Promise<void> {
    try {
      this.data.value = await this.load();
      this.error.value = undefined;
    } catch (error) {
      this.error.value = error as ApiError;
    }
  }
}

/** A resource that lives as long as its component, and starts over when `key` changes as JSON. */
export function useResource<Value>(
  key: unknown,
  load: () => Promise<Value>,
  topics: Topic[] = [],
): Resource<Value> {
  const resource = useMemo(() => new Resource(load), [JSON.stringify(key)]);
  useEffect(() => resource.follow(topics), [resource]);
  return resource;
}

/** A route's answer, read again when one of the topics changes. */
export function useRead<R extends Route<"GET">>(
  route: R,
  options: Options<"GET", R>,
  topics?: Topic[],
) {
  return useResource([route, options], () => read(route, options), topics);
}

/** Every page of a list, read again when one of the topics changes. */
export function useList<R extends ListRoute>(
  route: R,
  options: Options<"GET", R>,
  topics?: Topic[],
) {
  return useResource([route, options], () => list(route, options), topics);
}

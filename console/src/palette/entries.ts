import type { ComponentChildren } from "preact";
import type { Place } from "./shortcuts";

export interface Entry {
  label: string;
  detail?: string;
  icon: ComponentChildren;
  run(place: Place): void;
}

export interface Source {
  title: string;
  /** The palette filters what `entries` gives. It may read signals. */
  entries?(place: Place): Entry[];
  /** For a source that the server searches. Called once typing pauses, and shown as it answers. */
  search?(query: string, place: Place): Promise<Entry[]>;
}

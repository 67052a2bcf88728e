import { signal } from "@preact/signals";

/** Whether a phone shows the sidebar. The bar at its top opens it, and so does a session's header. */
export const isDrawerOpen = signal(false);

/** Whether a session's header is on the page, and takes the place of that bar. */
export const isBarReplaced = signal(false);

import { serverPath } from "../bootstrap";

export function isPhone(): boolean {
  return matchMedia("(width < 760px)").matches;
}

/** A phone is for answering, so it starts there. The overview stays one tap away. */
export function openOnInbox(): void {
  if (isPhone() && location.pathname === serverPath("/")) {
    history.replaceState(null, "", serverPath("/inbox"));
  }
}

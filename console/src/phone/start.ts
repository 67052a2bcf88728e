import { serverPath } from "../bootstrap";

/** A phone is for answering, so it starts there. The overview stays one tap away. */
export function openOnInbox(): void {
  if (matchMedia("(width < 760px)").matches && location.pathname === serverPath("/")) {
    history.replaceState(null, "", serverPath("/inbox"));
  }
}

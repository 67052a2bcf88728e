// Kept for this tab alone, so that a reload takes the size back and a second tab does not.

function storageKey(sessionId: number): string {
  return `commander.size-owner.${sessionId}`;
}

export function rememberOwnership(sessionId: number, owner: boolean): void {
  if (owner) sessionStorage.setItem(storageKey(sessionId), "yes");
  else sessionStorage.removeItem(storageKey(sessionId));
}

export function wasOwner(sessionId: number): boolean {
  return sessionStorage.getItem(storageKey(sessionId)) !== null;
}

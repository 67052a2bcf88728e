export const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.platform);
export const MOD = IS_APPLE ? "⌘" : "Ctrl";

/** On a non-Latin layout, shortcuts go by the key's position. */
export function keyOf({ key, code }: KeyboardEvent): string {
  if (/^[ -~]$/.test(key)) return key.toLowerCase();
  return code === "Period" ? "." : code.replace("Key", "").toLowerCase();
}

/** This key with Ctrl or ⌘. */
export function isChord(event: KeyboardEvent, key: string): boolean {
  return keyOf(event) === key && (event.ctrlKey || event.metaKey) && !event.altKey;
}

export function isSubmitChord(event: KeyboardEvent): boolean {
  return event.key === "Enter" && (event.ctrlKey || event.metaKey);
}

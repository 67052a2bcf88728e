/** Without control characters, so that nothing in it can end a bracketed paste or act as a key. */
export function asPlainText(text: string): string {
  return text.replace(/(?![\t\n\r])[\p{Cc}\p{Cs}]/gu, "");
}

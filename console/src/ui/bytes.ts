const UNITS = ["bytes", "kB", "MB", "GB", "TB"];

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), UNITS.length - 1);
  const amount = (bytes / 1000 ** power).toLocaleString(undefined, { maximumSignificantDigits: 3 });
  return `${amount} ${UNITS[power]}`;
}

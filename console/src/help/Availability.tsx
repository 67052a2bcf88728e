interface Feature {
  available: boolean;
  min_version: string | null;
}

export function Availability({ feature }: { feature: Feature }) {
  if (feature.available) return null;
  return <span class="badge error">needs {feature.min_version}</span>;
}

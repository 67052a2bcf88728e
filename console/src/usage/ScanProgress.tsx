import { Track } from "../ui/Track";
import { usePaced } from "./paced";

/** Shows while the indexer works through a backlog. */
export function ScanProgress() {
  const progress = usePaced("/usage/stats/progress", {}, ["scan"]).data.value;
  if (!progress?.running) return null;
  const { description, percent, filesDone, filesTotal } = progress;
  return (
    <div
      class="gauge scan-progress"
      role="progressbar"
      aria-label={description}
      aria-valuenow={percent}
      title={`${filesDone.toLocaleString()} of ${filesTotal.toLocaleString()} transcripts`}
    >
      <p>
        {description} <b>{percent}%</b>
      </p>
      <Track pct={percent} />
    </div>
  );
}

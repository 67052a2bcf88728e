import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Track } from "../ui/Track";
import { compact, type Group, type Measure, price } from "./figures";

const SHOWN_AT_FIRST = 7;

interface RankingProps {
  title: string;
  groups: Group[];
  measure: Measure;
  /** The groups are shown as they are given, not the greatest first. */
  keepsOrder?: boolean;
  colour?(group: Group): string;
  badge?(group: Group): string | false;
}

export function Ranking({ title, groups, measure, keepsOrder, colour, badge }: RankingProps) {
  const [isWhole, setWhole] = useState(false);
  const ranked = keepsOrder
    ? groups
    : [...groups].sort((one, other) => measure.of(other) - measure.of(one));
  const highest = Math.max(...ranked.map(measure.of)) || 1;
  return (
    <section class="panel" aria-label={title}>
      <h2>{title}</h2>
      <ol class="ranking">
        {ranked.slice(0, isWhole ? undefined : SHOWN_AT_FIRST).map((group) => (
          <li
            key={group.key}
            title={`${group.name}\n${price(group)}, ${compact(group.tokens)} tokens`}
          >
            <p>
              <span class="truncate">{shortened(group.name)}</span>
              {badge?.(group) && <span class="badge warning">{badge(group)}</span>}
              <b>{measure.text(group)}</b>
            </p>
            <Track pct={(100 * measure.of(group)) / highest} colour={colour?.(group)} />
          </li>
        ))}
      </ol>
      {ranked.length > SHOWN_AT_FIRST && (
        <Button variant="quiet" onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Show fewer" : `Show all ${ranked.length}`}
        </Button>
      )}
    </section>
  );
}

/** The end of a folder's path is what tells it from the others. */
function shortened(name: string): string {
  const parts = name.split("/");
  return name.startsWith("/") && parts.length > 4 ? `…/${parts.slice(-2).join("/")}` : name;
}

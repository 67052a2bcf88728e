import { personas } from "../state/collections";
import { Notice } from "../ui/Notice";
import { plural } from "../ui/words";
import { Columns } from "./Columns";
import { compact, type Measure, price, type Report } from "./figures";
import { Ranking } from "./Ranking";
import { dayColumns, hourColumns, modelColour, monthGroups } from "./series";

export function PriceNotices({ report }: { report: Report }) {
  return (
    <>
      {report.unpricedModels.length > 0 && (
        <Notice tone="warning">
          No price is known for {report.unpricedModels.join(", ")}, so the dollars leave out{" "}
          {compact(report.totals.unpricedTokens)} tokens. An admin can set one in{" "}
          <code>model_pricing_json</code>.
        </Notice>
      )}
      {report.pricingStale && (
        <Notice tone="info">
          The prices date from {report.pricingAsOf}. Upgrade Commander for newer ones.
        </Notice>
      )}
    </>
  );
}

export function Tiles({ report }: { report: Report }) {
  const { totals, subagents, side } = report;
  const written = totals.cacheWrite5m + totals.cacheWrite1h;
  const isInexact =
    totals.costUsd !== null && (report.approximate || report.estimatedModels.length > 0);
  const caveat = (report.lowerBound ? " · lower bound" : "") + (isInexact ? " · approximate" : "");
  const tiles = [
    ["API list price", price(totals), `${plural(totals.requests, "request")}${caveat}`],
    ["Side requests", price(side), "Searches, compaction, titles"],
    ["Output tokens", compact(totals.output), `${compact(totals.input)} uncached input`],
    ["Cache reads", compact(totals.cacheRead), `${compact(written)} written`],
    ["Sub-agent share", `${report.subagentSharePct}%`, `of tokens · ${price(subagents)}`],
  ];
  return (
    <dl class="tiles">
      {tiles.map(([name, value, detail]) => (
        <div class="panel" key={name}>
          <dt>{name}</dt>
          <dd class="tile-value">{value}</dd>
          <dd>{detail}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Breakdown({ report, measure }: { report: Report; measure: Measure }) {
  const byPersona = report.byPersona.map((group) => ({
    ...group,
    name: personas.data.value?.find(({ id }) => id === group.key)?.name ?? group.name,
  }));
  return (
    <>
      {report.since !== report.today && (
        <section class="panel">
          <h2>
            By day <small>{report.timezone}</small>
          </h2>
          <Columns title="By day" columns={dayColumns(report, measure)} tick={measure.tick} />
        </section>
      )}
      <div class="panels">
        <Ranking
          title="By model"
          groups={report.byModel}
          measure={measure}
          colour={({ key }) => modelColour(report, key)}
          badge={({ key }) => report.estimatedModels.includes(key) && "estimated"}
        />
        <Ranking title="By project" groups={report.byProject} measure={measure} />
        <Ranking title="By persona" groups={byPersona} measure={measure} />
        <Ranking title="By account" groups={report.byAccount} measure={measure} />
        <Ranking title="By person" groups={report.byUser} measure={measure} />
        <Ranking title="By month" groups={monthGroups(report)} measure={measure} keepsOrder />
      </div>
      <section class="panel">
        <h2>
          By hour of the day <small>{report.timezone}</small>
        </h2>
        <Columns
          title="By hour of the day"
          columns={hourColumns(report, measure)}
          tick={measure.tick}
        />
      </section>
    </>
  );
}

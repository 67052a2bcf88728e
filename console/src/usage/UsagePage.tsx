import "./track.css";
import "./usage.css";
import { ChartColumn, Download } from "lucide-preact";
import { useSearchParams } from "wouter-preact";
import { serverPath } from "../bootstrap";
import { accounts } from "../state/collections";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { Breakdown, PriceNotices, Tiles } from "./Breakdown";
import { COST, LIST_PRICE, MEASURES, type Report } from "./figures";
import { usePaced } from "./paced";
import { ALL_DAYS } from "./series";
import { Transcripts, UnknownAlert, useCorpus } from "./Transcripts";
import { Windows } from "./Windows";

const SPANS = {
  "1": "Today",
  "7": "7 days",
  "30": "30 days",
  "90": "90 days",
  "365": "Year",
  [ALL_DAYS]: "All",
};

export function UsagePage() {
  const [chosen, setChosen] = useSearchParams();
  const days = chosen.get("days") ?? "30";
  const account = chosen.get("account") ?? "";
  const measure = MEASURES.find(({ label }) => label === chosen.get("show")) ?? COST;
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const query = new URLSearchParams({ days, timezone, ...(account && { account }) });

  const stats = usePaced<Report>(`/usage/stats?${query}`, [
    "usage",
    "projects",
    "accounts",
    "settings",
  ]);
  const report = stats.data.value;
  const corpus = useCorpus();

  function choose(name: string, value: string) {
    setChosen({ ...Object.fromEntries(chosen), [name]: value }, { replace: true });
  }

  const download = (
    <a class="button" href={serverPath(`/api/usage/export?${query}`)} download>
      <Download /> Export CSV
    </a>
  );
  return (
    <Page title="Usage" lead={`Dollars are ${LIST_PRICE}.`} actions={download}>
      <div class="usage">
        <div class="usage-controls">
          <Choice
            label="Period"
            options={Object.entries(SPANS)}
            value={days}
            onChoose={(value) => choose("days", value)}
          />
          <Choice
            label="Show"
            options={MEASURES.map(({ label }) => [label, label])}
            value={measure.label}
            onChoose={(value) => choose("show", value)}
          />
          <AccountChoice value={account} onChoose={(value) => choose("account", value)} />
        </div>
        <ErrorNotice error={stats.error.value} />
        <UnknownAlert corpus={corpus} />
        {report?.totals.requests === 0 && (
          <Empty icon={ChartColumn}>
            No usage in this period. A new turn shows here within seconds.
          </Empty>
        )}
        {report && report.totals.requests > 0 && (
          <>
            <PriceNotices report={report} />
            <Tiles report={report} />
            <Breakdown report={report} measure={measure} />
          </>
        )}
        {report && (
          <>
            <Windows />
            <Transcripts corpus={corpus} />
          </>
        )}
      </div>
    </Page>
  );
}

interface ChoiceProps {
  value: string;
  onChoose(value: string): void;
}

function Choice({
  label,
  options,
  value,
  onChoose,
}: ChoiceProps & { label: string; options: [string, string][] }) {
  return (
    <fieldset class="usage-choice" aria-label={label}>
      {options.map(([option, text]) => (
        <button
          type="button"
          key={option}
          aria-pressed={option === value}
          onClick={() => onChoose(option)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

function AccountChoice({ value, onChoose }: ChoiceProps) {
  const known = accounts.data.value ?? [];
  if (known.length < 2) return null;
  return (
    <div class="field">
      <select
        aria-label="Account"
        value={value}
        onChange={(event) => onChoose(event.currentTarget.value)}
      >
        <option value="">All accounts</option>
        {known.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}

import { Choice } from "../ui/Choice";
import { Select } from "../ui/Field";
import "./usage.css";
import { ChartColumn, Download } from "lucide-preact";
import { useSearchParams } from "wouter-preact";
import { isAdmin, serverPath } from "../bootstrap";
import { BudgetMenu, BudgetsPanel } from "../caps/Budgets";
import { accounts } from "../state/collections";
import { ErrorNotice } from "../ui/Notice";
import { Empty, Page } from "../ui/Page";
import { Breakdown, PriceNotices, Tiles } from "./Breakdown";
import { COST, LIST_PRICE, MEASURES } from "./figures";
import { usePaced } from "./paced";
import { ALL_DAYS, monthName, recentMonths } from "./series";
import { Transcripts, UnknownAlert, useCorpus } from "./Transcripts";
import { Windows } from "./Windows";

const SPANS = [
  { id: "1", name: "Today" },
  { id: "7", name: "7 days" },
  { id: "30", name: "30 days" },
  { id: "90", name: "90 days" },
  { id: "365", name: "Year" },
  { id: ALL_DAYS, name: "All" },
];

export function UsagePage() {
  const [chosen, setChosen] = useSearchParams();
  const days = chosen.get("days") ?? "30";
  const account = chosen.get("account") ?? "";
  const month = chosen.get("month") ?? "";
  const measure = MEASURES.find(({ label }) => label === chosen.get("show")) ?? COST;
  const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const query = { days, timezone, ...(account && { account }), ...(month && { month }) };

  const stats = usePaced("/usage/stats", { query }, ["usage", "projects", "accounts", "settings"]);
  const report = stats.data.value;
  const corpus = useCorpus();
  const known = accounts.data.value ?? [];

  function choose(name: string, value: string) {
    const { month: _, ...others } = Object.fromEntries(chosen);
    const kept = name === "days" ? others : Object.fromEntries(chosen);
    setChosen({ ...kept, [name]: value }, { replace: true });
  }

  const actions = (
    <div class="actions">
      <a
        class="button"
        href={serverPath(`/api/usage/export?${new URLSearchParams(query)}`)}
        download
      >
        <Download /> Export CSV
      </a>
      {isAdmin && <BudgetMenu />}
    </div>
  );
  return (
    <Page title="Usage" lead={`Dollars are ${LIST_PRICE}.`} actions={actions}>
      <div class="usage">
        <BudgetsPanel />
        <div class="usage-controls">
          <Choice
            label="Period"
            options={SPANS}
            value={month ? "" : days}
            onValue={(value) => choose("days", value)}
          />
          <Choice
            label="Show"
            options={MEASURES.map(({ label }) => ({ id: label, name: label }))}
            value={measure.label}
            onValue={(value) => choose("show", value)}
          />
          <Select
            label="Calendar month"
            value={month}
            options={[
              { id: "", name: "Choose a month" },
              ...recentMonths().map((id) => ({ id, name: monthName(id) })),
            ]}
            onValue={(value) => choose("month", value)}
          />
          {known.length > 1 && (
            <Select
              label="Account"
              value={account}
              options={[{ id: "", name: "All accounts" }, ...known]}
              onValue={(value) => choose("account", value)}
            />
          )}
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

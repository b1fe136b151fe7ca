// ChartView: a chart, its text alternative, and the same data as a table.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { ChartColumnIcon, TableIcon } from "lucide-react";
import { lazy, Suspense, useMemo, useState } from "react";
import { Button } from "@/components/ui/button";
import { textOf } from "@/model/json";
import { named, placed } from "../common";
import { ChartViewApi } from "./api";
import { chartOf, summaryOf } from "./chart-data";
import { PagedTable } from "./paged-table";
import { useRows } from "./rows";

const Plot = lazy(() => import("./plot"));

export const ChartView = createComponentImplementation(ChartViewApi, ({ props, context }) => {
  const { kind, x, series, format = "number", currency } = props;
  const rows = useRows(context, props.data.path);
  const [showsTable, setShowsTable] = useState(false);
  const chart = useMemo(
    () => chartOf(rows, { kind, x, series, format, currency }),
    [rows, kind, x, series, format, currency],
  );
  const summary = useMemo(() => summaryOf(chart), [chart]);
  const title = textOf(props.title);
  const description = textOf(props.description);
  const toggle = showsTable ? "Show as a chart" : "Show as a table";
  return (
    <figure
      {...placed("chart", props)}
      data-wide
      className="min-w-0 overflow-hidden rounded-2xl border bg-card text-start shadow-xs"
    >
      <figcaption className="flex items-start justify-between gap-2 py-3 pr-2 pl-4">
        <div className="min-w-0">
          <h3 className="leading-7 font-semibold">
            {title || chart.series.map(({ label }) => label).join(", ")}
          </h3>
          {description && <p className="text-[13px] text-muted-foreground">{description}</p>}
        </div>
        <Button
          variant="ghost"
          size="icon"
          className="size-7"
          aria-label={toggle}
          title={toggle}
          onClick={() => setShowsTable(!showsTable)}
        >
          {showsTable ? <ChartColumnIcon /> : <TableIcon />}
        </Button>
      </figcaption>
      {showsTable ? (
        <PagedTable
          label={title || "Chart data"}
          rows={rows}
          columns={[{ key: x }, ...series.map((one) => ({ ...one, format, currency }))]}
        />
      ) : chart.points.length === 0 ? (
        <p className="grid h-56 place-items-center text-[13px] text-muted-foreground">
          No data to draw.
        </p>
      ) : (
        <div
          role="img"
          aria-label={named(props)["aria-label"] ?? summary}
          className="min-h-56 px-4 pb-3"
        >
          <Suspense>
            <Plot chart={chart} />
          </Suspense>
        </div>
      )}
    </figure>
  );
});

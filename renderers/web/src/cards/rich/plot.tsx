// Draws a chart. It is loaded only once there is one to draw.

import { arc, pie } from "d3-shape";
import { Axes } from "./axes";
import { type Chart, colourOf, type Point } from "./chart-data";
import { formatNumber } from "./format";
import { Swatch } from "./swatch";

export default function Plot({ chart }: { chart: Chart }) {
  if (chart.kind === "pie") return <Pie chart={chart} />;
  return (
    <>
      <Axes chart={chart} />
      {chart.series.length > 1 && (
        <div className="mt-1 flex flex-wrap justify-center gap-x-4 gap-y-1 text-xs text-muted-foreground">
          {chart.series.map(({ key, label }, i) => (
            <Swatch key={key} place={i}>
              {label}
            </Swatch>
          ))}
        </div>
      )}
    </>
  );
}

function Pie({ chart }: { chart: Chart }) {
  const slices = pie<Point>()
    .sort(null)
    .padAngle(0.02)
    .value(({ values: [value = 0] }) => value)([...chart.points]);
  const total = slices.reduce((sum, { value }) => sum + value, 0);
  const ring = arc().cornerRadius(4);
  return (
    <div className="flex min-h-52 flex-wrap items-center justify-center gap-x-10 gap-y-4 pb-2">
      <svg viewBox="-90 -90 180 180" className="size-44" aria-hidden="true">
        {slices.map((slice) => (
          <path
            key={slice.index}
            fill={colourOf(slice.index)}
            d={ring({ ...slice, innerRadius: 60, outerRadius: 90 }) ?? ""}
          />
        ))}
        <text y={2} textAnchor="middle" className="fill-foreground text-xl font-semibold">
          {formatNumber(total, chart, true)}
        </text>
        <text y={20} textAnchor="middle" className="fill-muted-foreground text-xs">
          Total
        </text>
      </svg>
      <div className="flex max-w-72 min-w-0 grow basis-52 flex-col gap-2 text-[13px]">
        {slices.map(({ index, value, data }) => (
          <div key={index} className="flex items-center gap-3 tabular-nums">
            <Swatch place={index}>{data.label}</Swatch>
            <span className="ml-auto font-medium">{formatNumber(value, chart)}</span>
            <span className="w-11 shrink-0 text-right text-muted-foreground">
              {formatNumber(value / total, { format: "percent" })}
            </span>
          </div>
        ))}
      </div>
    </div>
  );
}

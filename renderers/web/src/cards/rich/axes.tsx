// Bar, line and scatter charts. A series is one path, so the page stays small however many points.

import { scaleLinear } from "d3-scale";
import { area, curveMonotoneX, line } from "d3-shape";
import { type PointerEvent, useLayoutEffect, useMemo, useRef, useState } from "react";
import { type Chart, colourOf, type Point } from "./chart-data";
import { formatNumber } from "./format";
import { Swatch } from "./swatch";

const HEIGHT = 208;
const TOP = 8;
const FLOOR = HEIGHT - 26;
/** The width of a character of an axis label. */
const CHARACTER = 6.4;

export function Axes({ chart }: { chart: Chart }) {
  const ref = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [pointed, setPointed] = useState<Point>();
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 0));
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  const layout = useMemo(() => layOut(chart, width), [chart, width]);
  const drawing = useMemo(
    () => width > 0 && <Drawing chart={chart} layout={layout} />,
    [chart, layout, width],
  );

  function point({ clientX, currentTarget }: PointerEvent) {
    const at = layout.x.invert(clientX - currentTarget.getBoundingClientRect().left);
    const distance = ({ position }: Point) => Math.abs(position - at);
    setPointed(
      chart.points.reduce((best, next) => (distance(next) < distance(best) ? next : best)),
    );
  }
  const left = pointed ? layout.x(pointed.position) : 0;
  return (
    <div
      ref={ref}
      className="relative"
      style={{ height: HEIGHT }}
      onPointerMove={point}
      onPointerLeave={() => setPointed(undefined)}
    >
      <svg
        className="absolute size-full overflow-visible fill-muted-foreground text-[11px]"
        aria-hidden="true"
      >
        {pointed && (
          <path d={`M${left},${TOP}V${FLOOR}`} className="stroke-input" strokeDasharray="3 3" />
        )}
        {drawing}
      </svg>
      {pointed && (
        <div
          className="pointer-events-none absolute top-2 flex max-w-1/2 flex-col gap-1 rounded-lg border bg-raised px-2.5 py-2 text-xs shadow-lg"
          style={left > width / 2 ? { right: width - left + 10 } : { left: left + 10 }}
        >
          <p className="truncate font-medium">{pointed.label}</p>
          {chart.series.map(({ key, label }, i) => {
            const value = pointed.values[i];
            return (
              <p key={key} className="flex justify-between gap-4 text-muted-foreground">
                <Swatch place={i}>{label}</Swatch>
                <span className="font-medium text-foreground tabular-nums">
                  {value === undefined ? "–" : formatNumber(value, chart)}
                </span>
              </p>
            );
          })}
        </div>
      )}
    </div>
  );
}

type Layout = ReturnType<typeof layOut>;

function layOut(chart: Chart, width: number) {
  const { kind, points } = chart;
  const values = points.flatMap((point) => point.values).filter((value) => value !== undefined);
  // A bar's length is its value, so its axis starts at zero.
  const y = scaleLinear(extent(kind === "bar" ? [0, ...values] : values), [FLOOR, TOP]).nice(4);
  const ticks = y
    .ticks(4)
    .map((value) => ({ at: y(value), text: formatNumber(value, chart, true) }));
  const left = Math.max(...ticks.map(({ text }) => text.length)) * CHARACTER + 12;
  const x = scaleLinear([-0.5, points.length - 0.5], [left, width]);
  if (kind === "scatter")
    x.domain(extent(points.map(({ position }) => position)))
      .range([left, width - 12])
      .nice();
  const slot = (width - left) / points.length;
  return { x, y, ticks, left, width, slot };
}

function extent(values: number[]): [number, number] {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  return low === high ? [Math.min(low, 0), Math.max(high, 0) || 1] : [low, high];
}

/** As many labels as fit side by side. */
function labelsOf({ kind, points }: Chart, { x, width, slot }: Layout) {
  if (kind === "scatter") {
    const write = x.tickFormat(width / 90, "~f");
    return x.ticks(width / 90).map((value) => ({ at: x(value), text: write(value) }));
  }
  const longest = points.reduce((most, { label }) => Math.max(most, label.length), 1);
  // Every bar is its own category, so a few bars keep their names even if those must be cut.
  const wanted = Math.min(longest, kind === "bar" && points.length <= 12 ? 3 : 12);
  const every = Math.ceil((wanted * CHARACTER + 10) / slot);
  const room = Math.floor((every * slot - 6) / CHARACTER);
  return points
    .filter((_, i) => i % every === Math.floor((every - 1) / 2))
    .map(({ label, position }) => ({
      at: x(position),
      text: label.length > room ? `${[...label].slice(0, room - 1).join("")}…` : label,
    }));
}

function Drawing({ chart, layout }: { chart: Chart; layout: Layout }) {
  return (
    <>
      {layout.ticks.map(({ at, text }) => (
        <g key={at}>
          <path
            d={`M${layout.left},${Math.round(at) + 0.5}H${layout.width}`}
            className="stroke-border"
          />
          <text x={layout.left - 8} y={at + 4} textAnchor="end">
            {text}
          </text>
        </g>
      ))}
      {labelsOf(chart, layout).map(({ at, text }) => (
        <text key={at} x={at} y={HEIGHT - 8} textAnchor="middle">
          {text}
        </text>
      ))}
      {chart.series.map(({ key }, i) => (
        <Marks key={key} chart={chart} layout={layout} series={i} />
      ))}
    </>
  );
}

type Spot = [x: number, y: number];

function Marks({ chart, layout, series }: { chart: Chart; layout: Layout; series: number }) {
  const { x, y, slot } = layout;
  const colour = colourOf(series);
  const spots = chart.points.flatMap(({ position, values }): Spot[] => {
    const value = values[series];
    return value === undefined ? [] : [[x(position), y(value)]];
  });
  const dots = (size: number, opacity: number) => (
    <path
      d={spots.map(([left, top]) => `M${left.toFixed(1)},${top.toFixed(1)}h0`).join("")}
      stroke={colour}
      strokeWidth={size}
      strokeLinecap="round"
      opacity={opacity}
    />
  );
  if (chart.kind === "scatter") return dots(spots.length > 300 ? 4 : 9, 0.8);

  const shown = outline(spots);
  if (chart.kind === "line") {
    const under = area()
      .curve(curveMonotoneX)
      .y0(FLOOR)
      .y1(([, top]) => top);
    return (
      <>
        {chart.series.length === 1 && <path d={under(shown) ?? ""} fill={colour} opacity={0.08} />}
        <path
          d={line().curve(curveMonotoneX)(shown) ?? ""}
          fill="none"
          stroke={colour}
          strokeWidth={2}
          strokeLinejoin="round"
        />
        {slot > 16 && dots(6, 1)}
      </>
    );
  }
  const pitch = Math.min((slot * 0.72) / chart.series.length, 44);
  const thickness = Math.max(pitch > 8 ? pitch - 2 : pitch, 1);
  const shift = (series - (chart.series.length - 1) / 2) * pitch - thickness / 2;
  return (
    <path
      d={shown.map(([left, top]) => bar(left + shift, thickness, y(0), top)).join("")}
      fill={colour}
    />
  );
}

/** Of the spots that share a column of pixels, only the highest and the lowest can be seen. */
function outline(spots: Spot[]): Spot[] {
  const columns = new Map<number, [Spot, Spot]>();
  for (const spot of spots) {
    const [high, low] = columns.get(Math.round(spot[0])) ?? [spot, spot];
    columns.set(Math.round(spot[0]), [
      spot[1] < high[1] ? spot : high,
      spot[1] > low[1] ? spot : low,
    ]);
  }
  return [...columns.values()].flatMap((ends) => [...new Set(ends)].sort(([a], [b]) => a - b));
}

/** A bar that is rounded at the end away from zero. */
function bar(left: number, width: number, zero: number, end: number) {
  const radius = Math.min(4, width / 2, Math.abs(zero - end));
  const back = end < zero ? radius : -radius;
  return `M${left},${zero}V${end + back}q0,${-back} ${radius},${-back}h${width - 2 * radius}q${radius},0 ${radius},${back}V${zero}z`;
}

// A chart's rows as points, and the chart in words.

import { childOf, textOf } from "@/model/json";
import type { Formatting, Series } from "./api";
import { formatNumber } from "./format";

const MOST_SLICES = 8;

interface Spec extends Formatting {
  readonly kind: "bar" | "line" | "pie" | "scatter";
  readonly x: string;
  readonly series: readonly Series[];
}

export interface Point {
  readonly label: string;
  /** The value of x in a scatter, and otherwise the point's place. */
  readonly position: number;
  /** One for each series, and `undefined` where the row has no number. */
  readonly values: readonly (number | undefined)[];
}

export interface Chart extends Spec {
  readonly series: readonly Required<Series>[];
  readonly points: readonly Point[];
}

export const colourOf = (place: number) => `var(--chart-${(place % 8) + 1})`;

export function chartOf(rows: readonly unknown[], spec: Spec): Chart {
  const drawn = spec.kind === "pie" ? spec.series.slice(0, 1) : spec.series;
  const series = drawn.map(({ key, label }) => ({ key, label: label || key }));
  const points: Point[] = [];
  for (const row of rows) {
    const x = childOf(row, spec.x);
    const position = spec.kind === "scatter" ? numberOf(x) : points.length;
    const values = series.map(({ key }) => numberOf(childOf(row, key)));
    if (position !== undefined && values.some((value) => value !== undefined)) {
      points.push({ label: textOf(x), position, values });
    }
  }
  return { ...spec, series, points: spec.kind === "pie" ? slicesOf(points) : points };
}

export function summaryOf(chart: Chart): string {
  const ranges = chart.series.flatMap(({ label }, i) => {
    const known = chart.points.flatMap(({ label, values }) => {
      const value = values[i];
      return value === undefined ? [] : [{ label, value }];
    });
    if (known.length === 0) return [];
    const ends = [
      known.reduce((low, point) => (point.value < low.value ? point : low)),
      known.reduce((high, point) => (point.value > high.value ? point : high)),
    ].map((point) => `${formatNumber(point.value, chart)} (${point.label})`);
    return [`${label} ranges from ${ends.join(" to ")}.`];
  });
  return [`A ${chart.kind} chart by ${chart.x}, of ${chart.points.length} points.`, ...ranges].join(
    " ",
  );
}

/** Only a positive value is a share of a whole. The smallest shares become one. */
function slicesOf(points: Point[]): Point[] {
  const size = ({ values: [value = 0] }: Point) => value;
  const slices = points.filter((point) => size(point) > 0);
  if (slices.length <= MOST_SLICES) return slices;
  slices.sort((a, b) => size(b) - size(a));
  const rest = slices.splice(MOST_SLICES - 1);
  const values = [rest.reduce((sum, point) => sum + size(point), 0)];
  return [...slices, { label: `${rest.length} others`, position: -1, values }];
}

const numberOf = (value: unknown) => (typeof value === "number" ? value : undefined);

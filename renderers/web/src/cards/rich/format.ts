// Values as the rich catalog writes them, in the reader's locale.

import { dateFormat, numberFormat } from "@/lib/intl";
import { textOf } from "@/model/json";
import type { Formatting } from "./api";

const ISO_DATE = /^\d{4}-\d\d-\d\d(?=$|[T ]\d\d:)/;

interface Style extends Formatting {
  /** The fewest decimals that a plain number is written with. */
  readonly decimals?: number;
}

export const isNumeric = ({ format }: Formatting) =>
  format === "number" || format === "currency" || format === "percent";

/** Writes values in one style. A value that does not fit its format is written as it is. */
export function writerOf(style: Style): (value: unknown) => string {
  const { format } = style;
  if (format === "date" || format === "datetime")
    return (value) => formatDate(textOf(value), format === "datetime");
  const numbers = isNumeric(style) && numbersIn(style);
  return (value) => (numbers && typeof value === "number" ? numbers.format(value) : textOf(value));
}

function formatDate(value: string, withTime: boolean) {
  const isDay = ISO_DATE.exec(value)?.[0] === value;
  const date = new Date(isDay ? `${value}T00:00` : value);
  if (!ISO_DATE.test(value) || Number.isNaN(date.getTime())) return value;
  const timeStyle = withTime && !isDay ? "short" : undefined;
  return dateFormat({ dateStyle: "medium", timeStyle }).format(date);
}

export const formatNumber = (value: number, style: Style, compact = false) =>
  numbersIn(style, compact).format(value);

function numbersIn({ format, currency = "USD", decimals }: Style, compact = false) {
  return numberFormat({
    ...(format === "number" && { minimumFractionDigits: decimals }),
    ...(format === "currency" && { style: "currency", currency }),
    ...(format === "percent" && { style: "percent", maximumFractionDigits: 1 }),
    ...(compact && { notation: "compact", maximumSignificantDigits: 4 }),
  });
}

/** The most decimals that any of these numbers is written with, so that a column can line up. */
export function decimalsOf(values: readonly unknown[]): number {
  const decimals = (value: unknown) =>
    typeof value === "number" ? (/\.(\d*?)0*$/.exec(value.toFixed(3))?.[1]?.length ?? 0) : 0;
  return Math.max(0, ...values.map(decimals));
}

// Values as the rich catalog writes them, in the reader's locale.

import { textOf } from "@/model/json";
import type { Formatting } from "./api";

const ISO_DATE = /^\d{4}-\d\d-\d\d(?=$|[T ]\d\d:)/;
const numberFormats = new Map<string, Intl.NumberFormat>();

export const isNumeric = ({ format }: Formatting) =>
  format === "number" || format === "currency" || format === "percent";

/** A value that does not fit its format is written as it is. */
export function formatValue(value: unknown, formatting: Formatting): string {
  if (typeof value === "number" && isNumeric(formatting)) return formatNumber(value, formatting);
  const { format } = formatting;
  if (typeof value !== "string" || (format !== "date" && format !== "datetime"))
    return textOf(value);
  const isDay = ISO_DATE.exec(value)?.[0] === value;
  const date = new Date(isDay ? `${value}T00:00` : value);
  if (!ISO_DATE.test(value) || Number.isNaN(date.getTime())) return value;
  return (format === "datetime" && !isDay ? dateTime : day).format(date);
}

export function formatNumber(
  value: number,
  { format, currency = "USD" }: Formatting,
  compact = false,
) {
  const key = `${format} ${currency} ${compact}`;
  const formatter =
    numberFormats.get(key) ??
    new Intl.NumberFormat(undefined, {
      ...(format === "currency" && { style: "currency", currency }),
      ...(format === "percent" && { style: "percent", maximumFractionDigits: 1 }),
      ...(compact && { notation: "compact", maximumSignificantDigits: 4 }),
    });
  numberFormats.set(key, formatter);
  return formatter.format(value);
}

const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

// The rich catalog's components, as the official renderer binds them. See schemas/catalogs/rich.json.

import {
  AccessibilityAttributesSchema,
  ActionSchema,
  DynamicStringSchema,
  DynamicValueSchema,
} from "@a2ui/web_core/v0_9";
import { z } from "zod";

const common = {
  accessibility: AccessibilityAttributesSchema.optional(),
  weight: z.number().optional(),
};
const words = DynamicStringSchema.optional();
const tone = z.enum(["default", "muted", "positive", "warning", "negative"]).optional();

const Formatting = z.object({
  format: z.enum(["text", "number", "currency", "percent", "date", "datetime"]).optional(),
  currency: z
    .string()
    .regex(/^[A-Z]{3}$/)
    .optional(),
});
export type Formatting = z.infer<typeof Formatting>;

const Series = z.object({ key: z.string(), label: z.string().optional() });
export type Series = z.infer<typeof Series>;

const Column = Series.merge(Formatting);
export type Column = z.infer<typeof Column>;

/** Not a dynamic value, which the renderer would copy whole at each change: see `useRows`. */
const rows = z.object({ path: z.string() });

/** Hidden from the binder, which would resolve it against the table and not against a row. */
const rowScopedAction = z.custom<unknown>((action) => ActionSchema.safeParse(action).success);

function api<Shape extends z.ZodRawShape>(name: string, shape: Shape) {
  return { name, schema: z.object({ ...common, ...shape }).strict() };
}

export const TypographyApi = api("Typography", {
  text: DynamicStringSchema,
  variant: z.enum(["display", "title", "subtitle", "body", "label", "quote", "mono"]).optional(),
  tone,
});

export const CitationCardApi = api("CitationCard", {
  n: z.number().int().min(1),
  source: z.string().optional(),
  title: z.string().optional(),
  quote: z.string().optional(),
});

export const MetricCardApi = api("MetricCard", {
  label: DynamicStringSchema,
  value: DynamicValueSchema,
  ...Formatting.shape,
  delta: words,
  tone,
  description: words,
});

export const CodeBlockApi = api("CodeBlock", {
  code: DynamicStringSchema,
  language: z.string().optional(),
  title: words,
});

export const ChartViewApi = api("ChartView", {
  kind: z.enum(["bar", "line", "pie", "scatter"]),
  data: rows,
  x: z.string(),
  series: z.array(Series).min(1).max(8),
  title: words,
  description: words,
  ...Formatting.shape,
});

export const DataTableApi = api("DataTable", {
  rows,
  columns: z.array(Column).min(1).max(64),
  title: words,
  caption: words,
  pageSize: z.number().int().min(1).max(1000).optional(),
  rowAction: z.object({ label: z.string(), action: rowScopedAction }).optional(),
});

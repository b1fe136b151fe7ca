// The catalog's functions: the official ones, except where a card could misuse them.

import {
  BASIC_FUNCTIONS,
  createFunctionImplementation,
  FormatDateApi,
  FormatDateImplementation,
  FormatStringApi,
  FormatStringImplementation,
  OpenUrlApi,
  RegexApi,
} from "@a2ui/web_core/v0_9";
import { linkUrl } from "@/lib/urls";
import { PAGE_FUNCTIONS } from "./paged";
import { matches } from "./pattern";

let mayOpenUrl = false;

/** Runs a control's action. Only then may `openUrl` open anything, and only once. */
export function asClick(action: () => void) {
  mayOpenUrl = true;
  try {
    action();
  } finally {
    mayOpenUrl = false;
  }
}

const openUrl = createFunctionImplementation(OpenUrlApi, ({ url }) => {
  const target = mayOpenUrl && linkUrl(url);
  mayOpenUrl = false;
  if (target) window.open(target, "_blank", "noopener,noreferrer");
});

const regex = createFunctionImplementation(RegexApi, ({ pattern, value }) =>
  matches(pattern, value),
);

/** A date with no time is a day in the calendar, which no time zone may shift. */
const formatDate = createFunctionImplementation(FormatDateApi, (args, context) => {
  const isDay = args.format !== "ISO" && /^\d{4}-\d\d-\d\d$/.test(String(args.value));
  const value = isDay ? `${args.value}T00:00` : args.value;
  return FormatDateImplementation.execute({ ...args, value }, context) as string;
});

const MAX_NESTED_TEMPLATES = 100;
const templates = { depth: 0, calls: 0 };

/** A template can come from the data and name itself, which would never end. */
const formatString = createFunctionImplementation(FormatStringApi, (args, context) => {
  if (templates.depth === 0) templates.calls = 0;
  if (++templates.calls > MAX_NESTED_TEMPLATES) return "";
  templates.depth++;
  try {
    return FormatStringImplementation.execute(args, context);
  } finally {
    templates.depth--;
  }
});

const SAFER = [openUrl, regex, formatDate, formatString];

export const FUNCTIONS = [...BASIC_FUNCTIONS, ...SAFER, ...PAGE_FUNCTIONS];

// Dates and times: shown in the reader's time zone, and written back without losing it.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { DateTimeInputApi } from "@a2ui/web_core/v0_9";
import { useState } from "react";
import { Input } from "@/components/ui/input";
import { textOf } from "@/model/json";
import { Labelled, useField } from "./field";

type Kind = "date" | "time" | "datetime-local";

const ZONED = /T.*(Z|[+-]\d\d:?\d\d)$/i;

export const DateTimeInputView = createComponentImplementation(
  DateTimeInputApi,
  ({ props, context }) => {
    const field = useField(props, context);
    const { enableDate = false, enableTime = false } = props;
    const kind: Kind = enableDate === enableTime ? "datetime-local" : enableDate ? "date" : "time";
    const value = textOf(field.value);
    // A half-typed year does not survive the trip through a time zone, so it is shown as typed.
    const [typed, setTyped] = useState<{ shown: string; value: string }>();
    return (
      <Labelled field={field}>
        <Input
          {...field.control}
          type={kind}
          value={typed?.value === value ? typed.shown : toInput(value, kind)}
          min={toInput(textOf(props.min), kind) || undefined}
          max={toInput(textOf(props.max), kind) || undefined}
          onChange={({ target: { value: shown } }) => {
            const next = fromInput(shown, kind, value);
            setTyped({ shown, value: next });
            field.set(next);
          }}
        />
      </Labelled>
    );
  },
);

function toInput(value: string, kind: Kind): string {
  const instant = new Date(value);
  const local =
    ZONED.test(value) && !Number.isNaN(instant.getTime())
      ? new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toISOString()
      : value;
  const date = /^\d{4}-\d\d-\d\d/.exec(local)?.[0] ?? "";
  const time = /\d\d:\d\d/.exec(local)?.[0] ?? "";
  if (kind === "datetime-local") return date && `${date}T${time || "00:00"}`;
  return kind === "date" ? date : time;
}

function fromInput(shown: string, kind: Kind, previous: string): string {
  if (!shown || kind === "date") return shown;
  const day = toInput(previous, "date");
  if (kind === "time" && !day) return `${shown}:00`;
  const local = kind === "time" ? `${day}T${shown}:00` : `${shown}:00`;
  if (previous.includes("T") && !ZONED.test(previous)) return local;
  const east = -Math.round(new Date(local).getTimezoneOffset());
  const pad = (part: number) => String(Math.floor(part)).padStart(2, "0");
  return `${local}${east < 0 ? "-" : "+"}${pad(Math.abs(east) / 60)}:${pad(Math.abs(east) % 60)}`;
}

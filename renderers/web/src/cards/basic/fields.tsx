// The text field and the slider.

import { createComponentImplementation, useSignalValue } from "@a2ui/react/v0_9";
import { SliderApi, signal, TextFieldApi } from "@a2ui/web_core/v0_9";
import { type ChangeEvent, use, useMemo, useState } from "react";
import { Input, Textarea } from "@/components/ui/input";
import { Slider } from "@/components/ui/slider";
import { textOf } from "@/model/json";
import { ShowsWholeValues } from "../context";
import { matches } from "../pattern";
import { Labelled, useField } from "./field";

const ALWAYS = signal(true);

export const TextFieldView = createComponentImplementation(TextFieldApi, ({ props, context }) => {
  const { validationRegexp: pattern, variant } = props;
  const showsWhole = use(ShowsWholeValues);
  const [typed, setTyped] = useState("");
  const verdict = useMemo(
    () => (pattern && typed ? matches(pattern, typed) : ALWAYS),
    [pattern, typed],
  );
  const fits = useSignalValue(verdict);
  const field = useField(props, context, fits ? undefined : "This is not in the expected format.");
  const input = {
    ...field.control,
    value: textOf(field.value),
    onChange({ target }: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) {
      field.set(target.value);
      setTyped(target.value);
    },
  };
  return (
    <Labelled field={field}>
      {variant === "longText" ? (
        <Textarea {...input} className={showsWhole ? "max-h-none" : undefined} />
      ) : showsWhole && variant === "shortText" ? (
        <Textarea
          {...input}
          rows={1}
          className="max-h-none min-h-9 resize-none py-1.75"
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      ) : (
        <Input
          {...input}
          type={variant === "obscured" ? "password" : variant === "number" ? "number" : "text"}
          step={variant === "number" ? "any" : undefined}
          // A password manager must not fill a field that a model drew.
          autoComplete={variant === "obscured" ? "new-password" : "off"}
        />
      )}
    </Labelled>
  );
});

export const SliderView = createComponentImplementation(SliderApi, ({ props, context }) => {
  const field = useField(props, context);
  const { min = 0, max } = props;
  const value = Math.min(Math.max(Number(field.value) || 0, min), max);
  const [start] = useState(value);
  return (
    <Labelled
      field={field}
      aside={<span className="font-normal text-muted-foreground tabular-nums">{value}</span>}
    >
      <Slider
        min={min}
        max={max}
        step={stepOf(min, max, start)}
        value={[value]}
        onValueChange={([next = min]) => field.set(next)}
        thumb={field.control}
      />
    </Labelled>
  );
});

/** Whole steps for what looks like a count, and otherwise at least a hundred round ones. */
function stepOf(min: number, max: number, value: number) {
  const range = max - min;
  if (range <= 0 || (range > 1 && [min, max, value].every(Number.isInteger))) return 1;
  return Number(`1e${Math.floor(Math.log10(range)) - 2}`);
}

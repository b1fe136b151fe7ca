// The checkbox and the choice picker.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { CheckBoxApi, ChoicePickerApi } from "@a2ui/web_core/v0_9";
import { useState } from "react";
import { Checkbox, RadioGroup, RadioGroupItem } from "@/components/ui/choice";
import { Input } from "@/components/ui/input";
import { textOf } from "@/model/json";
import { FieldError, Labelled, useField } from "./field";

const OPTION = "flex min-h-6 cursor-pointer items-start gap-2.5 py-0.5 *:first:mt-px";
const CHIP =
  "relative flex min-h-8 cursor-pointer items-center rounded-full border border-input px-3 text-[13px] font-medium outline-offset-2 outline-ring hover:bg-accent has-focus-visible:outline-2 has-aria-checked:border-primary has-aria-checked:bg-primary has-aria-checked:text-primary-foreground";

export const CheckBoxView = createComponentImplementation(CheckBoxApi, ({ props, context }) => {
  const field = useField(props, context);
  return (
    <div {...field.place} data-view="checkbox" className="text-start">
      <label htmlFor={field.id} className={OPTION}>
        <Checkbox
          {...field.control}
          checked={field.value === true}
          onCheckedChange={(next) => field.set(next === true)}
        />
        {field.label && (
          <span id={`${field.id}-label`} className="min-w-0">
            {field.label}
          </span>
        )}
      </label>
      <FieldError field={field} />
    </div>
  );
});

export const ChoicePickerView = createComponentImplementation(
  ChoicePickerApi,
  ({ props, context }) => {
    const field = useField(props, context);
    const [filter, setFilter] = useState("");
    const chosen = [field.value ?? []].flat().map(textOf);
    const isChips = props.displayStyle === "chips";
    const isMultiple = props.variant === "multipleSelection";
    const options = props.options
      .map(({ label, value }, place) => ({
        label: textOf(label),
        value,
        id: `${field.id}-${place}`,
      }))
      .filter(({ label }) => label.toLowerCase().includes(filter.toLowerCase()));

    const control = isChips ? "absolute inset-0 size-full opacity-0 after:hidden" : undefined;
    const items = options.map(({ id, label, value }) => (
      <label key={id} htmlFor={id} className={isChips ? CHIP : OPTION}>
        {isMultiple ? (
          <Checkbox
            id={id}
            className={control}
            checked={chosen.includes(value)}
            onCheckedChange={(isOn) =>
              field.set(isOn ? [...chosen, value] : chosen.filter((other) => other !== value))
            }
          />
        ) : (
          <RadioGroupItem id={id} className={control} value={value} />
        )}
        <span className="min-w-0">{label}</span>
      </label>
    ));
    const className = isChips ? "flex flex-wrap gap-1.5" : "flex min-w-0 flex-col gap-1";
    return (
      <Labelled field={field}>
        {props.filterable && (
          <Input
            type="search"
            aria-label={`Filter ${field.label || "options"}`}
            placeholder="Filter"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
        )}
        {isMultiple ? (
          <fieldset {...field.control} className={className}>
            {items}
          </fieldset>
        ) : (
          <RadioGroup
            {...field.control}
            className={className}
            value={chosen[0] ?? null}
            onValueChange={(value) => field.set([value])}
          >
            {items}
          </RadioGroup>
        )}
        {options.length === 0 && (
          <p className="text-[13px] text-muted-foreground">Nothing matches.</p>
        )}
      </Labelled>
    );
  },
);

// The checkbox and the choice picker.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { CheckBoxApi, ChoicePickerApi } from "@a2ui/web_core/v0_9";
import { use, useState } from "react";
import { Pager, pageOf } from "@/components/pager";
import { Choice } from "@/components/ui/choice";
import { Input } from "@/components/ui/input";
import { textOf } from "@/model/json";
import { ShowsWholeValues } from "../context";
import { FieldError, Labelled, useField } from "./field";

const PAGE_SIZE = 200;

const OPTION = "flex min-h-6 cursor-pointer items-start gap-2.5 py-0.5 *:first:mt-px";
const CHIP =
  "relative flex min-h-8 cursor-pointer items-center rounded-full border border-input px-3 text-[13px] font-medium outline-offset-2 outline-ring hover:bg-accent has-focus-visible:outline-2 has-checked:border-primary has-checked:bg-primary has-checked:text-primary-foreground";

export const CheckBoxView = createComponentImplementation(CheckBoxApi, ({ props, context }) => {
  const field = useField(props, context);
  return (
    <div {...field.place} data-view="checkbox" className="text-start">
      <label htmlFor={field.id} className={OPTION}>
        <Choice
          {...field.control}
          type="checkbox"
          checked={field.value === true}
          onChange={({ target }) => field.set(target.checked)}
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
    const options = props.options.filter(({ label }) =>
      textOf(label).toLowerCase().includes(filter.toLowerCase()),
    );
    // Until the reader turns the page, it is the one that has the first choice.
    const [turnedTo, setPage] = useState<number>();
    const firstChosen = filter ? 0 : options.findIndex(({ value }) => chosen.includes(value));
    const wantedPage = turnedTo ?? Math.floor(Math.max(firstChosen, 0) / PAGE_SIZE);
    const size = use(ShowsWholeValues) ? options.length + 1 : PAGE_SIZE;
    const page = pageOf(wantedPage, size, options.length);

    const items = options.slice(page.first, page.first + size).map(({ label, value }, i) => {
      const id = `${field.id}-${page.first + i}`;
      const others = isMultiple ? chosen.filter((other) => other !== value) : [];
      const checked = isMultiple ? chosen.includes(value) : chosen[0] === value;
      const input = {
        id,
        type: isMultiple ? "checkbox" : "radio",
        name: field.id,
        checked,
        onChange: () => {
          setPage(page.at);
          field.set(checked ? others : [...others, value]);
        },
      } as const;
      return (
        <label key={id} htmlFor={id} className={isChips ? CHIP : OPTION}>
          {isChips ? (
            <input {...input} className="absolute inset-0 size-full cursor-pointer opacity-0" />
          ) : (
            <Choice {...input} />
          )}
          <span className="min-w-0">{textOf(label)}</span>
        </label>
      );
    });
    return (
      <Labelled field={field}>
        {props.filterable && (
          <Input
            type="search"
            aria-label={`Filter ${field.label || "options"}`}
            placeholder="Filter"
            value={filter}
            onChange={({ target }) => {
              setFilter(target.value);
              setPage(undefined);
            }}
          />
        )}
        <fieldset
          {...field.control}
          role={isMultiple ? undefined : "radiogroup"}
          className={isChips ? "flex flex-wrap gap-1.5" : "flex min-w-0 flex-col gap-1"}
        >
          {items}
        </fieldset>
        <Pager page={page} onTurn={setPage} />
        {options.length === 0 && (
          <p className="text-[13px] text-muted-foreground">Nothing matches.</p>
        )}
      </Labelled>
    );
  },
);

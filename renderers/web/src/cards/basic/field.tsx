// What every input shares: a value that can be edited, a label, and errors that wait their turn.

import type { ComponentContext } from "@a2ui/web_core/v0_9";
import { type ReactNode, useId, useState } from "react";
import { childOf, textOf } from "@/model/json";
import { type Common, named, placed } from "../common";

interface FieldProps<T> extends Common {
  label?: unknown;
  value?: unknown;
  setValue: (value: T) => void;
  validationErrors?: string[];
}

export function useField<T>(props: FieldProps<T>, context: ComponentContext, ownError?: string) {
  const id = useId();
  const [isTouched, setTouched] = useState(false);
  // A literal value has no place in the data model, so its edits are kept here.
  const [edit, setEdit] = useState<{ of: unknown; value: T }>();
  const isBound = childOf(context.componentModel.properties.value, "path") !== undefined;
  const error = isTouched ? (props.validationErrors?.[0] ?? ownError) : undefined;
  const label = textOf(props.label);
  const name = named(props);
  return {
    id,
    label,
    error,
    place: placed("field", props),
    value: (edit && edit.of === props.value ? edit.value : props.value) as unknown,
    set(value: T) {
      if (isBound) props.setValue(value);
      else setEdit({ of: props.value, value });
      setTouched(true);
    },
    /** Attributes for the control itself. */
    control: {
      ...name,
      id,
      "aria-label": name["aria-label"] ?? (label ? undefined : context.componentModel.id),
      "aria-labelledby": label && !name["aria-label"] ? `${id}-label` : undefined,
      "aria-invalid": error ? true : undefined,
      "aria-describedby": error ? `${id}-error` : undefined,
    },
  };
}

type Field = Pick<ReturnType<typeof useField>, "id" | "label" | "error" | "place">;
type Props = { field: Field; aside?: ReactNode; children: ReactNode };

export function Labelled({ field, aside, children }: Props) {
  return (
    <div {...field.place} className="flex min-w-0 flex-col gap-1.5 text-start">
      {field.label && (
        <div className="flex justify-between gap-3 text-[13px] font-medium">
          <label id={`${field.id}-label`} htmlFor={field.id} className="min-w-0">
            {field.label}
          </label>
          {aside}
        </div>
      )}
      {children}
      <FieldError field={field} />
    </div>
  );
}

export function FieldError({ field: { id, error } }: { field: Field }) {
  if (!error) return null;
  return (
    <p id={`${id}-error`} className="text-[13px] text-destructive">
      {error}
    </p>
  );
}

// The checkbox and the radio button.

import { CheckIcon } from "lucide-react";
import { Checkbox as CheckboxPrimitive, RadioGroup as RadioPrimitive } from "radix-ui";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

// The pseudo-element widens the target to 24 px.
const BOX =
  "relative grid size-4.5 shrink-0 place-items-center border border-muted-foreground/70 bg-card text-primary-foreground shadow-xs after:absolute after:-inset-1 aria-checked:border-primary aria-checked:bg-primary aria-invalid:border-destructive";

export function Checkbox({ className, ...props }: ComponentProps<typeof CheckboxPrimitive.Root>) {
  return (
    <CheckboxPrimitive.Root className={cn(BOX, "rounded-[5px]", className)} {...props}>
      <CheckboxPrimitive.Indicator>
        <CheckIcon className="size-3" strokeWidth={3.5} />
      </CheckboxPrimitive.Indicator>
    </CheckboxPrimitive.Root>
  );
}

export const RadioGroup = RadioPrimitive.Root;

export function RadioGroupItem({
  className,
  ...props
}: ComponentProps<typeof RadioPrimitive.Item>) {
  return (
    <RadioPrimitive.Item className={cn(BOX, "rounded-full", className)} {...props}>
      <RadioPrimitive.Indicator className="size-1.5 rounded-full bg-current" />
    </RadioPrimitive.Item>
  );
}

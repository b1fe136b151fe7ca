// The checkbox and the radio button. They are the browser's own, so a thousand of them are cheap.

import { CheckIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

export function Choice(props: ComponentProps<"input"> & { type: "checkbox" | "radio" }) {
  const isRadio = props.type === "radio";
  return (
    <span
      className={cn(
        "relative grid size-4.5 shrink-0 place-items-center border border-muted-foreground/70 bg-card text-primary-foreground shadow-xs outline-ring has-checked:border-primary has-checked:bg-primary has-focus-visible:outline-2 has-aria-invalid:border-destructive",
        isRadio ? "rounded-full" : "rounded-[5px]",
      )}
    >
      {/* It is larger than the box, so that the target is 24 px. */}
      <input className="absolute size-6 cursor-pointer opacity-0" {...props} />
      {props.checked &&
        (isRadio ? (
          <span className="size-1.5 rounded-full bg-current" />
        ) : (
          <CheckIcon className="size-3" strokeWidth={3.5} />
        ))}
    </span>
  );
}

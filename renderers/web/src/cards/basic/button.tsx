// Buttons: an event shows as pending until the server has it, and cannot be sent twice.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { ButtonApi } from "@a2ui/web_core/v0_9";
import { type ComponentProps, use, useId } from "react";
import { InsideControl } from "@/components/media";
import { Button } from "@/components/ui/button";
import { Spinner } from "@/components/ui/spinner";
import { cn } from "@/lib/cn";
import { childOf } from "@/model/json";
import { named, placed } from "../common";
import { OpenDialog, Pressing } from "../context";
import { asClick } from "../functions";

const VARIANTS = { default: "outline", primary: "default", borderless: "link" } as const;

interface Props extends ComponentProps<typeof Button> {
  /** The action as the component declares it. */
  declared: unknown;
  run?: () => void;
}

export function ActionButton({ declared, run, disabled, className, children, ...props }: Props) {
  const id = useId();
  const { isClosed, pending, onPress } = use(Pressing);
  const openDialog = use(OpenDialog);
  const isEvent = childOf(declared, "event") !== undefined;
  const mustWait = isEvent && pending !== undefined;
  function press() {
    openDialog?.();
    if (mustWait || !run) return;
    if (isEvent) onPress(id);
    asClick(run);
  }
  return (
    <Button
      {...props}
      className={cn("relative", className)}
      disabled={disabled || (isEvent && isClosed && !openDialog)}
      // Not `disabled`, which would drop the keyboard's focus.
      aria-disabled={mustWait || undefined}
      aria-busy={pending === id || undefined}
      aria-haspopup={openDialog && "dialog"}
      onClick={press}
    >
      <span className={cn("flex min-w-0 items-center", pending === id && "opacity-0")}>
        <InsideControl value>{children}</InsideControl>
      </span>
      {pending === id && <Spinner className="absolute" />}
    </Button>
  );
}

export const ButtonView = createComponentImplementation(
  ButtonApi,
  ({ props, buildChild, context }) => (
    <ActionButton
      {...placed("button", props)}
      {...named(props)}
      variant={VARIANTS[props.variant ?? "default"]}
      className={cn(
        props.variant === "borderless" && "px-1",
        "has-[>span>[data-view=icon]]:px-2.5",
      )}
      declared={context.componentModel.properties.action}
      run={props.action}
      disabled={props.isValid === false}
      title={props.validationErrors?.join(" ") || undefined}
    >
      {buildChild(props.child)}
    </ActionButton>
  ),
);

// The pieces of a conversation: a Message lays out a turn, a Bubble holds its words, and a Marker
// is a line about something that happened.

import { cva, type VariantProps } from "class-variance-authority";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";

type Div = ComponentProps<"div">;

export function Message({ align, className, ...props }: Div & { align?: "end" }) {
  const layout = align ? "items-end gap-1" : "gap-2";
  return <div className={cn("flex min-w-0 flex-col", layout, className)} {...props} />;
}

const bubbleVariants = cva("min-w-0 text-[15px] leading-[1.65] wrap-break-word", {
  variants: {
    variant: {
      ghost: "flex flex-col gap-3",
      muted: "max-w-[85%] rounded-[20px] rounded-br-md bg-muted px-4 py-2 whitespace-pre-wrap",
      destructive:
        "flex gap-2.5 rounded-xl border border-destructive/25 bg-destructive/5 px-3.5 py-2.5 text-sm",
    },
  },
  defaultVariants: { variant: "ghost" },
});

export function Bubble({
  variant,
  className,
  ...props
}: Div & VariantProps<typeof bubbleVariants>) {
  return (
    <div data-slot="bubble" className={cn(bubbleVariants({ variant }), className)} {...props} />
  );
}

export function Marker(props: Div) {
  return (
    <div
      data-slot="marker"
      className="flex min-h-6 max-w-full min-w-0 items-center gap-2 text-[13px] text-muted-foreground [&>svg]:size-3.5 [&>svg]:shrink-0"
      {...props}
    />
  );
}

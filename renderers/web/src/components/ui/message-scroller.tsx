// shadcn's MessageScroller primitive, styled: it follows new content until the reader scrolls away.

import { MessageScroller as Primitive } from "@shadcn/react/message-scroller";
import { ArrowDownIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { cn } from "@/lib/cn";
import { buttonVariants } from "./button";

export const MessageScrollerItem = Primitive.Item;

export function MessageScroller(props: ComponentProps<typeof Primitive.Content>) {
  return (
    <Primitive.Provider autoScroll scrollEdgeThreshold={24}>
      <Primitive.Root className="relative min-h-0 flex-1">
        <Primitive.Viewport
          aria-label="Conversation"
          className="relative size-full overflow-y-auto overscroll-contain -outline-offset-2 sm:[scrollbar-gutter:stable_both-edges]"
        >
          <Primitive.Content
            className="mx-auto flex max-w-3xl flex-col gap-4 px-4 pt-6 pb-8 sm:px-6"
            {...props}
          />
        </Primitive.Viewport>
        <Primitive.Button
          aria-label="Scroll to the end"
          className={cn(
            buttonVariants({ variant: "outline", size: "icon" }),
            "absolute bottom-3 left-1/2 -translate-x-1/2 rounded-full shadow-md data-[active=false]:invisible",
          )}
        >
          <ArrowDownIcon />
        </Primitive.Button>
      </Primitive.Root>
    </Primitive.Provider>
  );
}

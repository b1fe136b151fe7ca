// shadcn's MessageScroller primitive, styled: it follows new content until the reader scrolls away.

import { MessageScroller as Primitive } from "@shadcn/react/message-scroller";
import { ArrowDownIcon } from "lucide-react";
import type { ComponentProps, UIEvent } from "react";
import { cn } from "@/lib/cn";
import { buttonVariants } from "./button";

export const MessageScrollerItem = Primitive.Item;

/** How near to the end, in pixels, counts as being there. */
const EDGE = 24;

/**
 * Just after it has scrolled, the primitive takes any scroll for its own, and goes on believing that
 * it is at the end. It returns there within two frames of a change in size, so a view that stays
 * away, or that a held pointer moves, was moved by the reader. A wheel event tells it so.
 */
async function noticeReader({ currentTarget: view, isTrusted }: UIEvent<HTMLElement>) {
  const { scrollTop, scrollHeight } = view;
  const isMistaken = () =>
    view.scrollHeight - view.scrollTop - view.clientHeight > EDGE &&
    !view.dataset.scrollable?.includes("end");
  if (!isTrusted || !isMistaken()) return;
  const isDragged = view.matches(":active") && !view.querySelector(":active");
  for (let frame = 0; frame < 3 && !isDragged; frame++) await new Promise(requestAnimationFrame);
  if (!isMistaken() || view.scrollTop > scrollTop || view.scrollHeight !== scrollHeight) return;
  view.dispatchEvent(new WheelEvent("wheel", { bubbles: true }));
  view.dispatchEvent(new Event("scroll"));
}

export function MessageScroller(props: ComponentProps<typeof Primitive.Content>) {
  return (
    <Primitive.Provider autoScroll scrollEdgeThreshold={EDGE}>
      <Primitive.Root className="relative min-h-0 flex-1">
        <Primitive.Viewport
          aria-label="Conversation"
          onScroll={noticeReader}
          className="relative size-full scroll-pt-8 overflow-y-auto overscroll-contain -outline-offset-2 sm:[scrollbar-gutter:stable_both-edges]"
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

// Which part of a long list is on show, and the buttons that turn its pages.

import {
  ChevronLeftIcon,
  ChevronRightIcon,
  ChevronsLeftIcon,
  ChevronsRightIcon,
} from "lucide-react";
import { Button } from "./ui/button";

export type Page = ReturnType<typeof pageOf>;

/** The page that is wanted, or the last one if the list has become too short for it. */
export function pageOf(wanted: number, size: number, total: number) {
  const last = Math.max(Math.ceil(total / size) - 1, 0);
  const at = Math.min(wanted, last);
  const first = at * size;
  return { at, last, first, count: Math.min(size, total - first), total };
}

/** Takes the reader, and the keyboard, to the start of a page that begins above the screen. */
function goToStart(button: Element) {
  const view = button.closest<HTMLElement>("[data-view]:not([data-view=pager])");
  const list = view?.querySelector<HTMLElement>(":scope > :is(ul, fieldset, section)") ?? view;
  if (!list || list.getBoundingClientRect().top >= 0) return;
  if (list.tabIndex < 0) list.setAttribute("tabindex", "-1");
  list.scrollIntoView();
  list.focus({ preventScroll: true });
}

export function Pager({ page, onTurn }: { page: Page; onTurn: (to: number) => void }) {
  const { at, last, first, count, total } = page;
  if (last === 0) return null;
  const turns = [
    { name: "First page", Icon: ChevronsLeftIcon, to: 0 },
    { name: "Previous page", Icon: ChevronLeftIcon, to: Math.max(at - 1, 0) },
    { name: "Next page", Icon: ChevronRightIcon, to: Math.min(at + 1, last) },
    { name: "Last page", Icon: ChevronsRightIcon, to: last },
  ];
  return (
    <div
      data-view="pager"
      className="ml-auto flex items-center justify-end text-xs text-muted-foreground"
    >
      <p aria-live="polite" className="mr-2 tabular-nums">
        {(first + 1).toLocaleString()}–{(first + count).toLocaleString()} of{" "}
        {total.toLocaleString()}
      </p>
      {turns.map(({ name, Icon, to }) => (
        <Button
          key={name}
          variant="ghost"
          size="icon"
          className="size-7 aria-disabled:opacity-40"
          aria-label={name}
          aria-disabled={to === at}
          onClick={({ currentTarget }) => {
            if (to !== at) goToStart(currentTarget);
            onTurn(to);
          }}
        >
          <Icon />
        </Button>
      ))}
    </div>
  );
}

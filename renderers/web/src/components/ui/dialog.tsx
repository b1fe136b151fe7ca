// A modal dialog on the browser's own element, which traps and returns focus and handles Escape.
// Radix's would inject a style element, which the Content-Security-Policy refuses.

import { XIcon } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { cn } from "@/lib/cn";
import { Button } from "./button";

const PLACES = {
  center: "m-auto w-[min(28rem,100vw-2rem)] rounded-2xl border bg-card p-6 pr-12",
  left: "mr-auto h-dvh max-h-none w-[min(20rem,88vw)] border-r bg-sidebar pt-9",
  right: "ml-auto h-dvh max-h-none w-[min(22rem,88vw)] border-l bg-sidebar pt-9",
};

interface Props {
  label: string;
  place?: keyof typeof PLACES;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is mounted. */
export function Dialog({ label, place = "center", onClose, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      aria-label={label}
      closedby="any"
      onClose={({ target }) => target === ref.current && !ref.current.open && onClose()}
      className={cn("text-foreground shadow-2xl backdrop:bg-black/45", PLACES[place])}
    >
      {children}
      <Button
        variant="ghost"
        size="icon"
        aria-label="Close"
        className="absolute top-2 right-2"
        onClick={onClose}
      >
        <XIcon />
      </Button>
    </dialog>
  );
}

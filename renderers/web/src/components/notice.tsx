// A message that has a whole pane to itself.

import type { LucideIcon } from "lucide-react";
import type { PropsWithChildren } from "react";

type Props = PropsWithChildren<{ icon: LucideIcon; title: string }>;

export function Notice({ icon: Icon, title, children }: Props) {
  return (
    <div className="m-auto flex w-full max-w-sm min-w-0 flex-col items-center gap-2.5 p-6 text-center wrap-anywhere text-muted-foreground [&_code]:text-[0.92em] [&_code]:text-foreground">
      <span className="mb-1 grid size-11 place-items-center rounded-xl border bg-card shadow-xs">
        <Icon className="size-5" />
      </span>
      <h2 className="text-base font-semibold text-foreground">{title}</h2>
      {children}
    </div>
  );
}

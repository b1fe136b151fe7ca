// The parts that the panes are made of.

import type { LucideIcon } from "lucide-react";
import type { PropsWithChildren } from "react";

type Props = PropsWithChildren<{ title: string; aside?: string }>;

export function Section({ title, aside, children }: Props) {
  return (
    <section>
      <div className="mb-2 flex justify-between text-xs text-muted-foreground">
        <h3 className="font-medium">{title}</h3>
        <span className="tabular-nums">{aside}</span>
      </div>
      {children}
    </section>
  );
}

export function Empty({ icon: Icon, children }: { icon: LucideIcon; children: string }) {
  return (
    <p className="flex flex-col items-center gap-3 px-4 pt-12 text-center text-balance text-muted-foreground">
      <Icon className="size-5" />
      {children}
    </p>
  );
}

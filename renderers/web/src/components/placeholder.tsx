// Stands where something cannot be drawn, and names it.

import { SquareDashedIcon } from "lucide-react";
import type { ReactNode } from "react";

export function Placeholder({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div
      data-view="placeholder"
      className="flex items-start gap-2.5 rounded-lg border border-dashed border-input px-3 py-2.5 text-[13px] leading-5 text-muted-foreground"
    >
      <SquareDashedIcon className="mt-0.5 size-4 shrink-0" />
      <p className="line-clamp-4 min-w-0 wrap-anywhere">
        <span className="font-mono font-medium text-foreground">{name}</span> {children}
      </p>
    </div>
  );
}

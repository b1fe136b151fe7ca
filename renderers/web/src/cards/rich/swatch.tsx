// A series' colour beside its name.

import { colourOf } from "./chart-data";

export function Swatch({ place, children }: { place: number; children: string }) {
  return (
    <span className="flex min-w-0 items-center gap-1.5">
      <span className="size-2.5 shrink-0 rounded-[3px]" style={{ background: colourOf(place) }} />
      <span className="truncate">{children}</span>
    </span>
  );
}

// A table that scrolls sideways inside its own frame. `styles.css` has the look of its cells.

import type { ReactNode } from "react";

export function Table({ label, children }: { label: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section aria-label={label} tabIndex={0} className="relative overflow-x-auto -outline-offset-2">
      <table className="w-full text-[13px] leading-5">{children}</table>
    </section>
  );
}

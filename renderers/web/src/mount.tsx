// Starts React. This file is bundled with it, so that React is set up by a script of its own.

import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";

export function mount(page: ReactNode) {
  createRoot(document.getElementById("root") as HTMLElement).render(
    <StrictMode>{page}</StrictMode>,
  );
}

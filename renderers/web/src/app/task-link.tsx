// A real link to a task, which a plain click follows without loading the page again.

import type { ComponentProps, MouseEvent } from "react";
import { hrefWith, navigate } from "./route";

/** With no `task`, it leads to a new one. */
export function TaskLink({ task, ...props }: ComponentProps<"a"> & { task?: string }) {
  function follow(event: MouseEvent) {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate({ task });
  }
  return <a href={hrefWith({ task })} onClick={follow} {...props} />;
}

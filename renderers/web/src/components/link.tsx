// A link out of the page, or only its words if its URL is not permitted.

import { type ReactNode, use } from "react";
import { linkUrl } from "@/lib/urls";
import { InsideControl } from "./media";

export function Link({ href, children }: { href: string; children: ReactNode }) {
  const url = linkUrl(href);
  if (use(InsideControl) || !url) return children;
  return (
    <a
      href={url.href}
      title={url.href}
      target="_blank"
      rel="noopener noreferrer"
      className="text-brand underline decoration-brand/40 underline-offset-2 hover:decoration-brand"
    >
      <InsideControl value>{children}</InsideControl>
    </a>
  );
}

// The page's address is its state: which harness, which task, and as whom.

import { remembered } from "@/lib/storage";
import { Store } from "@/lib/store";
import { webUrl } from "@/lib/urls";

type Change = Partial<Record<"server" | "task" | "participant" | "fixture", string>>;

export interface Route extends Change {
  /** Counts navigations. Naming the task that a first message made is not one. */
  readonly visit: number;
}

export const route = new Store(read(0));

addEventListener("popstate", () => show(route.value.visit + 1));

export function hrefWith(change: Change): string {
  const query = new URLSearchParams(location.search);
  for (const [key, value] of Object.entries(change)) {
    if (value) query.set(key, value);
    else query.delete(key);
  }
  return query.size > 0 ? `${location.pathname}?${query}` : location.pathname;
}

export function navigate(change: Change) {
  const href = hrefWith(change);
  if (href === location.pathname + location.search) return;
  history.pushState(null, "", href);
  show(route.value.visit + 1);
}

export function nameTask(task: string) {
  history.replaceState(null, "", hrefWith({ task }));
  show(route.value.visit);
}

/** `?server=`, else the one last entered in this browser, else the one that served the page. */
export function serverOf({ server, fixture }: Route): string {
  const own = new URL(location.pathname.replace(/ui\/(index\.html)?$/, ""), location.origin).href;
  return fixture === "controls" ? own : (server ?? remembered.get("server") ?? own);
}

/** A harness's address as a person types it, made into the base URL that the SDK needs. */
export function baseUrlOf(text: string): string | undefined {
  const url = webUrl(text.includes("://") ? text : `${schemeFor(text)}//${text}`);
  return url && `${url.origin}${url.pathname.replace(/\/(ui\/?)?$/, "")}/`;
}

const schemeFor = (host: string) =>
  /^(localhost|127\.[\d.]+|\[::1\])([:/]|$)/.test(host) ? "http:" : location.protocol;

function show(visit: number) {
  route.set(read(visit));
  route.publish();
}

function read(visit: number): Route {
  const given = [...new URLSearchParams(location.search)].filter(([, value]) => value);
  return { ...Object.fromEntries(given), visit };
}

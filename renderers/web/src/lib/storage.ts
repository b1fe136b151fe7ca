// What the browser remembers. Storage can be blocked or full, and the page then does without.

function open(area: "localStorage" | "sessionStorage") {
  return {
    get(key: string): string | undefined {
      try {
        return window[area].getItem(`tiny-harness:${key}`) ?? undefined;
      } catch {
        return undefined;
      }
    },
    /** An empty value removes the key. */
    set(key: string, value: string | undefined) {
      try {
        if (value) window[area].setItem(`tiny-harness:${key}`, value);
        else window[area].removeItem(`tiny-harness:${key}`);
      } catch {}
    },
  };
}

export const remembered = open("localStorage");

/** Storing a longer value would slow each key press, so it waits for a pause or for the page to go. */
const LONG = 50_000;
const PAUSE_MS = 500;
const session = open("sessionStorage");
const waiting = new Map<string, string>();
let timer: number | undefined;

function flush() {
  for (const [key, value] of waiting) session.set(key, value);
  waiting.clear();
}
addEventListener("pagehide", flush);

/** Survives a reload and ends with the tab. */
export const perTab = {
  get: (key: string) => waiting.get(key) ?? session.get(key),
  set(key: string, value = "") {
    waiting.set(key, value);
    clearTimeout(timer);
    if (value.length < LONG) flush();
    else timer = window.setTimeout(flush, PAUSE_MS);
  },
};

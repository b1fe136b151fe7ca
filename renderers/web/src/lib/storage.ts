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
/** Survives a reload and ends with the tab. */
export const perTab = open("sessionStorage");

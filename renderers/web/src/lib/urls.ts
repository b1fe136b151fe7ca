// Which URLs may become links or media. Any other is inert text.

export function linkUrl(text: string): URL | undefined {
  if (!URL.canParse(text)) return undefined;
  const url = new URL(text);
  return ["http:", "https:", "mailto:"].includes(url.protocol) ? url : undefined;
}

export function webUrl(text: string): URL | undefined {
  const url = linkUrl(text);
  return url?.protocol === "mailto:" ? undefined : url;
}

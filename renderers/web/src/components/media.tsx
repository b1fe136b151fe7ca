// Remote media, which loads only from a trusted host or when the person asks: a request alone can
// carry what the model knows to whoever wrote the URL.

import { ImageIcon, ImageOffIcon, type LucideIcon } from "lucide-react";
import { createContext, type ReactNode, use, useState } from "react";
import { cn } from "@/lib/cn";
import { webUrl } from "@/lib/urls";

/** The hosts whose media loads without asking. */
export const MediaHosts = createContext<readonly string[]>([]);
/** True inside a button or link, where nothing else may take a click. */
export const InsideControl = createContext(false);

const requested = new Set<string>();

const TILE =
  "flex items-center justify-center gap-x-2.5 gap-y-1.5 overflow-hidden bg-linear-to-br from-brand/10 via-muted to-muted p-2 text-center text-xs leading-4 text-muted-foreground [&>svg]:size-5 [&>svg]:shrink-0 @max-[5rem]/media:p-0 @max-[5rem]/media:[&>svg]:size-4";

interface Props {
  url: string;
  noun: "image" | "video" | "audio";
  description: string;
  icon: LucideIcon;
  className?: string;
  children: (source: { src: string; onError: () => void }) => ReactNode;
}

export function MediaGate({ url, noun, description, icon: Icon, className, children }: Props) {
  const hosts = use(MediaHosts);
  const isInert = use(InsideControl);
  const [asked, setAsked] = useState<string>();
  const [broken, setBroken] = useState<string>();
  const target = webUrl(url);
  const tile = cn(TILE, noun !== "audio" && "flex-col", className);
  const words = "relative max-w-full @max-[5rem]/media:sr-only";

  if (!target || broken === url) {
    const why = target ? `The ${noun} did not load` : url.slice(0, 120) || `No ${noun}`;
    return (
      <span className={cn(tile, "relative")} title={why}>
        <ImageOffIcon />
        <span className={cn(words, "line-clamp-2 wrap-anywhere")}>{why}</span>
      </span>
    );
  }
  const isTrusted = hosts.some((host) =>
    [target.host, target.hostname].includes(host.toLowerCase()),
  );
  if (isTrusted || asked === url || requested.has(url)) {
    return children({ src: target.href, onError: () => setBroken(url) });
  }
  if (isInert) {
    return (
      <span className={tile} role="img" aria-label={description || noun}>
        <Icon />
      </span>
    );
  }
  const load = () => {
    requested.add(url);
    setAsked(url);
  };
  return (
    <button
      type="button"
      className={cn(tile, "relative hover:from-brand/20")}
      title={target.href}
      onClick={load}
    >
      <Icon />
      <span className={words}>
        <span className="block font-medium text-foreground">Load {noun}</span>{" "}
        <span className="block truncate">{target.host}</span>
        {description && <span className="sr-only">: {description}</span>}
      </span>
    </button>
  );
}

interface ImageProps extends Pick<Props, "url" | "description" | "className"> {
  /** Replaces `className` while the image is not loaded. */
  tileClassName?: string;
}

export function RemoteImage({ className, tileClassName = className, ...props }: ImageProps) {
  return (
    <MediaGate noun="image" icon={ImageIcon} className={tileClassName} {...props}>
      {(source) => <img {...source} alt={props.description} className={className} />}
    </MediaGate>
  );
}

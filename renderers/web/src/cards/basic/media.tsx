// Images, video and audio, each behind the gate for remote media.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { AudioPlayerApi, ImageApi, VideoApi } from "@a2ui/web_core/v0_9";
import { AudioLinesIcon, CirclePlayIcon } from "lucide-react";
import { MediaGate, RemoteImage } from "@/components/media";
import { cn } from "@/lib/cn";
import { textOf } from "@/model/json";
import { named, placed } from "../common";

// Each has a size before it loads, so loading moves nothing.
const SIZES = {
  icon: "size-6 rounded-md",
  avatar: "size-11 rounded-full",
  smallFeature: "size-24 rounded-xl",
  mediumFeature: "h-44 w-full rounded-xl [[data-flow=row]>&]:size-16",
  largeFeature: "h-72 w-full rounded-xl",
  header: "h-40 w-full rounded-xl",
};
const FITS = {
  contain: "object-contain",
  cover: "object-cover",
  fill: "object-fill",
  none: "object-none",
  scaleDown: "object-scale-down",
};

export const ImageView = createComponentImplementation(ImageApi, ({ props }) => {
  const { variant = "mediumFeature", fit = "cover" } = props;
  return (
    <div {...placed("image", props)} className={cn("@container/media shrink-0", SIZES[variant])}>
      <RemoteImage
        url={textOf(props.url)}
        description={textOf(props.description) || (named(props)["aria-label"] ?? "")}
        className={cn("size-full rounded-[inherit]", FITS[fit])}
      />
    </div>
  );
});

export const VideoView = createComponentImplementation(VideoApi, ({ props }) => (
  <div {...placed("video", props)} className="w-full min-w-48">
    <Player kind="video" url={textOf(props.url)} label={named(props)["aria-label"] ?? ""} />
  </div>
));

export const AudioPlayerView = createComponentImplementation(AudioPlayerApi, ({ props }) => {
  const description = textOf(props.description);
  const label = named(props)["aria-label"] ?? description;
  return (
    <div {...placed("audio", props)} className="flex w-full min-w-40 flex-col gap-1.5">
      {description && <p className="text-[13px] text-muted-foreground">{description}</p>}
      <Player kind="audio" url={textOf(props.url)} label={label} />
    </div>
  );
});

function Player({
  kind: Kind,
  url,
  label,
}: {
  kind: "video" | "audio";
  url: string;
  label: string;
}) {
  const [icon, tile, look] =
    Kind === "video"
      ? [
          CirclePlayIcon,
          "aspect-video w-full rounded-xl",
          "aspect-video w-full rounded-xl bg-black",
        ]
      : [AudioLinesIcon, "h-12 w-full justify-start rounded-xl px-3.5 text-start", "h-12 w-full"];
  return (
    <MediaGate url={url} noun={Kind} description={label} icon={icon} className={tile}>
      {(source) => (
        <Kind {...source} controls preload="metadata" aria-label={label || Kind} className={look} />
      )}
    </MediaGate>
  );
}

// The catalog's icons, drawn with lucide.

import { createComponentImplementation } from "@a2ui/react/v0_9";
import { IconApi } from "@a2ui/web_core/v0_9";
import * as lucide from "lucide-react";
import { use } from "react";
import { InsideControl } from "@/components/media";
import { childOf, textOf } from "@/model/json";
import { named, placed } from "../common";

export const ICONS = new Map(
  Object.entries({
    accountCircle: lucide.CircleUser,
    add: lucide.Plus,
    arrowBack: lucide.ArrowLeft,
    arrowForward: lucide.ArrowRight,
    attachFile: lucide.Paperclip,
    calendarToday: lucide.Calendar,
    call: lucide.PhoneCall,
    camera: lucide.Camera,
    check: lucide.Check,
    close: lucide.X,
    delete: lucide.Trash,
    download: lucide.Download,
    edit: lucide.Pencil,
    error: lucide.CircleAlert,
    event: lucide.CalendarDays,
    fastForward: lucide.FastForward,
    favorite: lucide.Heart,
    favoriteOff: lucide.HeartOff,
    folder: lucide.Folder,
    help: lucide.CircleQuestionMark,
    home: lucide.House,
    info: lucide.Info,
    locationOn: lucide.MapPin,
    lock: lucide.Lock,
    lockOpen: lucide.LockOpen,
    mail: lucide.Mail,
    menu: lucide.Menu,
    moreHoriz: lucide.Ellipsis,
    moreVert: lucide.EllipsisVertical,
    notifications: lucide.Bell,
    notificationsOff: lucide.BellOff,
    pause: lucide.Pause,
    payment: lucide.CreditCard,
    person: lucide.User,
    phone: lucide.Phone,
    photo: lucide.Image,
    play: lucide.Play,
    print: lucide.Printer,
    refresh: lucide.RefreshCw,
    rewind: lucide.Rewind,
    search: lucide.Search,
    send: lucide.Send,
    settings: lucide.Settings,
    share: lucide.Share2,
    shoppingCart: lucide.ShoppingCart,
    skipNext: lucide.SkipForward,
    skipPrevious: lucide.SkipBack,
    star: lucide.Star,
    starHalf: lucide.StarHalf,
    starOff: lucide.StarOff,
    stop: lucide.Square,
    upload: lucide.Upload,
    visibility: lucide.Eye,
    visibilityOff: lucide.EyeOff,
    volumeDown: lucide.Volume1,
    volumeMute: lucide.Volume,
    volumeOff: lucide.VolumeOff,
    volumeUp: lucide.Volume2,
    warning: lucide.TriangleAlert,
    // Not in the catalog, but bound in its official examples.
    arrowUpward: lucide.ArrowUp,
    directionsRun: lucide.Footprints,
    priorityHigh: lucide.Flag,
    trendingUp: lucide.TrendingUp,
  }),
);

export const IconView = createComponentImplementation(IconApi, ({ props }) => {
  const svgPath = childOf(props.name, "svgPath");
  // Bound data often spells a name as Material does, such as calendar_today.
  const name = svgPath
    ? "icon"
    : textOf(props.name).replace(/_(.)/g, (_, first) => first.toUpperCase());
  const Icon = ICONS.get(name) ?? lucide.CircleDot;
  // Beside text an icon is decoration, but in a button it may be the only name there is.
  const words = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const isInControl = use(InsideControl);
  const label = named(props)["aria-label"] ?? (isInControl ? words : undefined);
  return (
    <span {...placed("icon", props)} {...(label && { role: "img", "aria-label": label })}>
      {svgPath ? (
        <svg viewBox="0 0 24 24" fill="currentColor" aria-hidden="true">
          <path d={textOf(svgPath)} />
        </svg>
      ) : (
        <Icon />
      )}
    </span>
  );
});

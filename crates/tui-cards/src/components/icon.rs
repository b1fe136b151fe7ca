//! Icons as glyphs that need no special font and are never drawn as emoji.

use super::{Node, words};
use crate::tree::Props;

pub(super) fn read(props: &mut Props) -> Node {
    words::literal(glyph(&props.text("name")), props.theme().accent)
}

fn glyph(name: &str) -> &'static str {
    match name {
        "accountCircle" => "◉",
        "add" => "+",
        "arrowBack" => "←",
        "arrowForward" => "→",
        "attachFile" => "⊂",
        "calendarToday" => "▦",
        "call" => "✆",
        "camera" => "◘",
        "check" => "✓",
        "close" => "✕",
        "delete" => "⌫",
        "download" => "⇩",
        "edit" => "✎",
        "error" => "⊗",
        "event" => "◷",
        "fastForward" => "▸▸",
        "favorite" => "♥",
        "favoriteOff" => "♡",
        "folder" => "▱",
        "help" => "?",
        "home" => "⌂",
        "info" => "ⓘ",
        "locationOn" => "⌖",
        "lock" => "⊠",
        "lockOpen" => "⊡",
        "mail" => "✉",
        "menu" => "≡",
        "moreHoriz" => "⋯",
        "moreVert" => "⋮",
        "notifications" => "⍾",
        "notificationsOff" => "⍾×",
        "pause" => "▮▮",
        "payment" => "▭",
        "person" => "☺",
        "phone" => "☏",
        "photo" => "▨",
        "play" => "►",
        "print" => "⎙",
        "refresh" => "↻",
        "rewind" => "◂◂",
        "search" => "⌕",
        "send" => "➤",
        "settings" => "⚙",
        "share" => "⇗",
        "shoppingCart" => "⊔",
        "skipNext" => "▸|",
        "skipPrevious" => "|◂",
        "star" => "★",
        "starHalf" => "✫",
        "starOff" => "☆",
        "stop" => "■",
        "upload" => "⇧",
        "visibility" => "⊙",
        "visibilityOff" => "⊘",
        "volumeDown" => "♪-",
        "volumeMute" => "♪",
        "volumeOff" => "♪×",
        "volumeUp" => "♪+",
        "warning" => "⚠",
        // Not in the catalog, but Material names that agents bind to.
        "arrow_upward" | "trending_up" => "↑",
        "arrow_downward" | "trending_down" => "↓",
        "priority_high" => "!",
        // An SVG path, or a name from another icon set.
        _ => "◆",
    }
}

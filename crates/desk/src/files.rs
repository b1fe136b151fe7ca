//! The example agent's folder, as `init` writes it.

use std::borrow::Cow;

use rust_embed::Embed;

#[derive(Embed)]
#[folder = "agent"]
#[exclude = "*.db*"]
struct Agent;

#[derive(Embed)]
#[folder = "../../docs"]
#[prefix = "manual/"]
#[include = "*.md"]
#[exclude = "*/*"]
struct Manual;

type File = (Cow<'static, str>, Cow<'static, [u8]>);

/// Each file's relative path, with `/` between folders, and its content.
pub fn files() -> impl Iterator<Item = File> {
    contents::<Agent>().chain(contents::<Manual>())
}

fn contents<Folder: Embed>() -> impl Iterator<Item = File> {
    Folder::iter().filter_map(|path| Folder::get(&path).map(|file| (path, file.data)))
}

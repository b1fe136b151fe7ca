//! The example agent's folder, as `init` writes it.

use std::{borrow::Cow, sync::LazyLock};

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
pub fn files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    static FILES: LazyLock<Vec<File>> =
        LazyLock::new(|| contents::<Agent>().chain(contents::<Manual>()).collect());
    FILES.iter().map(|(path, content)| (&**path, &**content))
}

fn contents<Folder: Embed>() -> impl Iterator<Item = File> {
    Folder::iter().filter_map(|path| Folder::get(&path).map(|file| (path, file.data)))
}

//! The release archive for this machine: the binary, completions, man pages and licences.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    fmt::Write,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use crate::{
    Result, setup,
    shell::{self, command, root},
};

const NAME: &str = "tiny-harness";
/// The files that go in as they are.
const COPIED: [&str; 4] = ["README.md", "CHANGELOG.md", "LICENSE", "schemas/config.json"];

/// With `$TINY_HARNESS` it packs that binary, and builds none.
pub(crate) fn run() -> Result {
    // Without Node the build would only warn, and the archive would have no web UI.
    setup::node_modules(".")?;
    let binary = shell::release_harness()?;
    let file = format!("{NAME}{}", env::consts::EXE_SUFFIX);

    let host = lines(&mut command("rustc --print host-tuple"))?.concat();
    let name = format!("{NAME}-{}-{host}", env!("CARGO_PKG_VERSION"));
    let dist = shell::target().join("dist");
    let folder = dist.join(&name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    copy(&binary, &folder.join(&file))?;
    for path in COPIED.map(Path::new) {
        copy(&root().join(path), &folder.join(path.file_name().unwrap_or_default()))?;
    }
    shell::run(Command::new(folder.join(&file)).arg("manual").arg(&folder))?;
    fs::write(folder.join("THIRD-PARTY-LICENSES.txt"), third_party_licences()?)?;

    // Only Windows' own tar writes a zip file, and Git's may come before it on the PATH.
    let (mut tar, archive) = match env::var_os("SystemRoot").filter(|_| cfg!(windows)) {
        Some(system) => (Command::new(Path::new(&system).join("System32/tar.exe")), "zip"),
        None => (Command::new("tar"), "tar.gz"),
    };
    let archive = format!("{name}.{archive}");
    // The variable keeps macOS from adding a `._` file beside each one.
    shell::run(
        tar.args(["-caf", &archive, &name]).current_dir(&dist).env("COPYFILE_DISABLE", "1"),
    )?;
    println!("{}", dist.join(archive).display());
    Ok(())
}

/// The licence files of every crate and npm package in the binary. A text that several share is
/// given once.
fn third_party_licences() -> Result<String> {
    let mut packages = crates()?;
    packages.extend(npm_packages()?);
    packages.insert("The A2UI schemas: Apache-2.0".into(), root().join("schemas/a2ui"));

    let (mut text, mut shared) = (String::new(), BTreeMap::<String, BTreeSet<&str>>::new());
    writeln!(text, "{NAME} is built from this software. The licences' texts follow the list.\n")?;
    for (package, folder) in &packages {
        writeln!(text, "{package}")?;
        let entries = fs::read_dir(folder).map_err(|it| format!("{}: {it}", folder.display()))?;
        for path in entries.flatten().map(|entry| entry.path()).filter(|path| is_licence(path)) {
            let licence = String::from_utf8_lossy(&fs::read(path)?).replace("\r\n", "\n");
            shared.entry(licence.trim().into()).or_default().insert(package);
        }
    }
    for (licence, users) in shared {
        let users = Vec::from_iter(users).join("\n");
        write!(text, "\n{}\n{users}\n\n{licence}\n", "=".repeat(78))?;
    }
    Ok(text)
}

fn is_licence(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let starts = ["license", "licence", "copying", "copyright", "notice", "unlicense"];
    path.is_file() && starts.iter().any(|start| name.starts_with(start))
}

/// Each as `name version: licence`, with its folder.
fn crates() -> Result<BTreeMap<String, PathBuf>> {
    let tree =
        "cargo tree --locked --package tiny-harness --edges normal,no-proc-macro --prefix none";
    let tree = lines(command(tree).args(["--format", "{p}|{l}|"]))?;
    let metadata = "cargo metadata --locked --format-version 1 --filter-platform host-tuple";
    let metadata = lines(&mut command(metadata))?.concat();
    // A registry's crate lies in a folder called `name-version`.
    let manifests = metadata.split("\"manifest_path\":\"").filter_map(|it| it.split('"').next());
    let manifests: Vec<_> = manifests.map(|it| PathBuf::from(it.replace(r"\\", r"\"))).collect();

    let mut crates = BTreeMap::new();
    for line in tree.iter().filter(|line| !line.is_empty() && !line.starts_with(NAME)) {
        let mut fields = line.split('|');
        let (package, licence) =
            (fields.next().unwrap_or_default(), fields.next().unwrap_or_default());
        let name = package.replacen(" v", "-", 1);
        let folder = manifests.iter().filter_map(|it| it.parent()).find(|it| it.ends_with(&name));
        let folder = folder.ok_or_else(|| format!("cannot find the sources of {package}"))?;
        crates.insert(format!("{package}: {licence}"), folder.to_owned());
    }
    Ok(crates)
}

fn npm_packages() -> Result<BTreeMap<String, PathBuf>> {
    let list = "npm ls --all --parseable --long --omit dev --workspace renderers/web";
    let listed = lines(&mut command(list))?;
    // A line is `folder:name@version`, and a folder on Windows has a colon of its own.
    let packages = listed.iter().filter_map(|line| {
        let (modules, rest) = line.rsplit_once("node_modules")?;
        let mut fields = rest.split(':');
        let folder = PathBuf::from(format!("{modules}node_modules{}", fields.next()?));
        Some((format!("{} (npm)", fields.next()?), folder))
    });
    // The workspace's own package is a link.
    Ok(packages.filter(|(_, folder)| !folder.is_symlink()).collect())
}

fn lines(command: &mut Command) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    shell::read(command, |line| lines.push(line.trim_end().to_owned()))?;
    Ok(lines)
}

fn copy(from: &Path, to: &Path) -> Result {
    fs::copy(from, to).map_err(|error| format!("cannot copy {}: {error}", from.display()))?;
    Ok(())
}

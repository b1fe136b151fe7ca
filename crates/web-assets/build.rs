//! Builds the web UI in `OUT_DIR`, or takes a prebuilt one, and writes the table of its files.

use std::error::Error;
use std::fmt::Write;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use flate2::{Compression, read::GzEncoder};
use walkdir::WalkDir;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const PREBUILT: &str = "TINY_HARNESS_UI_DIST";
const APP: &str = "renderers/web";
const APP_SOURCES: [&str; 6] =
    ["index.html", "package.json", "public", "src", "tsconfig.json", "vite.config.ts"];
const LOCKFILE: &str = "package-lock.json";
/// The oldest Node that Vite runs on.
const MIN_NODE: [u32; 2] = [20, 19];

fn main() {
    if let Err(error) = embed() {
        println!("cargo::error=cannot build the web UI: {error}");
        println!("cargo::error=set {PREBUILT} to a built UI, or pass --no-default-features");
    }
}

fn embed() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let dist = match env::var_os(PREBUILT) {
        Some(dist) => prebuilt(root.join(dist))?,
        // Clippy has an `OUT_DIR` of its own, and links nothing.
        None if cfg!(clippy) => page(out.join("absent"), "")?,
        None if has_node() => build(&root, &out.join("workspace"))?,
        None => explain_absence(out.join("absent"))?,
    };
    Ok(fs::write(out.join("assets.rs"), table(&dist, &out)?)?)
}

fn prebuilt(dist: PathBuf) -> Result<PathBuf> {
    println!("cargo::rerun-if-changed={}", dist.display());
    if !dist.join("index.html").is_file() {
        return Err(format!("{PREBUILT} names {}, which has no index.html", dist.display()).into());
    }
    Ok(dist)
}

fn has_node() -> bool {
    let Ok(node) = Command::new("node").args(["-p", "process.versions.node"]).output() else {
        return false;
    };
    let version = String::from_utf8_lossy(&node.stdout);
    version.split('.').map_while(|part| part.parse::<u32>().ok()).ge(MIN_NODE)
        && npm().arg("--version").output().is_ok()
}

/// Works on a copy, because a build script may not write to its sources.
fn build(root: &Path, copy: &Path) -> Result<PathBuf> {
    let sources = APP_SOURCES.map(|name| Path::new(APP).join(name));
    for source in sources.into_iter().chain(["package.json".into(), LOCKFILE.into()]) {
        println!("cargo::rerun-if-changed={}", root.join(&source).display());
        mirror(&root.join(&source), &copy.join(&source))?;
    }
    let lockfile = fs::read(root.join(LOCKFILE))?;
    let installed = copy.join("installed-lock.json");
    if fs::read(&installed).ok().as_ref() != Some(&lockfile) {
        let flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
        run_npm(copy, &[&["ci", "--workspace", APP], &flags[..]].concat())?;
        fs::write(installed, lockfile)?;
    }
    run_npm(copy, &["run", "build", "--workspace", APP])?;
    Ok(copy.join(APP).join("dist"))
}

/// Makes `to` a copy of the file or folder `from`.
fn mirror(from: &Path, to: &Path) -> Result<()> {
    if to.is_dir() {
        fs::remove_dir_all(to)?;
    }
    if from.is_file() {
        fs::create_dir_all(to.parent().unwrap_or(to))?;
        fs::copy(from, to)?;
        return Ok(());
    }
    for entry in fs::read_dir(from).map_err(|error| format!("{}: {error}", from.display()))? {
        let name = entry?.file_name();
        mirror(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn npm() -> Command {
    Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
}

fn run_npm(dir: &Path, args: &[&str]) -> Result<()> {
    // Cargo reads a build script's stdout as instructions, and shows its stderr on failure.
    let status = npm().args(args).current_dir(dir).stdout(io::stderr()).status()?;
    if !status.success() {
        return Err(
            format!("`npm {}` failed ({status}) in {}", args.join(" "), dir.display()).into()
        );
    }
    Ok(())
}

fn explain_absence(dist: PathBuf) -> Result<PathBuf> {
    let [major, minor] = MIN_NODE;
    let why = format!(
        "This build has no web UI, because Node {major}.{minor} or later, with npm, was not found. \
         Install it, run `cargo clean --release -p tiny-harness-web-assets`, and build again."
    );
    println!("cargo::warning={why}");
    println!("cargo::rerun-if-env-changed=PATH");
    page(dist, &why)
}

/// A UI that only says `text`.
fn page(dist: PathBuf, text: &str) -> Result<PathBuf> {
    fs::create_dir_all(&dist)?;
    let page = format!("<!doctype html><html lang=\"en\"><title>tiny-harness</title><p>{text}");
    fs::write(dist.join("index.html"), page)?;
    Ok(dist)
}

/// The Rust expression that `ASSETS` includes. The gzipped files that it names go in `out`.
fn table(dist: &Path, out: &Path) -> Result<String> {
    let mut rows = String::new();
    for (at, entry) in
        WalkDir::new(dist).follow_links(true).sort_by_file_name().into_iter().enumerate()
    {
        let file = entry?.into_path();
        if !file.is_file() {
            continue;
        }
        let name = file.strip_prefix(dist)?.to_string_lossy().replace('\\', "/");
        let mime = mime_guess::from_path(&file).first_or_octet_stream();
        let charset = if mime.type_() == "text" { "; charset=utf-8" } else { "" };
        let (bytes, mut hasher) = (fs::read(&file)?, DefaultHasher::new());
        hasher.write(&bytes);
        let etag = format!("W/\"{:016x}\"", hasher.finish());
        let mut gzipped = "None".to_owned();
        if mime.type_() == "text" {
            let packed = out.join(format!("{at}.gz"));
            let mut encoder = GzEncoder::new(&bytes[..], Compression::default());
            io::copy(&mut encoder, &mut fs::File::create(&packed)?)?;
            gzipped = format!("Some(include_bytes!({packed:?}))");
        }
        writeln!(
            rows,
            "({name:?}, Asset {{ bytes: include_bytes!({file:?}), gzipped: {gzipped}, \
             content_type: \"{mime}{charset}\", etag: {etag:?} }}),"
        )?;
    }
    Ok(format!("&[\n{rows}]"))
}

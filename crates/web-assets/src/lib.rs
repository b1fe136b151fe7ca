//! The web UI, built by npm at compile time and embedded in the binary.

/// The policy to send with every file of the UI.
///
/// Code and styles come from the page's own origin only. Connections stay open to other origins
/// because `?server=` may name any harness, and media because a person may ask for any image.
pub const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; \
    style-src 'self'; font-src 'self'; worker-src 'self'; connect-src 'self' http: https:; \
    img-src 'self' http: https:; media-src http: https:; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

/// One file of the UI.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Asset {
    pub bytes: &'static [u8],
    /// Present for text, so that no request pays for compressing it.
    pub gzipped: Option<&'static [u8]>,
    pub content_type: &'static str,
    /// A validator of the content, with its quotes, ready for the `ETag` header.
    pub etag: &'static str,
}

static ASSETS: &[(&str, Asset)] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// The file at `path` below the UI's root, such as `index.html` or `assets/index-Bq3x.js`.
///
/// The root itself is `index.html`. Names under `assets/` hold a hash of their content, so those
/// files may be cached for ever.
pub fn get(path: &str) -> Option<Asset> {
    let path = match path.trim_start_matches('/') {
        "" => "index.html",
        path => path,
    };
    ASSETS.iter().find(|(name, _)| *name == path).map(|(_, asset)| *asset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_is_the_page() {
        let page = get("index.html").expect("every build has a page");
        assert_eq!(page.content_type, "text/html; charset=utf-8");
        assert_eq!([get(""), get("/")], [Some(page); 2]);
    }

    #[test]
    fn every_script_and_style_is_also_there_gzipped() {
        let is_code = |name: &str| [".html", ".js", ".css"].iter().any(|end| name.ends_with(end));
        for (name, asset) in ASSETS.iter().filter(|(name, _)| is_code(name)) {
            let unpacked = flate2::read::GzDecoder::new(asset.gzipped.expect(name));
            assert_eq!(std::io::read_to_string(unpacked).unwrap().as_bytes(), asset.bytes);
        }
    }

    #[test]
    fn nothing_outside_the_build_is_served() {
        assert_eq!([get("../Cargo.toml"), get("assets"), get("missing.js")], [None; 3]);
    }
}

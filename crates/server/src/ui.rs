//! The web UI under `/ui`: a folder, or the build that is embedded in the binary.

use std::path::Path;

use axum::{
    Router,
    extract::{RawQuery, Request},
    http::{HeaderValue, header},
    middleware::{self, Next},
    response::{Redirect, Response},
    routing::get,
};
use tower_http::{compression::CompressionLayer, services::ServeDir};

#[cfg(feature = "web")]
const POLICY: &str = web_assets::CONTENT_SECURITY_POLICY;
#[cfg(not(feature = "web"))]
const POLICY: &str = "frame-ancestors 'none'";

pub(crate) fn routes<S: Clone + Send + Sync + 'static>(dir: Option<&Path>) -> Router<S> {
    let files = match dir {
        Some(dir) => {
            Router::new().fallback_service(ServeDir::new(dir)).layer(CompressionLayer::new())
        }
        None => Router::new().fallback(get(embedded)),
    };
    let files = files.layer(middleware::from_fn(secure_and_cache));
    Router::new().route("/ui", get(to_the_page)).nest_service("/ui/", files)
}

/// The page's links are relative, so its URL needs the slash. So is this one, for a nested router.
pub(crate) async fn to_the_page(RawQuery(query): RawQuery) -> Redirect {
    Redirect::temporary(&query.map_or("ui/".into(), |query| format!("ui/?{query}")))
}

async fn secure_and_cache(request: Request, next: Next) -> Response {
    let is_hashed = request.uri().path().starts_with("/assets/");
    let mut response = next.run(request).await;
    let is_fixed = is_hashed && response.status().is_success();
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (
            header::CACHE_CONTROL,
            if is_fixed { "public, max-age=31536000, immutable" } else { "no-cache" },
        ),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

#[cfg(feature = "web")]
async fn embedded(request: Request) -> Response {
    use axum::{http::StatusCode, response::IntoResponse};

    let Some(asset) = web_assets::get(request.uri().path()) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, asset.content_type),
        (header::ETAG, asset.etag),
        (header::VARY, "accept-encoding"),
    ];
    if request.headers().get(header::IF_NONE_MATCH).is_some_and(|known| known == asset.etag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    let accepted = request.headers().get(header::ACCEPT_ENCODING).and_then(|it| it.to_str().ok());
    let takes_gzip = accepted.is_some_and(|list| list.split(',').any(|it| it.trim() == "gzip"));
    match asset.gzipped.filter(|_| takes_gzip) {
        Some(gzipped) => (headers, [(header::CONTENT_ENCODING, "gzip")], gzipped).into_response(),
        None => (headers, asset.bytes).into_response(),
    }
}

#[cfg(not(feature = "web"))]
async fn embedded() -> &'static str {
    "This binary was built without the web feature. Set server.ui_dir to a build of the web UI.\n"
}

#[cfg(all(test, feature = "web"))]
#[tokio::test]
async fn the_page_is_gzipped_only_for_those_who_ask() {
    use axum::body::{Body, to_bytes};
    use tower::ServiceExt;

    let page = web_assets::get("").unwrap();
    for (accepted, encoding, expected) in [
        ("br, gzip, zstd", Some("gzip"), page.gzipped.unwrap()),
        ("gzip;q=0", None, page.bytes),
        ("", None, page.bytes),
    ] {
        let request = Request::get("/ui/").header(header::ACCEPT_ENCODING, accepted);
        let response = routes(None).oneshot(request.body(Body::empty()).unwrap()).await.unwrap();
        let named = response.headers().get(header::CONTENT_ENCODING);
        assert_eq!(named.map(|it| it.to_str().unwrap()), encoding);
        assert_eq!(to_bytes(response.into_body(), usize::MAX).await.unwrap(), expected);
    }
}

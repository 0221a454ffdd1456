//! The page's files, which are part of the program.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "src/server/page"]
pub struct PageFiles;

pub fn router() -> Router {
    let mut router = Router::new();

    for name in PageFiles::iter() {
        let content_type = match name.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("html") => "text/html; charset=utf-8",
            _ => continue,
        };
        let Some(file) = PageFiles::get(&name) else { continue };

        let path = format!("/{}", name.trim_end_matches("index.html"));
        router = router.route(&path, get(([(CONTENT_TYPE, content_type)], file.data)));
    }
    router
}

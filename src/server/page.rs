//! The page's files, which are part of the program.

use std::borrow::Cow;

use anyhow::Result;
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use rust_embed::Embed;

use super::replay_file;

#[derive(Embed)]
#[folder = "src/server/page"]
pub struct PageFiles;

/// Those that a browser asks for, by name.
pub fn page_files() -> Result<Vec<(String, Cow<'static, [u8]>)>> {
    let mut files = vec![("replay.txt".into(), replay_file::template()?.into_bytes().into())];

    for name in PageFiles::iter().filter(|name| !name.ends_with(".d.ts") && !name.starts_with("replay/")) {
        files.extend(PageFiles::get(&name).map(|file| (name.into(), file.data)));
    }
    Ok(files)
}

pub fn router() -> Result<Router> {
    let mut router = Router::new();

    for (name, content) in page_files()? {
        let content_type = match name.rsplit('.').next() {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("html") => "text/html; charset=utf-8",
            _ => "text/plain; charset=utf-8",
        };
        let path = format!("/{}", name.trim_end_matches("index.html"));
        router = router.route(&path, get(([(CONTENT_TYPE, content_type)], content)));
    }
    Ok(router)
}

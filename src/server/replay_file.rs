//! A review as one HTML file, which needs no server. It is the page's own modules, joined into one script.

use anyhow::{Context, Result};
use dotzero_engine::page::Replay;

use super::page::PageFiles;

const STYLES: [&str; 4] = ["style/theme.css", "style/layout.css", "style/board.css", "style/parts.css"];
/// Each after those that it needs as it loads. `replay/api.js` stands in for the server.
const MODULES: [&str; 15] = [
    "dom.js",
    "words.js",
    "tasks.js",
    "controls.js",
    "games.js",
    "replay/api.js",
    "board/geometry.js",
    "board/overlays.js",
    "board/board.js",
    "board/stage.js",
    "parts/statements.js",
    "parts/mistake.js",
    "parts/value_graph.js",
    "parts/game_review.js",
    "replay/main.js",
];

/// The review goes after this. The page's `review.js` puts it there too.
const DATA: &str = r#"<script type="application/json" id="replay">"#;

pub fn replay_file(replay: &Replay) -> Result<String> {
    // So that no name can end the element.
    let data = serde_json::to_string(replay)?.replace('<', r"\u003c");
    Ok(template()?.replacen(DATA, &format!("{DATA}{data}"), 1))
}

/// The file without its review.
pub fn template() -> Result<String> {
    let style = joined(&STYLES)?;
    let modules = joined(&MODULES)?;
    let rows = modules
        .lines()
        .filter(|row| !row.starts_with("import "))
        .map(|row| row.trim_start_matches("export "));
    let script = Vec::from_iter(rows).join("\n");

    Ok(format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>A game of Dots and Boxes</title><style>{style}</style></head>
<body><main tabindex="-1"></main><noscript>This page needs JavaScript.</noscript>
{DATA}</script>
<script type="module">{script}</script>
</body></html>
"#
    ))
}

fn joined(names: &[&str]) -> Result<String> {
    let text = |name: &&str| {
        Ok(String::from_utf8(PageFiles::get(name).context("a file of the page is missing")?.data.into())?)
    };
    names.iter().map(text).collect()
}

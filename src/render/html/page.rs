//! Puts the page's data, style and script into one document.

use serde_json::Value;

use crate::render::text;

/// `data` is an [`HtmlData`](super::data::HtmlData) as JSON, which the caller may have redacted.
pub fn document(data: &Value) -> String {
    // No `<` is left in the JSON, so nothing in it can close the script element.
    let json = text::inert_json(data.to_string()).replace('<', "\\u003c");
    format!(
        include_str!("page.html"),
        headline = escaped_text(&data["headline"]),
        advice = escaped_text(&data["advice"]),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        data = json,
        version = env!("CARGO_PKG_VERSION"),
    )
}

/// A JSON string as the text of an element. Quotes are not escaped, so it suits no attribute.
fn escaped_text(value: &Value) -> String {
    let plain = text::plain(value.as_str().unwrap_or_default());
    plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

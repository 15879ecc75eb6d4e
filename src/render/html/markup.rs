//! Writes one page. All text passes through here, and is masked if need be and then escaped.

use serde::Serialize;

use crate::model::redact::Redactor;
use crate::render::text;

pub struct Markup<'a> {
    html: String,
    title: String,
    redactor: Option<&'a mut Redactor>,
}

/// A key figure at the top of a page. `detail` does not repeat `value`.
pub struct Card {
    pub name: &'static str,
    pub value: String,
    pub detail: String,
}

impl<'a> Markup<'a> {
    pub fn new(redactor: Option<&'a mut Redactor>) -> Self {
        Self { html: String::new(), title: String::new(), redactor }
    }

    /// `markup` must hold nothing from a transcript.
    pub fn raw(&mut self, markup: &str) {
        self.html += markup;
    }

    /// Quotes are not escaped, so this suits no attribute.
    pub fn text(&mut self, words: &str) {
        let escaped = self.escaped(words);
        self.html += &escaped;
    }

    fn escaped(&mut self, words: &str) -> String {
        let mut words = words.to_owned();
        if let Some(redactor) = &mut self.redactor {
            redactor.text(&mut words);
        }
        text::plain(&words).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    }

    /// An element that holds only text. `tag` is its name, with any attributes after it.
    pub fn element(&mut self, tag: &str, words: &str) {
        let name = tag.split(' ').next().unwrap_or(tag);
        self.raw(&format!("<{tag}>"));
        self.text(words);
        self.raw(&format!("</{name}>"));
    }

    /// What stands between backticks is set as code.
    pub fn paragraph(&mut self, attributes: &str, words: &str) {
        let escaped = self.escaped(words);
        self.raw(&format!("<p {attributes}>"));
        for (index, piece) in escaped.split('`').enumerate() {
            if index % 2 == 0 {
                self.raw(piece);
            } else {
                self.raw(&format!("<code>{piece}</code>"));
            }
        }
        self.raw("</p>");
    }

    pub fn remark(&mut self, words: &str) {
        self.paragraph("class=faint", words);
    }

    pub fn header(&mut self, title: &str, subtitle: Option<&str>) {
        self.title = self.escaped(title);
        self.raw(&format!("<header><div><h1>{}</h1>", self.title));
        if let Some(subtitle) = subtitle {
            self.element("p class=faint", subtitle);
        }
        self.raw(
            "</div><button id=theme type=button class=scripted>Light / dark</button></header>\n\
             <main><noscript><p>The charts need JavaScript. The figures and tables do not.</p></noscript>",
        );
    }

    pub fn cards(&mut self, cards: &[Card]) {
        self.raw("<div id=figures>");
        for card in cards {
            self.raw("<div>");
            self.element("span class=faint", card.name);
            self.element("strong", &card.value);
            self.element("span class=faint", &card.detail);
            self.raw("</div>");
        }
        self.raw("</div>");
    }

    /// `fill` writes what is under the heading.
    pub fn section(&mut self, id: &str, heading: &str, fill: impl FnOnce(&mut Self)) {
        self.raw(&format!("\n<section id={id}>"));
        self.element("h2", heading);
        fill(self);
        self.raw("</section>");
    }

    /// Sets two sections side by side where there is room.
    pub fn pair(&mut self, fill: impl FnOnce(&mut Self)) {
        self.raw("<div class=pair>");
        fill(self);
        self.raw("</div>");
    }

    /// The place of a chart, and of the words for its chosen point.
    pub fn chart(&mut self, id: &str) {
        self.raw(&format!(
            "<div class=scripted><svg id={id}></svg><p id={id}-readout class=readout></p></div>"
        ));
    }

    /// The document, with `script` to draw `data`.
    pub fn finish(self, data: &impl Serialize, script: &str) -> serde_json::Result<String> {
        let mut data = serde_json::to_value(data)?;
        if let Some(redactor) = self.redactor {
            redactor.value(&mut data);
        }
        // No `<` is left in the JSON, so nothing in it can close the script element.
        let json = text::inert_json(data.to_string()).replace('<', "\\u003c");
        Ok(format!(
            include_str!("assets/page.html"),
            title = self.title,
            style = include_str!("assets/page.css"),
            body = self.html,
            version = env!("CARGO_PKG_VERSION"),
            data = json,
            shared = concat!(include_str!("assets/page.js"), include_str!("assets/chart.js")),
            script = script,
        ))
    }
}

//! Chat messages in OpenAI's shape, as frameworks that log whole prompts hold them.

use super::EventBuilder;
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{ContentKind, Fact, PromptDelta, Removal, RequestShape};
use crate::model::id::Digest;

/// The texts of a string or a list of parts.
pub fn texts(content: Json<'_>) -> Vec<&str> {
    let parts = content.elements().filter_map(|part| part.get("text").or(part).str());
    content.str().into_iter().chain(parts).collect()
}

pub fn images(content: Json<'_>, call: Option<Digest>, builder: &mut EventBuilder) {
    for part in content.elements() {
        let [url, data, inline] = part.pick(["image_url", "data", "inlineData"]);
        if let Some(data) = url.get("url").or(url).or(data).or(inline.get("data")).str() {
            builder.image(data, call);
        }
    }
}

/// Replaces the context by `messages`. Their system prompt stays a part of `startup`.
pub fn restart(messages: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    builder.cut(Removal::All);
    let is_system =
        |message: &Json<'_>| matches!(message.get("role").text(), "system" | "developer");
    let system: Vec<_> = messages
        .elements()
        .filter(is_system)
        .flat_map(|message| texts(message.get("content")))
        .collect();
    if !system.is_empty() {
        let shape = RequestShape { system: builder.size_of(&system), ..RequestShape::default() };
        builder.fact(Fact::RequestShape(Digest::default(), shape));
    }
    messages
        .elements()
        .filter(|message| !is_system(message))
        .for_each(|message| add(message, builder));
}

pub fn add(message: Json<'_>, builder: &mut EventBuilder) {
    let [role, content] = message.pick(["role", "content"]);
    match (role.text(), texts(content)) {
        (_, texts) if texts.is_empty() => {}
        ("user", texts) => builder.prompt(&texts.join("\n")),
        (role, texts) => {
            builder.text(ContentKind::Notice(format!("{role}_message").into()), &texts)
        }
    }
    images(content, None, builder);
}

pub fn values(messages: Json<'_>) -> Vec<serde_json::Value> {
    messages.elements().filter_map(|message| serde_json::to_value(message).ok()).collect()
}

/// Follows the prompts of a format that logs each in full, within one record.
#[derive(Default)]
pub struct Conversation {
    opening: Option<Digest>,
}

impl Conversation {
    /// A prompt that opens as the one before did is taken to extend it, by the reply and the tool
    /// results between them. Any other starts afresh.
    pub fn next(
        &mut self,
        messages: Json<'_>,
        on_main_thread: bool,
        builder: &mut EventBuilder,
    ) -> Option<PromptDelta> {
        let opening = messages.elements().next().map(Json::digest);
        if on_main_thread
            && opening.is_some()
            && std::mem::replace(&mut self.opening, opening) != opening
        {
            restart(messages, builder);
        }
        (builder.wants_text() && messages.is_array())
            .then(|| PromptDelta { messages: values(messages), ..PromptDelta::default() })
    }
}

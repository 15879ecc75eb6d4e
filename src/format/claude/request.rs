//! The client's copies of its API requests. They alone hold the system prompt and tools.

use super::names;
use crate::format::common::builder::EventBuilder;
use crate::format::common::fields::Fields;
use crate::json::Json;
use crate::model::event::{Fact, LogOnly, RequestShape};

pub fn decode(kind: &str, record: Json<'_>, builder: &mut EventBuilder) {
    if !builder.wants_content() {
        return;
    }
    builder.add_log_only(LogOnly::Requests, record);
    let [id, shape_id, shape] = record.pick(["id", "shapeHash", "shape"]);
    let Some(shape_id) = shape_id.id() else { return };
    match kind {
        "api-request" => {
            if let Some(id) = id.id() {
                builder.add_fact(Fact::Request { id, shape: shape_id });
            }
        }
        "api-request-shape" => {
            names::add_startup_parts(shape.get("system"), shape.get("tools"), builder);
            let shape = measure_shape(shape, builder);
            builder.add_fact(Fact::RequestShape(shape_id, shape));
        }
        _ => {}
    }
}

fn measure_shape(shape: Json<'_>, builder: &EventBuilder) -> RequestShape {
    let [system, tools] = shape.pick(["system", "tools"]);
    let system_texts = match system.str() {
        Some(text) => vec![text],
        None => system.elements().filter_map(|block| block.get("text").str()).collect(),
    };
    let mut tool_sizes = Vec::new();
    for tool in tools.elements() {
        let is_sent_in_full = !tool.get("defer_loading").is_true();
        if is_sent_in_full {
            tool_sizes.push((tool.get("name").text().into(), builder.size_of_json(tool)));
        }
    }
    RequestShape {
        system: builder.size_of_texts(&system_texts),
        tools: tool_sizes,
        system_hash: system.digest(),
        tools_hash: tools.digest(),
    }
}

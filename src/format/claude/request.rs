//! The client's copies of its API requests. They alone hold the system prompt and tools.

use crate::format::EventBuilder;
use crate::format::fields::Fields;
use crate::json::Json;
use crate::model::event::{Fact, LogOnly, RequestShape};

pub fn decode(kind: &str, record: Json<'_>, builder: &mut EventBuilder) {
    builder.log_only(LogOnly::Requests, record);
    let [id, shape_id, shape] = record.pick(["id", "shapeHash", "shape"]);
    let Some(shape_id) = shape_id.id().filter(|_| builder.wants_content()) else { return };
    match (kind, id.id()) {
        ("api-request", Some(id)) => builder.fact(Fact::Request { id, shape: shape_id }),
        ("api-request-shape", _) => {
            let [system, tools] = shape.pick(["system", "tools"]);
            let texts = system.elements().filter_map(|block| block.get("text").str());
            let sent_in_full = tools.elements().filter(|tool| !tool.get("defer_loading").is_true());
            let shape = RequestShape {
                system: builder.size_of(&texts.chain(system.str()).collect::<Vec<_>>()),
                tools: sent_in_full
                    .map(|tool| (tool.get("name").text().into(), builder.size_of_json(tool)))
                    .collect(),
                system_hash: system.digest(),
                tools_hash: tools.digest(),
            };
            builder.fact(Fact::RequestShape(shape_id, shape));
        }
        _ => {}
    }
}

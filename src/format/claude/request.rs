//! The client's copies of its API requests. They alone hold the system prompt and tools.

use crate::event::{Fact, LogOnly, Shape};
use crate::format::Sink;
use crate::json::Json;

pub fn decode(kind: &str, record: Json<'_>, sink: &mut Sink) {
    sink.log_only(LogOnly::Requests, record);
    let [id, shape_id, shape] = record.pick(["id", "shapeHash", "shape"]);
    let Some(shape_id) = shape_id.id().filter(|_| sink.wants_content()) else { return };
    match (kind, id.id()) {
        ("api-request", Some(id)) => sink.fact(Fact::Request { id, shape: shape_id }),
        ("api-request-shape", _) => {
            let [system, tools] = shape.pick(["system", "tools"]);
            let texts = system.elements().filter_map(|block| block.get("text").str());
            let sent_in_full = tools.elements().filter(|tool| !tool.get("defer_loading").is_true());
            let shape = Shape {
                system: sink.size_of(&texts.chain(system.str()).collect::<Vec<_>>()),
                tools: sent_in_full
                    .map(|tool| (tool.get("name").text().into(), sink.size_of_json(tool)))
                    .collect(),
                system_hash: system.fingerprint(),
                tools_hash: tools.fingerprint(),
            };
            sink.fact(Fact::Shape(shape_id, shape));
        }
        _ => {}
    }
}

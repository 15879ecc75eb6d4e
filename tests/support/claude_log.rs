//! Writes Claude Code transcripts for tests and benchmarks.
#![allow(dead_code, reason = "each test and benchmark uses a part")]

use serde_json::{Value, json};

pub const SESSION: &str = "c0ffee00-1111-4222-8333-444455556666";
pub const PROJECT: &str = "/home/ada/shop";
/// 2026-03-02T10:00:00Z
pub const START: i64 = 1_772_445_600;

#[derive(Clone)]
pub struct Log {
    pub records: Vec<Value>,
    pub session: String,
    pub cwd: String,
    pub model: &'static str,
    /// The parent of the next record.
    pub tip: Option<String>,
    pub agent: Option<&'static str>,
    pub clock: i64,
    /// What the next turn can read from the cache.
    pub cached: u64,
    pub context: u64,
    /// Makes the ids of one log differ from another's.
    pub salt: String,
}

impl Default for Log {
    fn default() -> Self {
        Self {
            records: Vec::new(),
            session: SESSION.into(),
            cwd: PROJECT.into(),
            model: "claude-opus-4-8",
            tip: None,
            agent: None,
            clock: START,
            cached: 0,
            context: 0,
            salt: String::new(),
        }
    }
}

impl Log {
    pub fn of_agent(agent: &'static str) -> Self {
        Self { agent: Some(agent), salt: agent.into(), ..Self::default() }
    }

    pub fn text(&self) -> String {
        self.records.iter().map(|record| format!("{record}\n")).collect()
    }

    pub fn last(&mut self) -> &mut Value {
        self.records.last_mut().unwrap()
    }

    fn id(&self, prefix: &str) -> String {
        format!("{prefix}_{}{}", self.salt, self.records.len())
    }

    /// Adds a record to the chain, ten seconds after the one before.
    pub fn record(&mut self, kind: &str, members: Value) -> &mut Self {
        let uuid = self.id("uuid");
        let mut record = json!({
            "parentUuid": self.tip.replace(uuid.clone()),
            "isSidechain": self.agent.is_some(),
            "cwd": self.cwd,
            "sessionId": self.session,
            "version": "2.1.150",
            "type": kind,
            "uuid": uuid,
            "timestamp": jiff::Timestamp::from_second(self.clock).unwrap().to_string(),
        });
        if let Some(agent) = self.agent.filter(|agent| !agent.is_empty()) {
            record["agentId"] = agent.into();
        }
        record.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        self.records.push(record);
        self.clock += 10;
        self
    }

    pub fn idle(&mut self, seconds: i64) -> &mut Self {
        self.clock += seconds;
        self
    }

    /// The next turn reads nothing from the cache.
    pub fn cold(&mut self) -> &mut Self {
        self.cached = 0;
        self
    }

    pub fn prompt(&mut self, content: impl Into<Value>) -> &mut Self {
        self.record("user", json!({"message": {"role": "user", "content": content.into()}}))
    }

    /// A turn that reads what the one before cached, and writes the rest of `context`.
    pub fn turn(&mut self, context: u64, output: u64, content: Value) -> &mut Self {
        let read = self.cached.min(context);
        (self.cached, self.context) = (context, context);
        let usage = json!({
            "input_tokens": 0,
            "cache_creation_input_tokens": context - read,
            "cache_read_input_tokens": read,
            "output_tokens": output,
        });
        let stop_reason =
            if content.to_string().contains("tool_use") { "tool_use" } else { "end_turn" };
        let message = json!({
            "model": self.model, "id": self.id("msg"), "type": "message", "role": "assistant",
            "content": content, "stop_reason": stop_reason, "usage": usage,
        });
        self.record("assistant", json!({"message": message}))
    }

    /// A reply of 100 tokens.
    pub fn reply(&mut self, context: u64) -> &mut Self {
        self.turn(context, 100, json!([{"type": "text", "text": "Done."}]))
    }

    /// Several replies, each 100 tokens on from the one before.
    pub fn replies(&mut self, count: u64) -> &mut Self {
        (0..count).fold(self, |log, _| log.reply(log.context + 100))
    }

    /// A call of 100 tokens, and its result.
    pub fn tool(
        &mut self,
        context: u64,
        name: &str,
        input: Value,
        result: impl Into<Value>,
    ) -> &mut Self {
        let id = self.id("toolu");
        let result = result.into();
        self.turn(
            context,
            100,
            json!([{"type": "tool_use", "id": id, "name": name, "input": input}]),
        );
        self.prompt(json!([{"type": "tool_result", "tool_use_id": id, "content": result}]));
        self.last()["toolUseResult"] = json!({"stdout": result, "interrupted": false});
        self
    }

    pub fn bash(&mut self, context: u64, command: &str, result: impl Into<Value>) -> &mut Self {
        self.tool(context, "Bash", json!({"command": command}), result)
    }

    pub fn read(
        &mut self,
        context: u64,
        path: &str,
        lines: std::ops::RangeInclusive<u32>,
    ) -> &mut Self {
        let listing: String =
            lines.map(|line| format!("{line}\tlet total = price * 2;\n")).collect();
        self.tool(context, "Read", json!({"file_path": path}), listing)
    }

    /// Marks the last result as an error.
    pub fn failed(&mut self) -> &mut Self {
        self.last()["message"]["content"][0]["is_error"] = true.into();
        self
    }

    pub fn compact(&mut self, metadata: Value) -> &mut Self {
        self.tip = None;
        self.cold()
            .record("system", json!({"subtype": "compact_boundary", "compactMetadata": metadata}));
        self.prompt(text_of(1000)).last()["isCompactSummary"] = true.into();
        self
    }

    /// A session with some of everything, the same for the same seed.
    pub fn varied(seed: u64, steps: usize) -> Self {
        let mut state = seed;
        let mut random = move |below: u64| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) % below
        };
        let mut log = Self { salt: format!("{seed}x"), ..Self::default() };
        log.prompt("Fix the checkout total.").reply(20_000);
        for _ in 0..steps {
            let context = log.context + random(3000);
            let size = 20 + random(2500);
            let file =
                format!("{}/f{}.rs", ["src", "tests", "../api"][random(3) as usize], random(4));
            match random(16) {
                _ if context > 167_000 => {
                    log.compact(json!({"trigger": "auto", "preTokens": context})).reply(25_000)
                }
                0..=2 => log.read(context, &file, 1..=size as u32 / 12),
                3..=5 => log.bash(context, &format!("cargo test {file}"), text_of(size)),
                6 => log
                    .bash(context, "make", "error: the linker could not find libssl in /usr/lib")
                    .failed(),
                7 => log.tool(
                    context,
                    "Write",
                    json!({"file_path": file, "content": text_of(size)}),
                    "ok",
                ),
                8 => log
                    .idle(random(600) as i64)
                    .cold()
                    .prompt(format!("Now \"ünïcödé\" 😀 {size}\n"))
                    .reply(context),
                9 => log.record(
                    "progress",
                    json!({"data": {"type": "bash_progress", "output": text_of(size)}}),
                ),
                10 => log.reply(context.saturating_sub(random(9000)).max(15_000)),
                11 => log.prompt(json!([image(800, 600)])).reply(context),
                12 => {
                    log.turn(
                        context,
                        1,
                        json!([{"type": "thinking", "thinking": "", "signature": text_of(200)}]),
                    );
                    let mut message = log.last()["message"].clone();
                    message["usage"]["output_tokens"] = size.into();
                    message["content"] = json!([{"type": "text", "text": "So."}]);
                    log.record("assistant", json!({"message": message}))
                }
                13 => {
                    let mut agent =
                        Log { salt: log.id("side"), clock: log.clock, ..Log::of_agent("a1") };
                    let echoed = agent.reply(9000).records.remove(0);
                    log.record("progress", json!({"data": {"type": "agent_progress", "agentId": "a1", "message": echoed}}))
                }
                14 => {
                    let parent = log.tip.clone();
                    log.prompt("Try one way.").reply(context).tip = parent;
                    log.prompt("No, the other.").reply(context)
                }
                _ => log.record(
                    "attachment",
                    json!({"attachment": {"type": "edited_text_file", "snippet": text_of(size)}}),
                ),
            };
        }
        log
    }
}

/// Text that is estimated at `tokens` for Opus 4.8, if that is over 12.
pub fn text_of(tokens: u64) -> String {
    let bytes = (tokens.saturating_sub(12) as f64 * 2.22).round() as usize;
    "test checkout::total ... ok \"cart\"\n".chars().cycle().take(bytes).collect()
}

pub fn image(width: u32, height: u32) -> Value {
    use base64::Engine;
    let header = [
        &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..],
        &width.to_be_bytes(),
        &height.to_be_bytes(),
        &[0; 5601],
    ];
    let data = base64::engine::general_purpose::STANDARD.encode(header.concat());
    json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}})
}

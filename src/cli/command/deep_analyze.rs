//! `ctxrot deep-analyze`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;
use clap::{Args, value_parser};

use crate::cli::app::App;
use crate::cli::exit::Exit;
use crate::cli::session_args::SessionArgs;
use crate::cli::{output, reading, values};
use crate::deep::{
    AnalysisBudget, AnalysisLimits, CompletionClient, DeepAnalyzer, EndpointFlags, Logger,
    ModelEndpoint, OutboundFilter, SessionApi, describe_stop,
};
use crate::metric::analysis::analysis;
use crate::model::figures::{cost, counted, estimated_cost, usd};
use crate::model::overlap;
use crate::model::units::{Tokens, Usd};
use crate::report::deep_analysis::{DeepAnalysis, ReportAuthor};
use crate::session::keep::HistoryWithText;

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot deep-analyze --max-cost 0.50
  ctxrot deep-analyze e93e -q 'Why does it keep searching?'
  ctxrot deep-analyze --api-base http://localhost:8080/v1 \\
    -m qwen --sub-model qwen")]
pub struct DeepAnalyzeArgs {
    #[command(flatten)]
    session: SessionArgs,

    /// A question for the report to answer
    #[arg(short, long, value_name = "TEXT")]
    query: Option<String>,

    /// The model that explores and writes
    #[arg(short, long, default_value = "openai/gpt-5.4")]
    model: String,

    /// The cheaper model that answers llm_query
    #[arg(long, value_name = "MODEL", default_value = "openai/gpt-5.4-mini")]
    sub_model: String,

    /// The most scripts that the model may run
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = value_parser!(u32).range(..=1000))]
    max_iters: u32,

    /// The most calls to llm_query
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(..=10_000))]
    max_calls: u32,

    /// The most to spend, at list prices
    #[arg(long, value_name = "USD", value_parser = values::dollars)]
    max_cost: Option<Usd>,

    /// The longest reply, with its reasoning
    #[arg(long, value_name = "TOKENS", default_value = "8000", value_parser = values::positive_tokens)]
    max_reply_tokens: Tokens,

    /// [default: OPENAI_API_KEY, else API_KEY, else the env file's]
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    api_key: Option<String>,

    /// An OpenAI-compatible server [default: OPENAI_BASE_URL, else OPENAI_API_BASE, else API_BASE,
    /// else the env file's, else OpenAI]
    #[arg(long, value_name = "URL")]
    api_base: Option<String>,

    /// Where else to look for the key and the server [default: .env]
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,

    /// How long one request may take
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u64).range(1..=86_400))]
    timeout: u64,

    /// Do not mask keys, tokens, mail addresses and home folder names
    #[arg(long)]
    no_redact: bool,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Show each script and its output
    #[arg(short, long)]
    verbose: bool,

    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl DeepAnalyzeArgs {
    pub fn run(self, app: &App) -> anyhow::Result<Exit> {
        let settings = app.read_settings()?.redacting(!self.no_redact);
        let prices = &settings.fold.prices;
        let budget =
            AnalysisBudget::new(self.limits(), &self.model, &self.sub_model, prices, app.now())?;

        let location = app.locate(&self.session)?;
        let reader = reading::read_session::<HistoryWithText>(&location, settings)?;
        let read = reader.session()?;
        let stats = read.stats(&app.report_settings());
        let calls = read.calls();
        ensure!(!calls.list.is_empty(), "this session has no model calls to analyze yet");
        let analysis = analysis(&read.profile.session, &calls, &stats.session, overlap::THRESHOLD);
        if !analysis.has_content {
            output::warn(
                "this log holds no replies, so the model will see only figures. In DSPy, record with store_content=True",
            );
        }

        let logger = self.logger();
        let endpoint = ModelEndpoint::resolve(&self.endpoint_flags(), &app.env, logger)?;
        let host = endpoint.host.clone();
        let route = describe_route(&endpoint);
        let filter = OutboundFilter { secrets: endpoint.secrets.clone(), redacts: !self.no_redact };
        let session = SessionApi::new(&stats, &analysis, &calls, filter);
        let client = CompletionClient::new(endpoint, Duration::from_secs(self.timeout), logger);
        let analyzer = DeepAnalyzer::new(session, self.query.as_deref(), client, budget, logger);

        self.announce(&stats.session.id, &route, &analyzer);
        if !self.yes {
            let is_confirmed = output::confirm(&format!("Send it to {host}?"))?;
            if !is_confirmed {
                output::note("nothing was sent");
                return Ok(Exit::Success);
            }
        }

        let result = analyzer.run()?;
        output::show(self.json, &result, || format!("{}\n", result.report))?;
        print_summary(&result);
        Ok(Exit::Success)
    }

    fn limits(&self) -> AnalysisLimits {
        AnalysisLimits {
            iterations: self.max_iters,
            sub_queries: self.max_calls,
            cost: self.max_cost,
            reply: self.max_reply_tokens,
        }
    }

    fn logger(&self) -> Logger {
        Logger {
            on_warning: output::warn,
            on_trace: if self.verbose { Some(output::note) } else { None },
        }
    }

    fn endpoint_flags(&self) -> EndpointFlags<'_> {
        EndpointFlags {
            key: self.api_key.as_deref(),
            base: self.api_base.as_deref(),
            env_file: self.env_file.as_deref(),
            model: &self.model,
        }
    }

    /// Says what would be sent where, and what that is likely to cost.
    fn announce(&self, session_id: &str, route: &str, analyzer: &DeepAnalyzer<'_>) {
        let redaction = if self.no_redact { "NOT redacted" } else { "redacted (best effort)" };
        let estimate = match analyzer.estimate() {
            Ok(range) => format!("~{} to ~{}", usd(range.least), usd(range.most)),
            Err(model) => format!("unknown, as `{model}` has no price"),
        };
        let lines = [
            format!("session {session_id} goes to {route}"),
            format!("Content: {redaction}"),
            format!("Models: {}, and {} for llm_query", self.model, self.sub_model),
            format!("Estimated cost: {estimate}"),
        ];
        output::note(&lines.join("\n"));
    }
}

/// The host, what names it, and the proxy on the way to it.
fn describe_route(endpoint: &ModelEndpoint) -> String {
    let mut parts = vec![endpoint.host.clone()];
    if let Some(source) = &endpoint.named_by {
        parts.push(format!("named by {source}"));
    }
    if let Some(chosen) = &endpoint.proxy {
        parts.push(format!("through the proxy in {}", chosen.variable));
    }
    parts.join(", ")
}

/// Says on standard error what went wrong, why the analysis stopped, and what it cost.
fn print_summary(result: &DeepAnalysis) {
    if let Some(error) = &result.error {
        output::warn(error);
    }
    if result.written_by == ReportAuthor::Metrics {
        output::warn("the model gave no report, so this one is from the computed metrics");
    }
    if !result.missing_sections.is_empty() {
        output::warn(&format!("the report lacks: {}", result.missing_sections.join(", ")));
    }
    let reason = describe_stop(result.stop_reason);
    let requests = counted(result.usage.turns, "request");
    let spent = if result.usage_estimated {
        estimated_cost(result.cost_usd)
    } else {
        cost(result.cost_usd)
    };
    output::note(&format!("{reason}. {requests}, cost {spent}"));
}

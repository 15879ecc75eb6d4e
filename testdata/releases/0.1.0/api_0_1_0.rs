//! Uses every public item of ctxrot 0.1.0.

use std::fmt::{Debug, Display};
use std::io::Write;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::process::ExitCode;

use ctxrot::{Error, Report, Transcript};

/// `folder` holds a copy of the stored files, and may be written to.
pub fn run(folder: &Path) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    require_traits();
    let _: fn() -> ExitCode = ctxrot::run_command_line;

    let log = folder.join("every-event.jsonl");
    let opened: Result<Transcript, Error> = Transcript::open(&log);
    let transcript = opened?;
    let reported: Result<Report, Error> = Transcript::report(&transcript);
    let report = reported?;
    // A report outlives its transcript.
    drop(transcript);
    let turns: u64 = Report::turns(&report);
    let context: Option<u64> = Report::context_tokens(&report);
    let cost: Option<f64> = Report::cost_usd(&report);
    assert_eq!(turns, 4);
    assert_eq!(context, Some(950));
    assert_eq!(cost, Some(0.46875));
    let json = serde_json::to_value(&report)?;
    assert_eq!(json["session"]["id"], "every-event");
    assert_eq!(json["usage"]["output_tokens"], 142);

    let growing = folder.join("growing.jsonl");
    let mut file = std::fs::File::create(&growing)?;
    let followed: Result<Transcript, Error> = Transcript::follow(growing.to_str().unwrap());
    let mut transcript = followed?;
    file.write_all(&std::fs::read(&log)?)?;
    let refreshed: Result<bool, Error> = Transcript::refresh(&mut transcript);
    assert!(refreshed?);
    assert_eq!(transcript.report()?.turns(), 4);
    let has_changed_again = transcript.refresh()?;
    assert!(!has_changed_again);

    let absent: String = folder.join("absent.jsonl").display().to_string();
    let error: Error = Transcript::open(absent).unwrap_err();
    assert!(error.to_string().contains("absent.jsonl"));
    Ok(())
}

fn require_traits() {
    fn common<T: Debug + Send + Sync + Unpin + 'static>() {}
    fn report<T: serde::Serialize + UnwindSafe + RefUnwindSafe>() {}
    fn error<T: std::error::Error + Display>() {}

    common::<Transcript>();
    common::<Report>();
    common::<Error>();
    report::<Report>();
    error::<Error>();
}

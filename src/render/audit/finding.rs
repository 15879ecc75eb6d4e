//! One ranked change on the screen.

use std::path::Path;

use unicode_width::UnicodeWidthStr;

use crate::model::figures::{counted, percent, rough_usd};
use crate::model::units::Usd;
use crate::render::headline::short_id;
use crate::render::page::{TextPage, WIDTH};
use crate::render::sessions::short_agent_name;
use crate::render::text;
use crate::render::tone::Tone;
use crate::report::audit::{Finding, FindingId, Subject, SubjectKind};

const INDENT: &str = "   ";
const PLACES_SHOWN: usize = 2;
const SUBJECTS_SHOWN: usize = 3;
const MOST_SUBJECTS_SHOWN: usize = 10;
/// An overlap is mentioned if a finding keeps less than this share of its saving.
const MOSTLY_ITS_OWN: f64 = 0.75;
/// A longer setting is printed only when all is shown.
pub const LONGEST_SETTING: usize = 320;

pub struct AuditView<'a> {
    pub shows_all: bool,
    /// The user's home folder, which is shown as `~`.
    pub home: Option<&'a Path>,
}

/// Such as `~$290 (15%)`.
pub fn saving(amount: Usd, spent: Usd) -> String {
    format!("~{} ({})", rough_usd(amount), percent(amount.share_of(spent)))
}

/// Such as `, $210-$340`, or nothing if the two ends read the same.
pub fn range(low: Usd, high: Usd) -> String {
    let ends = [low, high].map(rough_usd);
    if ends[0] == ends[1] { String::new() } else { format!(", {}", ends.join("-")) }
}

/// The title on the left and the saving on the right, or below it if there is no room.
pub fn add_heading(
    page: &mut TextPage,
    rank: usize,
    found: &Finding,
    spent: Usd,
    names_host: bool,
) {
    let mut title = format!("{rank}. {}", found.title);
    if names_host && found.fix.file.is_some() {
        title += &format!(" ({})", short_agent_name(found.fix.host));
    }
    let saves = format!(
        "saves {}{}",
        saving(found.saving_usd, spent),
        range(found.low_usd, found.high_usd)
    );
    if title.width() + saves.width() < WIDTH {
        let gap = " ".repeat(WIDTH - title.width() - saves.width());
        page.verbatim(Tone::Strong, &format!("{title}{gap}{saves}"));
    } else {
        page.paragraph(Tone::Strong, &title);
        page.verbatim(Tone::Strong, &format!("{saves:>WIDTH$}"));
    }
}

/// What is left of a finding's saving after those before it, if that is under `share` of it.
pub fn overlap(found: &Finding, share: f64) -> Option<String> {
    if found.added_saving_usd.is_zero() {
        Some("On top of the changes above, it saves nothing.".to_owned())
    } else if found.added_saving_usd < found.saving_usd.times(share) {
        let added = rough_usd(found.added_saving_usd);
        Some(format!("On top of the changes above, it saves ~{added}."))
    } else {
        None
    }
}

pub fn add_details(page: &mut TextPage, found: &Finding, view: &AuditView<'_>) {
    match &found.fix.file {
        Some(file) => add_setting(page, &shown_path(file, view.home), &found.fix.text, view),
        None => add_indented(page, Tone::Plain, &found.fix.text),
    }
    add_indented(page, Tone::Plain, &found.tradeoff);
    if let Some(overlap) = overlap(found, MOSTLY_ITS_OWN) {
        add_indented(page, Tone::Plain, &overlap);
    }
    let shown = if view.shows_all { MOST_SUBJECTS_SHOWN } else { SUBJECTS_SHOWN };
    let is_instructions = |subject: &&Subject| subject.kind == SubjectKind::Instructions;
    if found.id != FindingId::RepeatReads || view.shows_all {
        let named = found.subjects.iter().filter(|subject| !is_instructions(subject));
        add_subjects(page, "Costliest", named.take(shown));
    }
    add_subjects(
        page,
        "Instruction files cost",
        found.subjects.iter().filter(is_instructions).take(shown),
    );

    let mut places = Vec::new();
    for place in found.evidence.iter().take(PLACES_SHOWN) {
        places.push(format!(
            "{} {} ({})",
            short_id(&place.session_id),
            place.line,
            rough_usd(place.saving_usd)
        ));
    }
    let sessions = counted(found.sessions as u64, "session");
    add_indented(page, Tone::Faint, &format!("In {sessions}; see {}.", places.join(", ")));
}

/// The setting's lines are never broken, so that they can be copied.
fn add_setting(page: &mut TextPage, file: &str, setting: &str, view: &AuditView<'_>) {
    let one_line = format!("{INDENT}In {file}:  {setting}");
    if !setting.contains('\n') && one_line.width() <= WIDTH {
        page.verbatim(Tone::Good, &one_line);
    } else if setting.len() > LONGEST_SETTING && !view.shows_all {
        page.verbatim(Tone::Good, &format!("{INDENT}In {file}:  a long list, which --all prints"));
    } else {
        page.verbatim(Tone::Good, &format!("{INDENT}In {file}:"));
        for line in setting.lines() {
            page.verbatim(Tone::Good, &format!("{INDENT}  {line}"));
        }
    }
}

fn add_subjects<'a>(page: &mut TextPage, lead: &str, subjects: impl Iterator<Item = &'a Subject>) {
    let named: Vec<String> = subjects
        .map(|subject| format!("{} {}", subject.name, rough_usd(subject.cost_usd)))
        .collect();
    if !named.is_empty() {
        add_indented(page, Tone::Plain, &format!("{lead}: {}.", named.join(", ")));
    }
}

fn add_indented(page: &mut TextPage, tone: Tone, words: &str) {
    for line in text::wrap(words, WIDTH - INDENT.len()) {
        page.verbatim(tone, &format!("{INDENT}{line}"));
    }
}

pub fn shown_path(file: &str, home: Option<&Path>) -> String {
    match home.and_then(|home| Path::new(file).strip_prefix(home).ok()) {
        Some(below_home) => Path::new("~").join(below_home).display().to_string(),
        None => file.to_owned(),
    }
}

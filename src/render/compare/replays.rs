//! The settings that changed, and what each saved.

use crate::model::figures::{self, counted, estimated_cost};
use crate::model::units::Usd;
use crate::render::page::TextPage;
use crate::render::tone::Tone;
use crate::report::compare::{Comparison, Setting, SettingReplay};

pub fn add_replays(page: &mut TextPage, report: &Comparison) {
    page.blank();
    if report.replays.is_empty() {
        let none =
            "The logs show no change in compaction point, cache lifetime, output cap or tier.";
        page.paragraph(Tone::Plain, none);
        return;
    }
    page.paragraph(Tone::Strong, "A replay of B under A's settings gives what each change did:");
    for replay in &report.replays {
        let SettingReplay { earlier, later, .. } = replay;
        let change = format!("{}, from {earlier} to {later}", title(replay.setting));
        page.field("Changed", Tone::Plain, &change);
        let tone = if replay.saving_usd > Some(Usd::ZERO) { Tone::Good } else { Tone::Warn };
        let sessions = counted(replay.sessions as u64, &format!("{} session", replay.agent));
        let effect = effect(replay.saving_usd) + &range(replay).unwrap_or_default();
        page.continue_field(tone, &format!("{effect} in {sessions}"));
    }
    if report.replays.len() > 1 {
        page.field("Together", Tone::Plain, &effect(report.combined_saving_usd));
    }
}

fn title(setting: Setting) -> &'static str {
    match setting {
        Setting::CompactAt => "compaction point",
        Setting::CacheLifetime => "cache lifetime",
        Setting::OutputCap => "output cap",
        Setting::Tier => "tier",
    }
}

fn effect(saving: Option<Usd>) -> String {
    match saving {
        Some(saving) if saving < Usd::ZERO => {
            format!("cost {} more", estimated_cost(Some(Usd::ZERO - saving)))
        }
        Some(_) => format!("saved {}", estimated_cost(saving)),
        None => "saved an unknown amount (no price)".to_owned(),
    }
}

/// The range has the sign of the words before it. `None` if its ends read the same.
fn range(replay: &SettingReplay) -> Option<String> {
    let mut ends = [replay.low_usd?, replay.high_usd?];
    if replay.saving_usd? < Usd::ZERO {
        ends = [Usd::ZERO - ends[1], Usd::ZERO - ends[0]];
    }
    let [least, most] = ends.map(figures::usd);
    (least != most).then(|| format!(" ({least} to {most})"))
}

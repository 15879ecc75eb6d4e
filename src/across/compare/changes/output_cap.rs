//! A change in the cap on results: one side cuts them at sizes that the other sent whole.

use super::change::{SettingChange, median};
use super::session::HostedSession;
use crate::model::controls::OutputCap;
use crate::model::figures::bytes;
use crate::model::order::Order;
use crate::model::source::ItemSource;
use crate::report::compare::Setting;

/// The same output measures a little differently when it is cut and when it is whole.
const SAME_SIZE: f64 = 1.03;
/// Caps within this factor are taken for one. A host may count characters where a log has bytes.
const SAME_CAP: f64 = 1.25;
/// Where a model can choose the size of a cut, fewer cuts to one size may be its choice.
const LEAST_EQUAL_CUTS: usize = 3;

struct SizedResult {
    whole_bytes: u64,
    /// What was sent, if the result was cut.
    kept_bytes: Option<u64>,
}

/// What a side's results show of its cap.
struct ShownCap {
    /// The largest result below the cap.
    whole_up_to: u64,
    /// `None` if no result reached the cap.
    cuts: Option<Cuts>,
    default: OutputCap,
}

#[derive(Clone, Copy)]
struct Cuts {
    /// The smallest result above the cap.
    from: u64,
    usual_kept: u64,
}

pub fn change(a: &[HostedSession], b: &[HostedSession]) -> Option<SettingChange> {
    let earlier = ShownCap::of(a)?;
    let later = ShownCap::of(b)?;
    let differs = earlier.is_below(&later) || later.is_below(&earlier);
    if !differs || (earlier.may_be_default() && later.may_be_default()) {
        return None;
    }
    let earlier_cap = earlier.cap();
    let later_cap = later.cap();
    Some(SettingChange {
        setting: Setting::OutputCap,
        earlier: earlier.in_words(),
        later: later.in_words(),
        // Both replays start from whole results, so cuts that neither cap explains cancel out.
        add_to: Box::new(move |policies, _| {
            policies.earlier.undoes_output_cap = true;
            policies.earlier.output_cap = Some(earlier_cap);
            policies.later.undoes_output_cap = true;
            policies.later.output_cap = Some(later_cap);
        }),
    })
}

impl ShownCap {
    /// Takes the cap with which the fewest results disagree. Some always do, as when a model asks
    /// for less of one command's output. `None` for a host without a cap.
    fn of(sessions: &[HostedSession]) -> Option<Self> {
        let defaults = sessions.iter().filter_map(|session| session.default_cap);
        let default = defaults.max_by_key(|cap| cap.bytes)?;
        let mut results = capped_results(sessions, default);
        results.order_by_key(|result| (result.whole_bytes, result.kept_bytes));

        // `lead` is by how many the cut results outnumber the whole ones, from `index` on.
        let mut first_cut = results.len();
        let mut lead = 0;
        let mut best_lead = 0;
        for (index, result) in results.iter().enumerate().rev() {
            lead += if result.kept_bytes.is_some() { 1 } else { -1 };
            if lead > best_lead {
                best_lead = lead;
                first_cut = index;
            }
        }
        let (below, above) = results.split_at(first_cut);
        Some(Self {
            whole_up_to: below
                .iter()
                .rfind(|one| one.kept_bytes.is_none())
                .map_or(0, |one| one.whole_bytes),
            cuts: Cuts::of(above, default),
            default,
        })
    }

    /// Whether this side cut a size that `other` sent whole, and no one cap could have done both.
    fn is_below(&self, other: &Self) -> bool {
        let Some(cuts) = self.cuts else { return false };
        let has_room =
            other.cuts.is_none_or(|of_other| exceeds(of_other.from, self.whole_up_to, SAME_CAP));
        has_room && !exceeds(cuts.from, other.whole_up_to, SAME_SIZE)
    }

    fn may_be_default(&self) -> bool {
        let default = self.default.bytes;
        if exceeds(self.whole_up_to, default, SAME_CAP) {
            return false;
        }
        match self.cuts {
            Some(cuts) if keeps_up_to(self.default) => {
                is_within(cuts.usual_kept, default, SAME_CAP)
            }
            Some(cuts) => !exceeds(default, cuts.from, SAME_SIZE),
            None => true,
        }
    }

    fn cap(&self) -> OutputCap {
        let mut cap = self.default;
        if !self.may_be_default() {
            cap.bytes = match self.cuts {
                Some(cuts) if keeps_up_to(self.default) => cuts.usual_kept,
                Some(cuts) => self.whole_up_to.midpoint(cuts.from),
                None => self.whole_up_to,
            };
        }
        cap.bytes = cap.bytes.max(self.whole_up_to);
        match self.cuts {
            Some(cuts) => cap.kept_bytes = cuts.usual_kept,
            None if keeps_up_to(self.default) => cap.kept_bytes = cap.bytes,
            None => {}
        }
        cap
    }

    fn in_words(&self) -> String {
        if self.may_be_default() {
            return format!("the default of {}", bytes(self.default.bytes));
        }
        match self.cuts {
            Some(cuts)
                if keeps_up_to(self.default)
                    || is_within(self.whole_up_to, cuts.from, SAME_CAP) =>
            {
                format!("about {}", bytes(self.cap().bytes))
            }
            Some(cuts) => format!("under {}", bytes(cuts.from)),
            None => format!("over {}", bytes(self.whole_up_to)),
        }
    }
}

impl Cuts {
    /// `results` are those above the cap, from the smallest.
    fn of(results: &[SizedResult], default: OutputCap) -> Option<Self> {
        let kept = results.iter().filter_map(|result| result.kept_bytes);
        let usual_kept = median(kept.clone())?;
        let equal_cuts = kept.filter(|kept| is_within(*kept, usual_kept, SAME_SIZE)).count();
        if keeps_up_to(default) && equal_cuts < LEAST_EQUAL_CUTS {
            return None;
        }
        Some(Self { from: results[0].whole_bytes, usual_kept })
    }
}

/// Whether the host cuts a result down to the cap, and so shows it. Others send a short preview.
fn keeps_up_to(cap: OutputCap) -> bool {
    cap.kept_bytes == cap.bytes
}

/// The counted results of the tools that the host's cap is for.
fn capped_results(sessions: &[HostedSession], default: OutputCap) -> Vec<SizedResult> {
    let mut results = Vec::new();
    for HostedSession { recording, .. } in sessions {
        for item in &recording.items {
            let is_capped =
                item.source == ItemSource::ToolResult && (item.is_shell || !default.shell_only);
            if is_capped && item.entered_after == item.turn && recording.is_counted(item) {
                results.push(SizedResult {
                    whole_bytes: item.uncut_bytes.max(item.bytes).into(),
                    kept_bytes: (item.uncut_bytes > 0).then_some(item.bytes.into()),
                });
            }
        }
    }
    results
}

fn exceeds(size: u64, other: u64, factor: f64) -> bool {
    size as f64 > other as f64 * factor
}

fn is_within(one: u64, other: u64, factor: f64) -> bool {
    !exceeds(one.max(other), one.min(other), factor)
}

//! When Claude Code compacts its context, and the variables by which a user changes that.
//! `metric/window.rs` works the size out from these rules, and from any `compact_window` that the
//! model has in `pricing/prices.toml`.

use crate::model::host::{CompactionPoint, HostRules};
use crate::model::units::Tokens;
use crate::sys::env::Env;

/// Claude Code compacts this far below the part of the window that it uses.
const RESERVE: Tokens = Tokens(33_000);

/// A standard window would have been compacted before this.
const STANDARD_WINDOW_COMPACTED_BY: Tokens = Tokens(180_000);

pub fn rules(env: &Env) -> HostRules {
    HostRules {
        compacts_at: CompactionPoint::BelowWindow {
            reserve: RESERVE,
            used_window: used_window(env),
            percent: compaction_percent(env),
        },
        assumes_claude_windows: true,
        standard_window_compacted_by: Some(STANDARD_WINDOW_COMPACTED_BY),
    }
}

fn used_window(env: &Env) -> Option<Tokens> {
    let setting = env.var("CLAUDE_CODE_AUTO_COMPACT_WINDOW")?;
    Tokens::parse(setting).filter(|window| !window.is_zero())
}

fn compaction_percent(env: &Env) -> Option<f64> {
    let setting = env.var("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")?;
    setting.parse().ok().filter(|percent| (1.0..=100.0).contains(percent))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compacts_at(window: &str, percent: &str) -> CompactionPoint {
        let mut env = Env::default();
        env.vars.insert("CLAUDE_CODE_AUTO_COMPACT_WINDOW".into(), window.into());
        env.vars.insert("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE".into(), percent.into());
        rules(&env).compacts_at
    }

    fn below_window(used_window: Option<Tokens>, percent: Option<f64>) -> CompactionPoint {
        CompactionPoint::BelowWindow { reserve: Tokens(33_000), used_window, percent }
    }

    #[test]
    fn the_users_variables_move_the_compaction_point() {
        assert_eq!(compacts_at("120k", "60"), below_window(Some(Tokens(120_000)), Some(60.0)));
    }

    #[test]
    fn impossible_settings_are_ignored() {
        for (window, percent) in [("", ""), ("0", "0.5"), ("-1", "101"), ("large", "nan")] {
            assert_eq!(compacts_at(window, percent), below_window(None, None));
        }
    }
}

//! Draws reports as text. Nothing here computes a figure.

pub mod analysis;
pub mod check;
pub mod clean;
pub mod csv;
pub mod dashboard;
pub mod explain;
pub mod findings;
pub mod html;
pub mod page;
pub mod segment;
pub mod sessions;
pub mod simulation;
pub mod stats;
pub mod tail;
pub mod text;
pub mod usage;
pub mod watch;
pub mod words;

use jiff::tz::TimeZone;

/// What a screen depends on besides its report.
#[derive(Clone, Debug)]
pub struct View {
    pub zone: TimeZone,
    /// How to name this session in a suggested command.
    pub handle: String,
}

/// The `most` costliest of `rows`, in their own order.
fn costliest<T, K: Ord>(rows: &[T], most: usize, cost: impl Fn(&T) -> K) -> Vec<&T> {
    let mut ranked: Vec<_> = rows.iter().enumerate().collect();
    ranked.sort_by_key(|(_, row)| std::cmp::Reverse(cost(row)));
    ranked.truncate(most);
    ranked.sort_by_key(|(index, _)| *index);
    ranked.into_iter().map(|(_, row)| row).collect()
}

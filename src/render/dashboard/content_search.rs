//! A search of the text of all of a session's calls.

use std::ops::Range;

use regex::RegexBuilder;

use crate::metric::call_rows::call_sections;
use crate::metric::model_calls::ModelCalls;
use crate::model::figures::grouped;

/// A search stops after this many matches, which bounds its memory.
const MOST_MATCHES: usize = 10_000;

#[derive(Debug, PartialEq)]
pub struct TextMatch {
    /// The index of the call, and that of the section in its text.
    pub call: usize,
    pub section: usize,
    pub bytes: Range<usize>,
}

/// Where `wanted` occurs, in any case of letters, in the order of the calls.
pub fn find_matches(calls: &ModelCalls<'_>, wanted: &str) -> Result<Vec<TextMatch>, String> {
    let pattern = RegexBuilder::new(&regex::escape(wanted)).case_insensitive(true).build();
    let pattern = pattern.map_err(|error| error.to_string())?;
    let mut matches = Vec::new();
    for call in 0..calls.list.len() {
        for (section, (_, body)) in call_sections(calls, call).iter().enumerate() {
            for found in pattern.find_iter(body) {
                matches.push(TextMatch { call, section, bytes: found.range() });
                if matches.len() == MOST_MATCHES {
                    return Ok(matches);
                }
            }
        }
    }
    Ok(matches)
}

pub struct ContentSearch {
    pub wanted: String,
    /// `None` until the worker has answered.
    pub outcome: Option<Result<Vec<TextMatch>, String>>,
    /// An index into the matches.
    pub current: usize,
}

impl ContentSearch {
    pub fn matches(&self) -> &[TextMatch] {
        match &self.outcome {
            Some(Ok(matches)) => matches,
            _ => &[],
        }
    }

    pub fn current_match(&self) -> Option<&TextMatch> {
        self.matches().get(self.current)
    }

    /// Such as `"cent": match 2 of 14`.
    pub fn status(&self) -> String {
        let count = self.matches().len();
        let state = match &self.outcome {
            None => "searching…".to_owned(),
            Some(Err(problem)) => problem.clone(),
            Some(Ok(_)) if count == 0 => "no match".to_owned(),
            Some(Ok(_)) => {
                let which = if count == MOST_MATCHES { "the first " } else { "" };
                format!("match {} of {which}{}", self.current + 1, grouped(count as u64))
            }
        };
        format!("\"{}\": {state}", self.wanted)
    }
}

//! The user's requests, corrections and answers, in their own words.

use super::draft::{Draft, Entry};
use super::earlier::{EarlierNote, inline_quote, without_note};
use super::layout::{Need, Section};
use super::quoting::{Quoter, WHOLE};
use crate::format::user_words::{
    answers, parts_of_prompt, queued_message, refusal_reason, typed_command,
};
use crate::model::collections::Set;
use crate::session::work_log::{LoggedCall, WorkEntry, WorkKind};

/// So many of the latest requests are what the agent was working on.
const RECENT: usize = 4;
/// The lengths to which a request is cut, in characters.
const SHORT: usize = 280;
const LONG: usize = 1200;
/// A shorter request, such as `yes`, means little without what it replies to.
const SELF_CONTAINED: usize = 40;
const CONTEXT: usize = 140;
/// Words that mark a correction or a standing rule, which holds however old it is.
const RULE_WORDS: &str =
    "no not don't dont never always instead must only stop wrong avoid without shouldn't rather";

const DELEGATED: &str = ", from the agent that started this one";
const ANSWERING: &str = ", answering ";
const REFUSING: &str = ", refusing ";
const REPLYING: &str = ", replying to ";

struct Request {
    /// Says where and on what occasion. Any text of the log in it is quoted.
    label: String,
    words: String,
    /// The question with which the reply before ended, quoted.
    after_reply: Option<String>,
    is_users: bool,
}

pub fn add_requests(
    entries: &[&WorkEntry],
    earlier: &EarlierNote,
    quoter: Quoter,
    draft: &mut Draft,
) {
    let mut requests = carried_over(earlier, quoter);
    let mut last_reply = None;
    for entry in entries {
        let mut typed = requests_in(entry, quoter);
        match &entry.kind {
            WorkKind::Reply => last_reply = Some(&*entry.text),
            WorkKind::Call(_) => last_reply = None,
            WorkKind::Prompt => {
                if let Some(request) = typed.first_mut() {
                    request.after_reply = last_reply.and_then(|reply| question_in(reply, quoter));
                }
                last_reply = None;
            }
            _ => {}
        }
        requests.extend(typed);
    }
    let requests = without_repeats(requests);
    let first = requests.iter().position(|request| request.words.len() >= SELF_CONTAINED);
    let last = requests.iter().rposition(|request| !request.words.is_empty());
    for (index, request) in requests.iter().enumerate() {
        let age = requests.len() - 1 - index;
        let is_task = index == 0 || Some(index) == first || Some(index) == last;
        draft.push(request.entry(if index == 0 { age.min(1) } else { age }, is_task, quoter));
    }
}

fn carried_over(earlier: &EarlierNote, quoter: Quoter) -> Vec<Request> {
    let mut requests = Vec::new();
    for quote in earlier.quotes(Section::Requests) {
        let mut label = "In an earlier session".to_owned();
        if !quote.is_users {
            label += ", and not known to be the user's";
        }
        if let Some((before, subject)) = inline_quote(quote.label)
            && let Some(occasion) =
                [ANSWERING, REFUSING, REPLYING].iter().find(|words| before.ends_with(**words))
        {
            label += &format!("{occasion}{}", quoter.inline(subject, SHORT));
        }
        requests
            .push(Request { is_users: quote.is_users, ..Request::new(label, quote.text.trim()) });
    }
    requests
}

fn requests_in(entry: &WorkEntry, quoter: Quoter) -> Vec<Request> {
    let mut label = format!("Line {}", entry.line);
    let words = match &entry.kind {
        WorkKind::Prompt => Some(parts_of_prompt(&without_note(&entry.text)).words),
        WorkKind::Notice(kind) => {
            let queued = queued_message(kind, &entry.text);
            if queued.is_some() {
                label += ", while the agent worked";
            }
            queued.or_else(|| typed_command(kind, &entry.text))
        }
        WorkKind::Delegation => {
            let request = Request::new(label + DELEGATED, &entry.text);
            return vec![Request { is_users: false, ..request }];
        }
        WorkKind::Call(logged) => return replies_to_call(logged, &entry.text, quoter),
        _ => None,
    };
    Vec::from_iter(words.filter(|words| !words.is_empty()).map(|words| Request::new(label, &words)))
}

fn replies_to_call(logged: &LoggedCall, input: &str, quoter: Quoter) -> Vec<Request> {
    let Some(result) = &logged.result else { return Vec::new() };
    let call = &logged.call;
    if result.failed {
        let Some(reason) = refusal_reason(&result.text) else { return Vec::new() };
        let refused = quoter.inline(&format!("{} {}", call.tool, call.target), CONTEXT);
        return vec![Request::new(format!("Line {}{REFUSING}{refused}", result.line), reason)];
    }
    let mut requests = Vec::new();
    for answer in answers(&call.tool, input, &result.text) {
        let question = quoter.inline(&answer.question, CONTEXT);
        requests.push(Request::new(
            format!("Line {}{ANSWERING}{question}", result.line),
            &answer.words,
        ));
    }
    requests
}

/// The end of `reply` up to its last question, if that is near the end.
fn question_in(reply: &str, quoter: Quoter) -> Option<String> {
    let end = reply.rfind('?').filter(|end| reply.len() - end < SHORT)?;
    let paragraph = reply[..=end].rsplit("\n\n").next()?;
    Some(quoter.inline_end(paragraph, CONTEXT))
}

/// Of the requests that say the same, keeps the first. The last of all stays, and so does one that
/// has an occasion of its own, such as a question.
fn without_repeats(requests: Vec<Request>) -> Vec<Request> {
    let count = requests.len();
    let mut seen = Set::default();
    let mut kept = Vec::new();
    for (index, request) in requests.into_iter().enumerate() {
        let subject = inline_quote(&request.label).map(|(_, subject)| subject.to_owned());
        let is_new =
            seen.insert((request.words.to_lowercase(), subject.or(request.context().cloned())));
        if is_new || index + 1 == count {
            kept.push(request);
        }
    }
    kept
}

impl Request {
    fn new(label: String, words: &str) -> Self {
        Self { label, words: words.to_owned(), after_reply: None, is_users: true }
    }

    /// The question that a request too short to stand alone replies to.
    fn context(&self) -> Option<&String> {
        if self.words.len() < SELF_CONTAINED { self.after_reply.as_ref() } else { None }
    }

    fn entry(&self, age: usize, is_task: bool, quoter: Quoter) -> Entry {
        let is_slight = self.words.len() < SELF_CONTAINED;
        let needs = if is_task {
            [Need::Task, Need::Guidance, Need::Detail]
        } else if age < RECENT {
            [Need::Recent, Need::Background, Need::Detail]
        } else if self.is_users && self.states_a_rule() {
            [Need::Guidance, Need::Detail, Need::Rest]
        } else if is_slight && !self.label.contains(ANSWERING) {
            [Need::Detail; 3]
        } else {
            [Need::Background, Need::Detail, Need::Rest]
        };
        let mut label = self.label.clone();
        if let Some(reply) = self.context() {
            label += &format!("{REPLYING}{reply}");
        }
        let form = |most: usize| {
            if self.words.is_empty() {
                return format!("{label}, with no reason given.\n");
            }
            let quote = if self.is_users {
                quoter.user(&self.words, most)
            } else {
                quoter.data(&self.words, most)
            };
            // Without a blank line, Markdown takes the next label for a part of the quote.
            format!("{label}:\n{quote}\n")
        };
        Entry::new(
            Section::Requests,
            age,
            needs.into_iter().zip([SHORT, LONG, WHOLE].map(form)).collect(),
        )
    }

    fn states_a_rule(&self) -> bool {
        let lowered = self.words.to_lowercase().replace('’', "'");
        let mut words = lowered.split(|letter: char| !letter.is_alphabetic() && letter != '\'');
        // A long text is mostly pasted, and has such words by chance.
        self.words.len() < LONG && words.any(|word| RULE_WORDS.split(' ').any(|rule| rule == word))
    }
}

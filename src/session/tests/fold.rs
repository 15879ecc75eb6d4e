//! Turns, removals and the order of events.

use crate::model::content::{Content, ContentKind, Size};
use crate::model::dialect::{Dialect, UsagePosition};
use crate::model::event::{Event, Parent, Record};
use crate::model::id::{Digest, RecordId, ResponseId};
use crate::model::removal::{CompactionMarker, CompactionTrigger, Removal};
use crate::model::response::{Charge, Response};
use crate::model::source::ItemSource::{self, Prompt, Reply, Startup, Summary, Thinking};
use crate::model::thread::Thread;
use crate::model::units::Tokens;
use crate::model::usage::Usage;
use crate::session::settings::FoldSettings;
use crate::session::state::Session;

const MARKS_COMPACTIONS: Dialect = Dialect { marks_compactions: true, ..Dialect::PLAIN };

/// Folds each event as a record of its own, which is the child of the record before.
struct TestFold {
    session: Session,
    settings: FoldSettings,
    model: &'static str,
    thread: Thread,
    line: u64,
    parent: Parent,
}

fn record_id(line: u64) -> RecordId {
    RecordId(Digest(line))
}

impl TestFold {
    fn new(dialect: Dialect) -> Self {
        Self {
            session: Session::new(dialect),
            settings: FoldSettings::default(),
            model: "claude-opus-4-8",
            thread: Thread::Main,
            line: 0,
            parent: Parent::Root,
        }
    }

    fn add(&mut self, event: Event) -> &mut Self {
        self.line += 1;
        let record = Record {
            line: self.line,
            id: Some(record_id(self.line)),
            parent: self.parent,
            thread: self.thread.clone(),
            ..Record::default()
        };
        self.parent = Parent::Is(record_id(self.line));
        for event in [Event::Record(record), event] {
            self.session.apply(&event, &self.settings, &mut Vec::new());
        }
        self
    }

    fn content(&mut self, kind: ContentKind) -> &mut Self {
        let size = Size { bytes: 400, tokens: None };
        self.add(Event::Content(Box::new(Content {
            kind,
            size,
            key: None,
            names: None,
            text: None,
        })))
    }

    fn prompt(&mut self) -> &mut Self {
        self.content(ContentKind::Prompt { hash: None, opening: "Go on.".into() })
    }

    fn reply(&mut self) -> &mut Self {
        self.content(ContentKind::Reply(None))
    }

    /// A line of the response `id`.
    fn usage(&mut self, id: u64, input: u64, output: u64) -> &mut Self {
        let usage = Usage { input: Tokens(input), output: Tokens(output), ..Usage::default() };
        let charge = Charge { model: self.model.into(), usage, ..Charge::default() };
        let id = Some(ResponseId(Digest(id)));
        self.add(Event::Response(Box::new(Response { id, charge, ..Response::default() })))
    }

    fn compact(&mut self, marker: CompactionMarker) -> &mut Self {
        self.add(Event::Removal(Box::new(Removal::Compaction(marker))))
    }

    fn sources(&self) -> Vec<ItemSource> {
        self.session.context.items.iter().map(|item| item.source).collect()
    }

    fn sizes(&self) -> Vec<Tokens> {
        self.session.context.items.iter().map(|item| item.tokens).collect()
    }
}

#[test]
fn the_lines_of_a_response_are_one_turn_with_the_fullest_usage() {
    let mut fold = TestFold::new(MARKS_COMPACTIONS);
    fold.prompt().usage(1, 20_000, 1).usage(1, 20_000, 700).usage(1, 20_000, 300);
    assert_eq!(fold.session.turns(), 1);
    let usage = fold.session.bill.total().usage;
    assert_eq!((usage.input, usage.output), (Tokens(20_000), Tokens(700)));
}

#[test]
fn a_later_line_with_a_larger_context_fits_the_items_again() {
    let mut fold = TestFold::new(MARKS_COMPACTIONS);
    fold.prompt().usage(1, 20_000, 1).usage(1, 25_000, 1);
    assert_eq!(fold.sizes().into_iter().sum::<Tokens>(), Tokens(25_000));
    assert_eq!(fold.session.peak(), Tokens(25_000));
}

#[test]
fn a_subagent_is_billed_and_stays_out_of_the_main_context() {
    let mut fold = TestFold::new(MARKS_COMPACTIONS);
    fold.prompt().usage(1, 20_000, 100);
    fold.thread = Thread::Subagent("helper".into());
    fold.prompt().usage(2, 9000, 100).reply();
    assert_eq!(fold.session.turns(), 1);
    assert_eq!(fold.session.subagent_turns().len(), 1);
    assert_eq!(fold.session.context.tokens, Tokens(20_000));
    assert!(fold.session.context.pending.is_empty());
}

#[test]
fn both_orders_of_usage_and_output_give_the_same_context() {
    let mut usage_first = TestFold::new(Dialect::PLAIN);
    usage_first.prompt().usage(1, 20_000, 150).reply().prompt().usage(2, 20_400, 90).reply();
    let usage_position = UsagePosition::AfterContent;
    let mut usage_last = TestFold::new(Dialect { usage_position, ..Dialect::PLAIN });
    usage_last.prompt().reply().usage(1, 20_000, 150).prompt().reply().usage(2, 20_400, 90);
    for fold in [&usage_first, &usage_last] {
        assert_eq!(fold.sources(), [Prompt, Startup, Reply, Prompt]);
        assert_eq!(fold.session.context.pending.len(), 1);
    }
    assert_eq!(usage_first.sizes(), usage_last.sizes());
}

#[test]
fn a_compaction_keeps_only_what_its_marker_preserves() {
    let mut fold = TestFold::new(MARKS_COMPACTIONS);
    fold.prompt().usage(1, 100_000, 150).reply().prompt();
    let preserved = vec![record_id(fold.line)];
    fold.usage(2, 100_400, 100).compact(CompactionMarker { preserved, ..Default::default() });
    fold.content(ContentKind::Summary).usage(3, 22_000, 100);
    assert_eq!(fold.sources(), [Prompt, Summary, Startup]);
    let compaction = &fold.session.compactions[0];
    assert_eq!(
        [compaction.before, compaction.after],
        [Some(Tokens(100_400)), Some(Tokens(22_000))]
    );
    assert_eq!(fold.session.epochs.len(), 2);
}

#[test]
fn until_a_turn_follows_a_compaction_the_context_is_startup_and_what_is_left() {
    let mut fold = TestFold::new(MARKS_COMPACTIONS);
    fold.usage(1, 20_000, 100).prompt().usage(2, 150_000, 100);
    fold.compact(CompactionMarker { after: Some(Tokens(3000)), ..Default::default() });
    fold.content(ContentKind::Summary);
    assert!(fold.session.is_provisional());
    assert_eq!(fold.session.context_now(&fold.settings).tokens, Tokens(23_000));
}

#[test]
fn a_large_fall_is_a_compaction_only_in_a_format_without_markers() {
    let mut unmarked = TestFold::new(Dialect::PLAIN);
    unmarked.usage(1, 90_000, 100).usage(2, 40_000, 100);
    assert!(unmarked.session.compactions.is_empty());
    unmarked.usage(3, 90_001, 100).usage(4, 40_000, 100);
    assert_eq!(unmarked.session.compactions[0].trigger, Some(CompactionTrigger::Inferred));

    let mut marked = TestFold::new(MARKS_COMPACTIONS);
    marked.usage(1, 90_001, 100).usage(2, 40_000, 100);
    assert!(marked.session.compactions.is_empty());
    assert_eq!(marked.session.falls.len(), 1);
}

#[test]
fn a_second_prompt_under_one_parent_drops_the_first_one_s_branch() {
    let mut fold = TestFold::new(MARKS_COMPACTIONS);
    fold.prompt().usage(1, 20_000, 150).reply();
    let branch_point = fold.parent;
    fold.prompt().usage(2, 20_400, 150).reply();
    fold.parent = branch_point;
    fold.prompt();
    let second_prompt = fold.line;
    fold.usage(3, 20_400, 150);
    assert_eq!(fold.sources(), [Prompt, Startup, Reply, Prompt]);
    assert_eq!(fold.session.context.items[3].line, second_prompt);
}

#[test]
fn thinking_stays_as_long_as_the_model_s_traits_say() {
    let cases = [
        ("claude-opus-4-8", [true, true]),
        ("claude-sonnet-4-5", [true, false]),
        ("gemini-2.5-pro", [false, false]),
    ];
    for (model, expected) in cases {
        let mut fold = TestFold { model, ..TestFold::new(MARKS_COMPACTIONS) };
        fold.prompt().usage(1, 20_000, 500).content(ContentKind::Thinking).usage(2, 20_500, 0);
        let before_prompt = fold.sources().contains(&Thinking);
        fold.prompt().usage(3, 20_700, 0);
        let after_prompt = fold.sources().contains(&Thinking);
        assert_eq!([before_prompt, after_prompt], expected, "{model}");
    }
}

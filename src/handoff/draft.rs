//! All that a note could say, and the choice of what fits.

use std::cmp::Reverse;

use super::layout::{Need, Section};
use crate::model::collections::Set;
use crate::model::figures::counted;
use crate::model::order::Order;
use crate::report::handoff::Dropped;

#[derive(Default)]
pub struct Draft {
    entries: Vec<Entry>,
}

/// One request, file, commit or the like.
pub struct Entry {
    pub section: Section,
    /// Ways to say it, from the shortest and most needed to the longest.
    pub forms: Vec<(Need, String)>,
    /// Among entries of one need, those with the lowest come first.
    pub age: usize,
    /// The file that the entry names.
    pub file: Option<String>,
}

/// The length of a text, in the two units that limits are set in.
#[derive(Clone, Copy, Default)]
pub struct Length {
    pub bytes: usize,
    pub utf16_units: usize,
}

/// What stands around the sections, and how much room there is.
pub struct Frame<'a> {
    pub opening: &'a str,
    pub ending: &'a str,
    pub fits: &'a dyn Fn(Length) -> bool,
    /// Changes the whole text before it is measured.
    pub finish: &'a dyn Fn(&str) -> String,
}

pub struct Fitted {
    pub text: String,
    pub files: Vec<String>,
    pub dropped: Vec<Dropped>,
}

/// For each entry, how many of its forms have been given room. The last of those is printed.
type Choice = Vec<usize>;

impl Length {
    pub fn of(text: &str) -> Self {
        Self { bytes: text.len(), utf16_units: text.encode_utf16().count() }
    }

    /// With `new` and a line break in place of `old`, which had one unless it is empty.
    fn replacing(self, old: &str, new: &str) -> Self {
        let line_break = usize::from(old.is_empty());
        let old = Self::of(old);
        let new = Self::of(new);
        Self {
            bytes: self.bytes + new.bytes + line_break - old.bytes,
            utf16_units: self.utf16_units + new.utf16_units + line_break - old.utf16_units,
        }
    }
}

impl Entry {
    pub fn new(section: Section, age: usize, mut forms: Vec<(Need, String)>) -> Self {
        forms.dedup_by(|longer, shorter| longer.1 == shorter.1);
        Self { section, forms, age, file: None }
    }

    fn form(&self, count: usize) -> &str {
        count.checked_sub(1).map_or("", |index| &self.forms[index].1)
    }
}

impl Draft {
    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    /// Adds an entry that has one form.
    pub fn add(&mut self, section: Section, need: Need, age: usize, text: String) {
        self.push(Entry::new(section, age, vec![(need, text)]));
    }

    /// The text always fits. Where not even the frame does, it is a line that says so, or empty.
    pub fn fit(&self, frame: &Frame<'_>) -> Fitted {
        let mut choice = vec![0; self.entries.len()];
        let mut granted = self.grant_room(frame, &mut choice);
        // The words on what was dropped need room too, and depend on the choice.
        loop {
            for is_brief in [false, true] {
                let fitted = self.write(frame, &choice, is_brief);
                let is_last_resort = granted.last().is_none_or(|(need, _)| *need <= Need::State);
                if (frame.fits)(Length::of(&fitted.text)) && (!is_brief || is_last_resort) {
                    return fitted;
                }
            }
            let Some((_, index)) = granted.pop() else { break };
            choice[index] -= 1;
        }
        let apologies = ["All was left out to fit.\n", "…\n"];
        let text = apologies.into_iter().find(|text| (frame.fits)(Length::of(text)));
        Fitted { text: text.unwrap_or_default().to_owned(), ..self.write(frame, &choice, true) }
    }

    /// Takes each form that fits, the most needed first. Returns the entries in that order.
    fn grant_room(&self, frame: &Frame<'_>, choice: &mut Choice) -> Vec<(Need, usize)> {
        let mut wishes = Vec::new();
        for (index, entry) in self.entries.iter().enumerate() {
            for (form, (need, _)) in entry.forms.iter().enumerate() {
                wishes.push((*need, entry.age, Reverse(index), form));
            }
        }
        wishes.order();
        let mut used = Length::of(frame.opening).replacing("", frame.ending);
        let mut headed = Set::<&str>::default();
        let mut granted = Vec::new();
        for (need, _, Reverse(index), form) in wishes {
            let entry = &self.entries[index];
            let heading = entry.section.heading();
            let mut with_it = used.replacing(entry.form(form), entry.form(form + 1));
            if !headed.contains(heading) {
                with_it = with_it.replacing("", &format!("\n{heading}"));
            }
            if choice[index] == form && (frame.fits)(with_it) {
                used = with_it;
                headed.insert(heading);
                choice[index] += 1;
                granted.push((need, index));
            }
        }
        granted
    }

    fn write(&self, frame: &Frame<'_>, choice: &Choice, is_brief: bool) -> Fitted {
        let mut text = format!("{}\n", frame.opening);
        let mut files = Vec::new();
        let mut dropped = Vec::new();
        for section in Section::ALL {
            let mut lines = Vec::new();
            let mut lost = Dropped { kind: section.noun(), left_out: 0, shortened: 0 };
            for (entry, &count) in self.entries.iter().zip(choice) {
                if entry.section != section {
                    continue;
                }
                if count == 0 {
                    lost.left_out += 1;
                    continue;
                }
                if count < entry.forms.len() {
                    lost.shortened += 1;
                }
                lines.push(entry.form(count));
                files.extend(entry.file.clone().map(|file| (entry.age, file)));
            }
            if !lines.is_empty() {
                text += &format!("\n{}\n{}\n", section.heading(), lines.join("\n").trim_end());
            }
            if lost.left_out + lost.shortened > 0 {
                dropped.push(lost);
            }
        }
        text += &format!("\n{}{}\n", losses(&dropped, is_brief), frame.ending);
        files.order();
        let files = files.into_iter().map(|(_, file)| file).collect();
        Fitted { text: (frame.finish)(&text), files, dropped }
    }
}

fn losses(dropped: &[Dropped], is_brief: bool) -> String {
    if is_brief && !dropped.is_empty() {
        return "Much was left out to fit.\n".to_owned();
    }
    let sentence = |opening: &str, count: fn(&Dropped) -> u64| {
        let parts = dropped.iter().filter(|part| count(part) > 0);
        let listed: Vec<String> = parts.map(|part| counted(count(part), part.kind)).collect();
        if listed.is_empty() {
            String::new()
        } else {
            format!("{opening}: {}.\n", listed.join(", "))
        }
    };
    sentence("Left out to fit", |part| part.left_out)
        + &sentence("Shortened to fit", |part| part.shortened)
}

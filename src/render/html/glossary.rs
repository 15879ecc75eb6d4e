//! What the pages' terms mean, for a reader who has not seen the manual.

use super::markup::Markup;

pub struct Term {
    name: &'static str,
    meaning: &'static str,
}

const fn term(name: &'static str, meaning: &'static str) -> Term {
    Term { name, meaning }
}

const COMMON: [Term; 7] = [
    term("Turn", "One request to the model, with its reply. One prompt can take many turns."),
    term(
        "Context",
        "All that the model is sent in a turn. It is sent again in every later turn, so whatever enters it keeps costing money.",
    ),
    term(
        "Startup",
        "The system prompt and the tools' definitions, with which every context opens. With the first notices, they are its opening.",
    ),
    term(
        "Notice",
        "Text that the agent's program adds by itself, such as instruction files and reminders.",
    ),
    term(
        "Compaction",
        "The agent replaces its context with a summary. Later turns are cheaper, and some detail is lost.",
    ),
    term(
        "Cache",
        "The provider keeps a context for minutes or an hour, and reads it again at a fraction of the price. A miss is a turn that paid in full for what it had sent before.",
    ),
    term(
        "~ and ≥",
        "~ marks an estimate. ≥ marks a total from which the log left something out. Costs are API list prices, and not what a subscription bills.",
    ),
];

pub const OF_SESSION: [Term; 12] = [
    term(
        "Item",
        "One thing in the context, such as a prompt or a tool's result. Its cost is its share, by size, of every turn that carried it. Its line is its place in the log. Its state is gone if it has left the context, or else its kind of dead weight, if any.",
    ),
    term(
        "Dead weight",
        "Items that are probably of no more use: reads of a file that was later read again or replaced (stale), failed calls that were retried, old large outputs and images, and work outside the project (tangents).",
    ),
    term(
        "Grade",
        "From A to F, by the share of dead weight. It does not say whether the work succeeded.",
    ),
    term("Drift", "The share of the agent's use of files that lay outside the project."),
    term(
        "Entropy",
        "A score from 0 to 100 for how worn the context is. It adds up dead weight, fullness, drift, results that have lost their calls, and compactions.",
    ),
    term(
        "Cleanup due",
        "Dead weight, growth and the few turns left have together passed a threshold. It is a sign to look, and the advice says whether acting pays.",
    ),
    term(
        "Phase",
        "The stretch from one prompt to the next, or a stage that the log names. First and last are the sizes of its context.",
    ),
    term("Inherited", "The part of a phase's first context that earlier phases had added."),
    term(
        "Loop",
        "The same call with the same error or result, or much the same reply, several times.",
    ),
    term(
        "Unfinished counts",
        "Some logs record a reply's tokens before the reply has ended, so they show too little output.",
    ),
    term(
        "Once, and pays back",
        "What an option costs at the start, such as for a summary, and after how many turns its cheaper turns have made up for that.",
    ),
    term(
        "Naive and net saving",
        "The naive saving counts only the tokens that a policy removes. The net saving also pays for writing the changed context to the cache again, and is the one to go by.",
    ),
];

pub const OF_AUDIT: [Term; 2] = [
    term(
        "Saving",
        "What the same sessions cost less when they are replayed with one change, against the agent's settings as they are now. The agent's behaviour is otherwise held fixed. Savings overlap, so they do not add up.",
    ),
    term(
        "Range and low end",
        "The same replay under cautious and under hopeful assumptions, such as how much the agent fetches again after a compaction.",
    ),
];

/// Adds the terms that all pages have, and then the page's `own`.
pub fn add(page: &mut Markup<'_>, own: &[Term]) {
    page.section("terms", "What the terms mean", |page| {
        page.raw("<dl>");
        for term in COMMON.iter().chain(own) {
            page.raw("<div>");
            page.element("dt", term.name);
            page.element("dd", term.meaning);
            page.raw("</div>");
        }
        page.raw("</dl>");
    });
}

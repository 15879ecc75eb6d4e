//! The help screens. They rearrange the parser, so they are built only when one is printed.

use std::fmt::Write as _;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, Command, CommandFactory};

use super::dispatch::Cli;
use super::settings_used::settings_used_by;

/// The commands, under the question that they answer.
const GROUPS: &[(&str, &[&str])] = &[
    ("What is going on in this session?", &["stats", "explain", "show", "analyze", "deep-analyze"]),
    ("Where did the money go?", &["dashboard", "usage", "sessions", "continuity"]),
    ("What should I change, and did it work?", &["audit", "simulate", "compare", "check"]),
    ("How do I follow a running agent?", &["watch", "tail", "statusline", "hook"]),
    ("How do I carry on with a smaller context?", &["handoff", "clean", "savings"]),
    ("How do I share the results?", &["report", "export", "schema"]),
    ("How do I set up ctxrot, or clear its data?", &["completions", "man", "reset"]),
];

/// `ctxrot help settings` lists every setting. It is a page of help, and no command.
const SETTINGS_PAGE: &str = "settings";

const WHERE_TO_READ_ON: &str = "\
`ctxrot help COMMAND` gives a command's flags, and the settings that affect it.
`ctxrot help settings` lists all settings, which every command accepts.";

/// The top-level help, with its colours.
pub fn overview() -> String {
    parser().render_help().ansi().to_string()
}

/// The help that the process's arguments ask for, if that is why parsing ended in `error`.
/// clap delivers help as an error.
pub fn requested(error: &clap::Error) -> Option<clap::Error> {
    let unknown_command = error.get(ContextKind::InvalidSubcommand);
    let names_settings = unknown_command.is_some_and(|name| name.to_string() == SETTINGS_PAGE);
    if error.kind() != ErrorKind::DisplayHelp && !names_settings {
        return None;
    }
    let help = parser().try_get_matches().err()?;
    (help.kind() == ErrorKind::DisplayHelp).then_some(help)
}

/// Accepts what [`Cli`] does. Every setting is hidden at the root, and a command that uses one has
/// a visible copy, which clap prefers to the inherited one.
fn parser() -> Command {
    let root = Cli::command();
    let settings: Vec<Arg> = root.get_arguments().cloned().collect();
    let groups = grouped_commands(&root);
    let examples = root.get_after_help().map(ToString::to_string).unwrap_or_default();
    let header = root.get_styles().get_header();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n\
         {{before-help}}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    root.help_template(template)
        .before_help(groups)
        .after_help(format!("{examples}\n\n{WHERE_TO_READ_ON}"))
        .mut_args(|setting| setting.hide(true))
        .mut_subcommands(|command| with_own_settings(command, &settings))
        .subcommand(settings_page(&settings))
}

fn grouped_commands(root: &Command) -> String {
    let header = root.get_styles().get_header();
    let literal = root.get_styles().get_literal();
    let names = root.get_subcommands().map(Command::get_name);
    let width = names.map(str::len).max().unwrap_or_default();
    let mut groups = Vec::new();
    for (question, names) in GROUPS {
        let mut text = format!("{header}{question}{header:#}");
        // A build may leave a command out.
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let name = command.get_name();
            let about = command.get_about().map(ToString::to_string).unwrap_or_default();
            let _ = write!(text, "\n  {literal}{name:width$}{literal:#}  {about}");
            for alias in command.get_visible_aliases() {
                let _ = write!(text, " (or {alias})");
            }
        }
        groups.push(text);
    }
    groups.join("\n\n")
}

fn with_own_settings(command: Command, settings: &[Arg]) -> Command {
    let used = settings_used_by(command.get_name()).unwrap_or_default();
    let is_used = |setting: &&Arg| setting.get_long().is_some_and(|name| used.contains(&name));
    command.args(settings.iter().filter(is_used))
}

fn settings_page(settings: &[Arg]) -> Command {
    Command::new(SETTINGS_PAGE)
        .about(
            "Every command accepts these, before or after its name. A flag overrides a variable, \
             which overrides the config file: --cost-alert, CTXROT_COST_ALERT, cost-alert.",
        )
        .help_template("{about-with-newline}\n{all-args}")
        .disable_help_flag(true)
        .args(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|group| group.1).copied().collect();
        grouped.retain(|name| cfg!(feature = "deep-analyze") || *name != "deep-analyze");
        grouped.sort_unstable();
        let root = Cli::command();
        let mut commands: Vec<&str> = root.get_subcommands().map(Command::get_name).collect();
        commands.sort_unstable();
        assert_eq!(grouped, commands);
    }

    #[test]
    fn every_command_lists_its_settings_and_every_setting_has_a_command() {
        let root = Cli::command();
        let mut used = Vec::new();
        for name in root.get_subcommands().map(Command::get_name) {
            used.extend(settings_used_by(name).unwrap_or_else(|| panic!("`{name}` has no list")));
        }
        used.sort_unstable();
        used.dedup();
        let mut settings: Vec<&str> = root.get_arguments().filter_map(Arg::get_long).collect();
        settings.sort_unstable();
        assert_eq!(used, settings);
    }
}

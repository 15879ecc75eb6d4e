//! Whether a command only looks, checks the project, or may change something.

use super::arguments::looks_like_path;
use super::command::Command;
use crate::model::shell::CommandEffect;

const LOOKING_PROGRAMS: &str = "cat nl head tail bat less more type ls tree find fd grep egrep \
    fgrep rg ag sed awk jq yq wc sort uniq cut tr column diff cmp comm stat file du df ps lsof env \
    printenv which whoami uname date sleep wait basename dirname realpath readlink xxd od hexdump \
    strings man journalctl seq echo printf dir findstr gc gci Get-Content Get-ChildItem \
    Select-String Select-Object";
const LOOKING_GIT_VERBS: &str = "status diff log show blame grep ls-files ls-tree ls-remote \
    rev-parse rev-list cat-file describe shortlog merge-base show-ref for-each-ref diff-tree reflog";
/// The subcommands with which other programs look.
const LOOKING_VERBS: &str = "view list ls show diff status checks get describe logs ps search doc \
    tree info inspect version help plan";
const CHECKING_PROGRAMS: &str = "pytest unittest tox jest vitest mocha rspec phpunit tsc eslint \
    mypy pyright flake8 pylint shellcheck golangci-lint ctest ninja gcc g++ clang rustc javac";
const CHECKING_VERBS: &str =
    "test tests nextest check build lint clippy vet bench typecheck compile";
const CHANGING_FLAGS: &str =
    "--fix --write --update --updateSnapshot --push -delete -exec -execdir";
/// The flags with which `curl` and `gh api` send or save something.
const SENDING_FLAGS: [&str; 14] = [
    "-X",
    "--request",
    "--method",
    "-d",
    "--data",
    "--json",
    "-F",
    "--form",
    "--field",
    "--raw-field",
    "--input",
    "-T",
    "--upload-file",
    "--output",
];

pub fn effect_of(command: &Command<'_>) -> CommandEffect {
    let writes_file = command.output_file().is_some_and(|file| !is_scratch(file));
    let mut flags = command.arguments.iter().filter(|word| word.starts_with('-'));
    let has_changing_flag = flags.any(|flag| is_among(CHANGING_FLAGS, flag));
    if writes_file || has_changing_flag || changes_files(command) {
        CommandEffect::MayChange
    } else if only_looks(command) {
        CommandEffect::Looks
    } else if checks(command) {
        CommandEffect::Checks
    } else {
        CommandEffect::MayChange
    }
}

/// Whether the command is known to change the project's files.
pub fn changes_files(command: &Command<'_>) -> bool {
    match (command.program, command.subcommand_words()) {
        ("sed" | "perl" | "yq", _) => command.arguments.iter().any(|word| is_in_place_flag(word)),
        ("cat" | "echo" | "printf", _) => command
            .output_file()
            .is_some_and(|file| looks_like_path(file) && !file.starts_with("/dev/")),
        ("git", [verb, ..]) => {
            is_among("apply checkout restore stash reset merge rebase pull", verb)
        }
        (program, _) => matches!(program, "patch" | "mv" | "cp" | "rm"),
    }
}

fn only_looks(command: &Command<'_>) -> bool {
    if is_among(LOOKING_PROGRAMS, command.program) || command.arguments.last() == Some(&"--help") {
        return true;
    }
    match (command.program, command.subcommand_words()) {
        ("git", ["branch" | "remote" | "tag", flags @ ..]) => {
            flags.iter().all(|flag| is_among("-a -r -v -vv --all --list --show-current", flag))
        }
        ("git", [verb, ..]) => is_among(LOOKING_GIT_VERBS, verb),
        ("curl", _) => !sends(command.arguments, &["-o", "-O"]),
        ("gh", ["api", ..]) => !sends(command.arguments, &["-f"]),
        ("gh", [_, verb, ..]) => is_among(LOOKING_VERBS, verb),
        ("xargs", [program, ..]) => is_among("cat grep rg wc ls head", program),
        (_, [verb, ..]) => command.has_subcommands() && is_among(LOOKING_VERBS, verb),
        _ => false,
    }
}

fn sends(arguments: &[&str], further_flags: &[&str]) -> bool {
    let mut flags = SENDING_FLAGS.iter().chain(further_flags);
    flags.any(|flag| arguments.iter().any(|word| word.starts_with(flag)))
}

fn checks(command: &Command<'_>) -> bool {
    // A task may be a variant, as `test:unit` is.
    let is_check = |task: &str| {
        task.split([':', '-']).next().is_some_and(|verb| is_among(CHECKING_VERBS, verb))
    };
    match (command.program, command.subcommand_words()) {
        ("make" | "just" | "mvn" | "gradle" | "gradlew", tasks) => {
            tasks.iter().all(|task| is_check(task) || task.starts_with('-'))
        }
        (_, ["run", task, ..]) if command.runs_tasks() => is_check(task),
        (_, [verb, ..]) if command.has_subcommands() || command.program == "ruff" => is_check(verb),
        (program, _) => is_among(CHECKING_PROGRAMS, program),
    }
}

fn is_among(list: &str, word: &str) -> bool {
    list.contains(word) && list.split(' ').any(|entry| entry == word)
}

fn is_scratch(file: &str) -> bool {
    file.starts_with("/dev/") || file.starts_with("/tmp/") || file == "$null"
}

/// Whether `word` is `--in-place`, or short flags with `i` among them.
fn is_in_place_flag(word: &str) -> bool {
    if word.starts_with("--") {
        word.starts_with("--in-place")
    } else {
        word.starts_with('-') && word.contains('i')
    }
}

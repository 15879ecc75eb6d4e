//! What a shell script does: the paths that it names, and whether it waits, changes files or makes
//! a worktree.

use super::arguments::{looks_like_path, operands, path_words};
use super::scanner::ScriptScanner;
use crate::model::content::{ToolAction, ToolCall};
use crate::model::paths;

/// The most paths that are kept for one tool call.
const MAX_PATHS: usize = 64;

/// Adds to `call` what `script` does.
pub fn describe(script: &str, call: &mut ToolCall) {
    // Where the script's `cd` commands have led so far.
    let mut directory: Option<String> = None;
    let mut scanner = ScriptScanner::new(script);
    while let Some(words) = scanner.next_command() {
        let prefix_length = words.iter().take_while(|word| is_prefix_word(word)).count();
        let [program, arguments @ ..] = &words[prefix_length..] else { continue };
        let Some(target) = directory_entered(program, arguments) else {
            describe_command(program, arguments, directory.as_deref(), call);
            continue;
        };
        if call.paths.len() < MAX_PATHS {
            let target = in_directory(directory.as_deref(), target);
            call.paths.push(target.as_str().into());
            directory = Some(target);
        }
    }
}

fn describe_command(
    program: &str,
    arguments: &[&str],
    directory: Option<&str>,
    call: &mut ToolCall,
) {
    if changes_files(program, arguments) {
        call.changes_files = true;
    }
    if waits(program, arguments) {
        call.action = ToolAction::Poll;
    }
    if let ("git", ["worktree", "add", options @ ..]) = (program, arguments) {
        let worktree = operands(options).next();
        call.new_worktree = worktree.map(|path| in_directory(directory, path).into());
    }
    let room = MAX_PATHS.saturating_sub(call.paths.len());
    for path in path_words(program, arguments).take(room) {
        call.paths.push(in_directory(directory, path).into());
    }
}

/// Whether `word` can come before a command's program: an assignment, a keyword or a wrapper.
fn is_prefix_word(word: &str) -> bool {
    let is_assignment = word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '-']));
    is_assignment || matches!(word, "sudo" | "env" | "time" | "then" | "else" | "do" | "if" | "!")
}

/// The directory that a command changes to, if the command itself spells it out.
fn directory_entered<'a>(program: &str, arguments: &[&'a str]) -> Option<&'a str> {
    match (program, arguments) {
        ("cd" | "pushd", [.., target]) if *target != "-" && !target.contains('$') => Some(target),
        _ => None,
    }
}

fn in_directory(directory: Option<&str>, path: &str) -> String {
    match directory {
        Some(directory) if !paths::is_absolute(path) => format!("{directory}/{path}"),
        _ => path.to_owned(),
    }
}

fn waits(program: &str, arguments: &[&str]) -> bool {
    matches!(
        (program, arguments),
        ("sleep" | "watch" | "wait", _) | ("gh", ["run", ..] | ["pr", "checks", ..])
    )
}

fn changes_files(program: &str, arguments: &[&str]) -> bool {
    match (program, arguments) {
        ("sed" | "perl", _) => arguments.iter().any(|word| is_in_place_flag(word)),
        ("cat" | "echo" | "printf", _) => redirects_to_file(arguments),
        ("git", [verb, ..]) => matches!(
            *verb,
            "apply" | "checkout" | "restore" | "stash" | "reset" | "merge" | "rebase" | "pull"
        ),
        _ => matches!(program, "patch" | "mv" | "cp" | "rm"),
    }
}

/// Whether `word` is `--in-place`, or short flags with `i` among them.
fn is_in_place_flag(word: &str) -> bool {
    if word.starts_with("--") {
        word.starts_with("--in-place")
    } else {
        word.starts_with('-') && word.contains('i')
    }
}

fn redirects_to_file(arguments: &[&str]) -> bool {
    let is_file = |word: &str| looks_like_path(word) && !word.starts_with("/dev/");
    arguments.windows(2).any(|pair| pair[0] == ">" && is_file(pair[1]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(script: &str) -> ToolCall {
        let mut call = ToolCall::default();
        describe(script, &mut call);
        call
    }

    fn paths_in(script: &str) -> String {
        described(script).paths.join(" ")
    }

    #[test]
    fn relative_paths_follow_a_change_of_directory() {
        assert_eq!(
            paths_in("cd ../api && cat src/a.rs /etc/hosts"),
            "../api ../api/src/a.rs /etc/hosts"
        );
        assert_eq!(paths_in("FOO=1 make -C \"/srv/my app\" 2>&1 >out.log"), "/srv/my app out.log");
        assert_eq!(paths_in(r"type C:\work\b.txt"), r"C:\work\b.txt");
    }

    #[test]
    fn patterns_messages_and_urls_are_not_paths() {
        assert_eq!(paths_in("grep -rn '/api/v1/users' src/"), "src/");
        assert_eq!(paths_in("sed -i '/old/d' a.txt # /not/this"), "a.txt");
        assert_eq!(paths_in("git commit -m '/fix/it' && git clone https://host/a/b"), "");
        assert_eq!(
            paths_in("cat > a.py <<'END'\nopen('x') /inside/it\nEND\nls ~/b/c"),
            "a.py ~/b/c"
        );
    }

    #[test]
    fn commands_that_change_files_are_recognised() {
        for script in ["sed -i s/a/b/ x.py && make", "cat > x.py <<END\nx\nEND", "git stash pop"] {
            assert!(described(script).changes_files, "{script}");
        }
        for script in ["sed -n 1p x.py", "cat x.py 2>/dev/null", "make > out.log", "git status"] {
            assert!(!described(script).changes_files, "{script}");
        }
    }

    #[test]
    fn waiting_and_worktrees_are_recognised() {
        assert_eq!(described("sleep 30 && gh pr view 7").action, ToolAction::Poll);
        let worktree = described("git worktree add -b fix ../shop-fix main").new_worktree;
        assert_eq!(worktree.as_deref(), Some("../shop-fix"));
    }
}

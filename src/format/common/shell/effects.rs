//! What a shell script does: the commands that it runs, the files that it prints, the paths that it
//! names, and whether it waits, changes something or makes a worktree.

use super::arguments::{looks_like_path, operands, path_words};
use super::changes::{changes_files, effect_of};
use super::command::Command;
use super::file_read::{Printing, as_printing};
use super::scanner::ScriptScanner;
use super::title::title;
use crate::model::content::{ToolAction, ToolCall};
use crate::model::paths;
use crate::model::shell::{AskedLines, CommandEffect, FileRead, ShellCall};

/// The most paths, reads and names that are kept for one tool call.
const MAX_PATHS: usize = 64;
/// How deeply scripts within scripts are followed.
const MAX_DEPTH: usize = 4;

/// A script, and the folder that it starts in if that is not the call's.
pub struct Script<'a> {
    pub text: &'a str,
    pub directory: Option<&'a str>,
}

/// Adds to `call` what `scripts` do, and gives it its target.
pub fn describe(scripts: &[Script<'_>], call: &mut ToolCall) {
    let mut shell = ShellCall::default();
    for script in scripts {
        let directory = script.directory.map(str::to_owned);
        let mut walk = ScriptWalk { call, shell: &mut shell, directory, is_lost: false, depth: 0 };
        walk.add_script(script.text, true);
    }
    if let (Some(read), None) = (shell.reads.first(), shell.other_effect) {
        let first_line = if let AskedLines::From { first, .. } = read.lines { first } else { 1 };
        call.action = ToolAction::Read { first_line, limit: read.lines.limit() };
    }
    call.target = match scripts {
        [only] => title(only.text, &shell),
        _ => {
            title(&scripts.iter().map(|script| script.text).collect::<Vec<_>>().join("; "), &shell)
        }
    };
    call.shell = Some(Box::new(shell));
}

struct ScriptWalk<'a> {
    call: &'a mut ToolCall,
    shell: &'a mut ShellCall,
    /// Where the script's `cd` commands have led so far.
    directory: Option<String>,
    /// A `cd` has led to a folder that the script does not spell out.
    is_lost: bool,
    depth: usize,
}

impl ScriptWalk<'_> {
    /// The output of a script that is not `is_shown` goes into a word of another command.
    fn add_script(&mut self, script: &str, is_shown: bool) {
        if self.depth == MAX_DEPTH {
            self.add_effect(CommandEffect::MayChange);
            return;
        }
        self.depth += 1;
        let mut scanner = ScriptScanner::new(script);
        // The reads from this index on are those of the current pipeline.
        let mut first_read = self.shell.reads.len();
        while let Some(scanned) = scanner.next_command() {
            for word in scanned.words {
                // A search for one character is far quicker to set up.
                if word.contains('$')
                    && let Some((_, inner)) = word.split_once("$(")
                {
                    self.add_script(
                        inner.rsplit_once(')').map_or(inner, |(inner, _)| inner),
                        false,
                    );
                }
            }
            if !scanned.is_piped_into {
                first_read = self.shell.reads.len();
            }
            let Some(command) = Command::of(scanned.words) else { continue };
            if let Some(inner) = command.inner_script() {
                self.add_inner_script(inner, is_shown && command.output_file().is_none());
            } else if !self.change_directory(&command) {
                self.add_paths_and_actions(&command);
                if scanned.is_piped_into {
                    self.add_filter(&command, first_read);
                } else if !command.is_incidental() {
                    self.add_source(&command, is_shown);
                }
            }
        }
        self.depth -= 1;
    }

    /// Another shell's `cd` ends with that shell.
    fn add_inner_script(&mut self, words: &[&str], is_shown: bool) {
        let directory = self.directory.clone();
        self.add_script(&words.join(" ").replace("\\\"", "\""), is_shown);
        self.directory = directory;
    }

    /// Follows `command` if it is a `cd`, and returns whether it is.
    fn change_directory(&mut self, command: &Command<'_>) -> bool {
        if !matches!(command.program, "cd" | "pushd" | "Set-Location") {
            return false;
        }
        match command.arguments.last() {
            Some(target) if *target != "-" && !target.contains('$') => {
                if self.call.paths.len() < MAX_PATHS {
                    let target = self.in_directory(target);
                    self.call.paths.push(target.as_str().into());
                    self.directory = Some(target);
                }
            }
            _ => self.is_lost = true,
        }
        true
    }

    fn add_paths_and_actions(&mut self, command: &Command<'_>) {
        if changes_files(command) {
            self.call.changes_files = true;
        }
        if waits(command) {
            self.call.action = ToolAction::Poll;
        }
        if let ("git", ["worktree", "add", options @ ..]) = (command.program, command.arguments) {
            let worktree = operands(options).next();
            self.call.new_worktree = worktree.map(|path| self.in_directory(path).into());
        }
        for path in path_words(command.path, command.arguments, command.redirections) {
            self.add_path(path);
        }
    }

    fn add_path(&mut self, path: &str) {
        if self.call.paths.len() < MAX_PATHS {
            self.call.paths.push(self.in_directory(path).into());
        }
    }

    /// Adds the first command of a pipeline.
    fn add_source(&mut self, command: &Command<'_>, is_shown: bool) {
        if !is_shown {
            if effect_of(command) == CommandEffect::MayChange {
                self.add_effect(CommandEffect::MayChange);
            }
            return;
        }
        if let Some(name) = command.name()
            && self.shell.commands.len() < MAX_PATHS
            && !self.shell.commands.contains(&name)
        {
            self.shell.commands.push(name);
        }
        match as_printing(command) {
            Some(printing) if !printing.files.is_empty() => self.add_reads(&printing),
            // A count of lines is a heading to the reads beside it.
            _ if command.program == "wc" && command.output_file().is_none() => {}
            _ => self.add_effect(effect_of(command)),
        }
    }

    fn add_reads(&mut self, printing: &Printing<'_>) {
        for &file in &printing.files {
            let is_placed = !self.is_lost || paths::is_absolute(file);
            let is_named = is_placed && !file.is_empty() && !file.contains(['$', '*', '`', '{']);
            if is_named && !looks_like_path(file) {
                self.add_path(file);
            }
            for &lines in &printing.stretches {
                if self.shell.reads.len() == MAX_PATHS {
                    // One read without a name stands for all that there is no room for.
                    self.shell.reads[MAX_PATHS - 1] =
                        FileRead { file: None, lines: AskedLines::Unknown };
                    return;
                }
                let file = is_named.then(|| self.in_directory(file).into());
                self.shell.reads.push(FileRead { file, lines });
            }
        }
    }

    /// Adds a later command of a pipeline. Its reads stay reads only if it picks lines from them.
    fn add_filter(&mut self, command: &Command<'_>, first_read: usize) {
        let input = self.shell.reads.split_off(first_read.min(self.shell.reads.len()));
        let Some(filter) = as_printing(command).filter(|printing| printing.files.is_empty()) else {
            self.add_effect(effect_of(command));
            return;
        };
        if let [read] = input.as_slice() {
            for &lines in filter.stretches.iter().take(MAX_PATHS - first_read) {
                let lines = read.lines.narrowed(lines);
                self.shell.reads.push(FileRead { file: read.file.clone(), lines });
            }
            return;
        }
        for mut read in input {
            if filter.stretches != [AskedLines::ALL] {
                read.lines = AskedLines::Unknown;
            }
            self.shell.reads.push(read);
        }
    }

    fn add_effect(&mut self, effect: CommandEffect) {
        self.shell.other_effect = self.shell.other_effect.max(Some(effect));
    }

    fn in_directory(&self, path: &str) -> String {
        match &self.directory {
            Some(directory) if !paths::is_absolute(path) => format!("{directory}/{path}"),
            _ => path.to_owned(),
        }
    }
}

fn waits(command: &Command<'_>) -> bool {
    matches!(
        (command.program, command.arguments),
        ("sleep" | "watch" | "wait", _) | ("gh", ["run", ..] | ["pr", "checks", ..])
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn described(script: &str) -> ToolCall {
        let mut call = ToolCall::default();
        describe(&[Script { text: script, directory: None }], &mut call);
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

    /// Each read as `file first+limit`, or `file -count` for the last lines.
    fn reads_in(script: &str) -> String {
        let mut reads = Vec::new();
        for FileRead { file, lines } in described(script).shell.unwrap().reads {
            let lines = match lines {
                AskedLines::From { first, limit: Some(limit) } => format!("{first}+{limit}"),
                AskedLines::From { first, limit: None } => format!("{first}+"),
                AskedLines::Last(count) => format!("-{count}"),
                AskedLines::Unknown => "?".to_owned(),
            };
            reads.push(format!("{} {lines}", file.as_deref().unwrap_or("?")));
        }
        reads.join(", ")
    }

    #[test]
    fn printing_files_is_a_read() {
        for (script, reads) in [
            ("cat -n a Makefile 2>/dev/null", "a 1+, Makefile 1+"),
            ("cd src && nl -ba a | sed -n '20,30p;50,$p'", "src/a 20+11, src/a 50+"),
            ("head -40 a; echo ---; tail -n 5 b\ntail -n +7 c 2>&1", "a 1+40, b -5, c 7+"),
            ("head -n100 a | tail -20 || true", "a 81+20"),
            ("wc -l a && sed -n -e 1,2p -e 9,+1p a", "a 1+2, a 9+2"),
            ("awk 'NR>=5 && NR<=9 {print}' a", "a 5+5"),
            ("sed -n '/fn a/,/^}/p' a; head -c 90 b", "a ?, b ?"),
            (r#"/bin/bash -lc "cd x && sed -n '1,9p' \"a b\"""#, "x/a b 1+9"),
            (r"pwsh -Command Get-Content -Path src\a -TotalCount 9", r"src\a 1+9"),
            ("get-content a | Select-Object -Skip 10 -First 5", "a 11+5"),
            ("for f in a b; do cat $f; done; git show HEAD:a | head -3", "? 1+, ? 1+3"),
            ("cd $(git rev-parse --show-toplevel) && cat < a", "? 1+"),
        ] {
            assert_eq!(reads_in(script), reads, "{script}");
            assert!(matches!(described(script).action, ToolAction::Read { .. }), "{script}");
        }
        for script in [
            "cat a | grep x | head",
            "cat a >> b",
            "cat <<END\nx\nEND",
            "make | tail -5",
            "tail -f a",
            "sed -n -i 1p a",
            "sed -n /x/p a",
            "x=$(cat a)",
        ] {
            assert_eq!(reads_in(script), "", "{script}");
        }
        assert_eq!(described("cat a && make").action, ToolAction::Other);
    }

    #[test]
    fn commands_are_named_after_what_they_run() {
        for (script, names) in [
            ("cd api && RUST_LOG=1 timeout 60 cargo +nightly test -q | tail", "cargo test"),
            ("git -C ../a diff x; echo; git --no-pager diff; rg x", "git diff, rg"),
            ("bash -lc 'npm run build && gh pr view 7'", "npm run build, gh pr view"),
            ("uv run python -m pytest tests", "pytest"),
        ] {
            assert_eq!(described(script).shell.unwrap().commands.join(", "), names);
        }
        assert_eq!(&*described("cd /srv/api && make").target, "make");
        let batch = "git status --short --branch --untracked-files=all --ignored && cargo test";
        assert_eq!(*described(batch).target, format!("git status + cargo test: {batch}"));
    }

    #[test]
    fn a_command_may_change_something_unless_it_is_known_not_to() {
        for script in [
            "git -C ../a push",
            "make test && git commit -m x",
            "url=$(gh pr create)",
            "curl -XPOST host",
            "make install",
            "eslint --fix .",
            "ls | xargs rm",
            "ls > list",
            "./deploy.sh",
        ] {
            assert!(described(script).may_change(), "{script}");
        }
        for script in ["git log | head", "npm run test:unit 2>&1", "gh pr diff 7", "make", "cat a"]
        {
            assert!(!described(script).may_change(), "{script}");
        }
    }

    #[test]
    fn waiting_and_worktrees_are_recognised() {
        assert_eq!(described("sleep 30 && gh pr view 7").action, ToolAction::Poll);
        let worktree = described("git worktree add -b fix ../shop-fix main").new_worktree;
        assert_eq!(worktree.as_deref(), Some("../shop-fix"));
    }
}

//! One simple command: its program behind any wrappers, its arguments, and its name.

use super::arguments::is_redirection;
use crate::model::collections::Name;
use crate::model::paths;

/// Programs whose first operand says what they do.
const WITH_SUBCOMMANDS: [&str; 27] = [
    "git",
    "gh",
    "cargo",
    "go",
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "deno",
    "pip",
    "pip3",
    "uv",
    "poetry",
    "docker",
    "kubectl",
    "terraform",
    "make",
    "just",
    "mise",
    "dotnet",
    "mvn",
    "gradle",
    "gradlew",
    "swift",
    "brew",
    "apt",
    "apt-get",
];
const POSIX_SHELLS: [&str; 5] = ["bash", "sh", "zsh", "dash", "fish"];
const MAX_NAME_BYTES: usize = 40;

#[derive(Clone, Copy)]
pub struct Command<'a> {
    /// The program as written.
    pub path: &'a str,
    /// The program without its folder and `.exe`.
    pub program: &'a str,
    /// The words between the program and the first redirection.
    pub arguments: &'a [&'a str],
    /// The words from the first redirection on.
    pub redirections: &'a [&'a str],
}

impl<'a> Command<'a> {
    /// `None` if `words` are only assignments and keywords.
    pub fn of(mut words: &'a [&'a str]) -> Option<Self> {
        while let length @ 1.. = prefix_length(words) {
            words = &words[length..];
        }
        let (path, rest) = words.split_first()?;
        let first_redirection = rest.iter().position(|word| is_redirection(word));
        let (arguments, redirections) = rest.split_at(first_redirection.unwrap_or(rest.len()));
        Some(Self { path, program: program_of(path), arguments, redirections })
    }

    /// The words of the script that the command hands to another shell, as in `bash -lc SCRIPT`.
    pub fn inner_script(&self) -> Option<&'a [&'a str]> {
        if !is_shell(self.path) {
            return None;
        }
        let flag = self.arguments.iter().position(|word| announces_script(word))?;
        let script = &self.arguments[flag + 1..];
        if POSIX_SHELLS.contains(&self.program) { script.get(..1) } else { Some(script) }
    }

    /// The arguments from the subcommand on, past options such as git's `-C FOLDER`.
    pub fn subcommand_words(&self) -> &'a [&'a str] {
        let mut words = self.arguments;
        loop {
            words = match words {
                ["-C" | "-c" | "-R" | "-n" | "--repo" | "--prefix" | "--filter", _, rest @ ..] => {
                    rest
                }
                [flag, rest @ ..] if flag.starts_with(['-', '+']) => rest,
                _ => return words,
            };
        }
    }

    /// Such as `rg`, `git diff` or `npm run build`. `None` for a program that is a variable.
    pub fn name(&self) -> Option<Name> {
        if !is_plain_word(self.program) {
            return None;
        }
        let mut name = Name::from(self.program);
        if self.has_subcommands() {
            let words = self.subcommand_words();
            let runs_task = words.first() == Some(&"run") && self.runs_tasks();
            let depth = if runs_task || self.program == "gh" { 2 } else { 1 };
            let is_subcommand = |word: &&&str| is_plain_word(word) && !word.contains('.');
            for word in words.iter().take(depth).take_while(is_subcommand) {
                name.push(' ');
                name.push_str(word);
            }
        }
        Some(name)
    }

    pub fn has_subcommands(&self) -> bool {
        WITH_SUBCOMMANDS.contains(&self.program)
    }

    /// Whether the program's `run` takes the name of one of the project's tasks.
    pub fn runs_tasks(&self) -> bool {
        matches!(self.program, "npm" | "pnpm" | "yarn" | "bun" | "mise")
    }

    /// Where the command's output is sent in place of the result.
    pub fn output_file(&self) -> Option<&'a str> {
        self.redirections.windows(2).find(|pair| pair[0] == ">").map(|pair| pair[1])
    }

    /// Whether the command only sets things up, or prints a heading.
    pub fn is_incidental(&self) -> bool {
        match self.program {
            "echo" | "printf" | "Write-Output" | "Write-Host" => self.output_file().is_none(),
            "set" | "export" | "true" | "pwd" | "test" | "[" | "[[" | "popd" => true,
            program => matches!(program, "for" | "done" | "fi" | "}" | "exit" | "read"),
        }
    }
}

fn program_of(path: &str) -> &str {
    let name = paths::last_name(path);
    name.strip_suffix(".exe").unwrap_or(name)
}

pub fn is_shell(path: &str) -> bool {
    let program = program_of(path);
    POSIX_SHELLS.contains(&program) || matches!(program, "pwsh" | "powershell" | "cmd")
}

/// Whether the word after `flag` is a script: `-c`, `-lc`, `-Command` or `/c`.
pub fn announces_script(flag: &str) -> bool {
    let is_short_flags = flag.starts_with('-') && !flag.starts_with("--") && flag.len() <= 4;
    (is_short_flags && flag.ends_with('c'))
        || flag.eq_ignore_ascii_case("-command")
        || flag.eq_ignore_ascii_case("/c")
}

/// How many of the first words are one assignment, keyword or wrapper.
fn prefix_length(words: &[&str]) -> usize {
    match words {
        ["mise", "exec", "--", _, ..] | ["env" | "sudo", "-u", _, ..] => 3,
        ["timeout", _, _, ..]
        | ["uv" | "poetry", "run", _, ..]
        | ["bundle" | "pnpm", "exec", _, ..]
        | ["npx", "-y" | "--yes", _, ..]
        | ["python" | "python3", "-m", _, ..] => 2,
        ["sudo" | "env" | "time" | "nohup" | "npx" | "bunx" | "exec", _, ..]
        | ["if" | "elif" | "then" | "else" | "while" | "do" | "!" | "{", ..] => 1,
        [word, ..] => {
            word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '-'])).into()
        }
        [] => 0,
    }
}

fn is_plain_word(word: &str) -> bool {
    word.len() <= MAX_NAME_BYTES
        && word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.:+".contains(&byte))
}

//! The paths in a shell command, found by reading it and never by running it. This is a
//! heuristic, and prefers to miss a path over inventing one.

use crate::model::event::{ToolAction, ToolCall};
use crate::model::paths;

const MAX_PATHS: usize = 64;

/// Adds to `call` the paths that `script` names, and whether it waits, changes files or makes a
/// worktree.
pub fn describe(script: &str, call: &mut ToolCall) {
    let mut directory: Option<String> = None;
    for_each_command(script, |words| {
        let assignments = words.iter().take_while(|word| is_prefix_word(word)).count();
        let Some((program, arguments)) = words[assignments..].split_first() else { return };
        call.changes_files |= changes_files(program, arguments);
        let resolve = |path: &str| match &directory {
            Some(directory) if !paths::is_absolute(path) => format!("{directory}/{path}"),
            _ => path.to_owned(),
        };
        match (*program, arguments) {
            ("cd" | "pushd", [.., target]) if *target != "-" && !target.contains('$') => {
                let target = resolve(target);
                if call.paths.len() < MAX_PATHS {
                    call.paths.push(target.as_str().into());
                    directory = Some(target);
                }
                return;
            }
            ("sleep" | "watch" | "wait", _) | ("gh", ["run", ..] | ["pr", "checks", ..]) => {
                call.action = ToolAction::Poll;
            }
            ("git", ["worktree", "add", options @ ..]) => {
                call.new_worktree = operands(options).next().map(|path| resolve(path).into());
            }
            _ => {}
        }
        let found = path_words(program, arguments).take(MAX_PATHS.saturating_sub(call.paths.len()));
        call.paths.extend(found.map(|path| resolve(path).into()));
    });
}

/// The file and lines that `script` prints, if it does nothing else.
pub fn as_read(script: &str) -> Option<(&str, ToolAction)> {
    let (mut file, mut range, mut commands) = (None, None, 0);
    for_each_command(script, |words| {
        let lines =
            |first: &str, last: &str| Some((first.parse::<u32>().ok()?, last.parse::<u32>().ok()?));
        let (named, limited) = match *words {
            ["cat" | "nl", path] | ["cat" | "nl", "-n" | "-ba", path] => (Some(path), Some(None)),
            ["head", "-n", count, ref path @ ..] if path.len() < 2 => {
                (path.first().copied(), lines("1", count).map(Some))
            }
            ["sed", "-n", program, ref path @ ..] if path.len() < 2 => {
                let bounds = program.strip_suffix('p').and_then(|bounds| bounds.split_once(','));
                (
                    path.first().copied(),
                    bounds.and_then(|(first, last)| lines(first, last)).map(Some),
                )
            }
            _ => (None, None),
        };
        // Only a filter, which names no file, may follow the first command.
        let fits = limited.is_some() && (commands == 0) == named.is_some();
        (file, range) =
            (if commands == 0 { named } else { file }.filter(|_| fits), limited.flatten());
        commands += 1;
    });
    let limit = range.map(|(first, last)| last.saturating_sub(first).saturating_add(1));
    Some((file?, ToolAction::Read { first_line: range.map_or(1, |(first, _)| first), limit }))
}

fn changes_files(program: &str, arguments: &[&str]) -> bool {
    let in_place = |word: &&str| {
        word.starts_with("--in-place")
            || !word.starts_with("--") && word.starts_with('-') && word.contains('i')
    };
    match (program, arguments) {
        ("sed" | "perl", _) => arguments.iter().any(in_place),
        ("cat" | "echo" | "printf", _) => arguments.windows(2).any(|pair| {
            pair[0] == ">" && looks_like_path(pair[1]) && !pair[1].starts_with("/dev/")
        }),
        ("git", [verb, ..]) => matches!(
            *verb,
            "apply" | "checkout" | "restore" | "stash" | "reset" | "merge" | "rebase" | "pull"
        ),
        _ => matches!(program, "patch" | "mv" | "cp" | "rm"),
    }
}

fn is_prefix_word(word: &str) -> bool {
    let is_assignment = word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '-']));
    is_assignment || matches!(word, "sudo" | "env" | "time" | "then" | "else" | "do" | "if" | "!")
}

/// Arguments other than flags, and the values of flags that take text.
fn operands<'a>(arguments: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let mut previous = "";
    arguments.iter().filter_map(move |&word| {
        let flag = std::mem::replace(&mut previous, word);
        let is_text = matches!(
            flag,
            "-m" | "-b" | "-B" | "-A" | "--message" | "--body" | "--title" | "--grep"
        );
        match word.strip_prefix('-') {
            Some(option) => {
                option.split_once('=').map(|(_, value)| value).filter(|v| paths::is_absolute(v))
            }
            None => (!is_text).then_some(word),
        }
    })
}

fn path_words<'a>(program: &'a str, arguments: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let redirect = arguments.iter().position(|word| matches!(*word, ">" | "<"));
    let (arguments, redirected) = arguments.split_at(redirect.unwrap_or(arguments.len()));
    let not_paths = match program {
        "grep" | "egrep" | "rg" | "sed" | "awk" | "jq" | "perl" => 1,
        "echo" | "printf" | "curl" | "wget" | "gh" | "ssh" | "docker" | "kubectl" | "tr" => {
            usize::MAX
        }
        _ => 0,
    };
    let named = operands(arguments).skip(not_paths).chain(redirected.iter().copied());
    std::iter::once(program).chain(named).filter(|word| looks_like_path(word))
}

fn looks_like_path(word: &str) -> bool {
    let is_syntax = |byte| {
        matches!(
            byte,
            b'$' | b'|'
                | b'^'
                | b'<'
                | b'>'
                | b'{'
                | b'}'
                | b'`'
                | b'"'
                | b'\''
                | b'\n'
                | b';'
                | b','
        )
    };
    if word.len() > 1024 || !word.contains(['/', '\\', '.']) || word.bytes().any(is_syntax) {
        return false;
    }
    if paths::is_absolute(word) {
        // `/help` and `//` are far more often a slash command and a comment.
        return word.trim_matches('/').contains(['/', '\\']);
    }
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    let has_extension = (1..=5).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && !extension.starts_with(|first: char| first.is_ascii_digit());
    !word.contains([' ', ':', '@', '=', '('])
        && (word.contains('/') || has_extension || word == "..")
}

/// Calls `visit` with the words of each simple command. Quotes are removed, a redirection is a
/// word of its own, and comments and here-documents are left out.
fn for_each_command<'a>(script: &'a str, mut visit: impl FnMut(&[&'a str])) {
    let bytes = script.as_bytes();
    let (mut words, mut at) = (Vec::new(), 0);
    let mut here_document = None;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b' ' | b'\t' | b'\r' => at += 1,
            b'\\' if bytes.get(at + 1) == Some(&b'\n') => at += 2,
            b'#' => at += memchr::memchr(b'\n', &bytes[at..]).unwrap_or(bytes.len() - at),
            b'<' if bytes[at..].starts_with(b"<<") => {
                let rest = script[at..].trim_start_matches(['<', '-', ' ']);
                let (delimiter, length) = first_word(rest);
                here_document = Some(delimiter).filter(|_| !bytes[at..].starts_with(b"<<<"));
                at = script.len() - rest.len() + length;
            }
            b'<' | b'>' => {
                words.push(&script[at..=at]);
                at += if bytes.get(at + 1) == Some(&b'&') { 2 } else { 1 };
            }
            b'\n' | b';' | b'|' | b'&' | b'(' | b')' => {
                if !words.is_empty() {
                    visit(&words);
                    words.clear();
                }
                at += 1;
                if let Some(delimiter) = here_document.take_if(|_| byte == b'\n') {
                    let mut lines =
                        script[at..].split_inclusive('\n').inspect(|line| at += line.len());
                    lines.find(|line| line.trim() == delimiter);
                }
            }
            _ => {
                let (word, length) = first_word(&script[at..]);
                words.push(word);
                at += length;
            }
        }
    }
    if !words.is_empty() {
        visit(&words);
    }
}

/// The word that `text` starts with, without its outer quotes, and its length in `text`.
fn first_word(text: &str) -> (&str, usize) {
    let (mut quote, mut escaped) = (None, false);
    let ends_word = |&byte: &u8| {
        match (byte, quote) {
            _ if std::mem::take(&mut escaped) => {}
            (b'\\', None | Some(b'"')) => escaped = true,
            (b'"' | b'\'', None) => quote = Some(byte),
            (_, Some(open)) if byte == open => quote = None,
            (
                b' ' | b'\t' | b'\r' | b'\n' | b';' | b'|' | b'&' | b'(' | b')' | b'<' | b'>',
                None,
            ) => {
                return true;
            }
            _ => {}
        }
        false
    };
    let length = text.as_bytes().iter().position(ends_word).unwrap_or(text.len());
    (text[..length].trim_matches(['"', '\'']), length)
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
    fn printing_one_file_is_a_read() {
        let range = ToolAction::Read { first_line: 20, limit: Some(11) };
        assert_eq!(as_read("sed -n '20,30p' a.go"), Some(("a.go", range)));
        assert_eq!(as_read("nl -ba a.go | sed -n '20,30p'"), Some(("a.go", range)));
        assert_eq!(
            as_read("cat a.go"),
            Some(("a.go", ToolAction::Read { first_line: 1, limit: None }))
        );
        assert_eq!([as_read("cat a; cat b"), as_read("cat a | wc"), as_read("cat > a")], [None; 3]);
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

//! Recognises a shell script that only prints a file, and so is a read.

use super::scanner::ScriptScanner;
use crate::model::content::ToolAction;

/// The file that a script prints, and the `Read` action that says which lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FileRead<'a> {
    pub file: &'a str,
    pub action: ToolAction,
}

/// A command that prints some or all of its input.
struct PrintCommand<'a> {
    /// `None` for a filter, which reads the output of the command before.
    file: Option<&'a str>,
    action: ToolAction,
}

/// What `script` prints, if it does nothing else.
pub fn as_file_read(script: &str) -> Option<FileRead<'_>> {
    let mut scanner = ScriptScanner::new(script);
    let first = print_command(scanner.next_command()?)?;
    let mut read = FileRead { file: first.file?, action: first.action };
    // Only filters may follow the first command.
    while let Some(words) = scanner.next_command() {
        let filter = print_command(words)?;
        if filter.file.is_some() {
            return None;
        }
        read.action = filter.action;
    }
    Some(read)
}

fn print_command<'a>(words: &[&'a str]) -> Option<PrintCommand<'a>> {
    match words {
        ["cat" | "nl", file] | ["cat" | "nl", "-n" | "-ba", file] => {
            let action = ToolAction::Read { first_line: 1, limit: None };
            Some(PrintCommand { file: Some(file), action })
        }
        ["head", "-n", count, files @ ..] if files.len() <= 1 => {
            let action = read_of_lines(1, count.parse().ok()?);
            Some(PrintCommand { file: files.first().copied(), action })
        }
        ["sed", "-n", program, files @ ..] if files.len() <= 1 => {
            let (first, last) = program.strip_suffix('p')?.split_once(',')?;
            let action = read_of_lines(first.parse().ok()?, last.parse().ok()?);
            Some(PrintCommand { file: files.first().copied(), action })
        }
        _ => None,
    }
}

fn read_of_lines(first_line: u32, last_line: u32) -> ToolAction {
    let count = last_line.saturating_sub(first_line).saturating_add(1);
    ToolAction::Read { first_line, limit: Some(count) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printing_one_file_is_a_read() {
        let read = |first_line, limit| {
            Some(FileRead { file: "a.go", action: ToolAction::Read { first_line, limit } })
        };
        assert_eq!(as_file_read("sed -n '20,30p' a.go"), read(20, Some(11)));
        assert_eq!(as_file_read("nl -ba a.go | sed -n '20,30p'"), read(20, Some(11)));
        assert_eq!(as_file_read("cat a.go"), read(1, None));
        for script in ["cat a; cat b", "cat a | wc", "cat > a"] {
            assert_eq!(as_file_read(script), None, "{script}");
        }
    }
}

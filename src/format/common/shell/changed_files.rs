//! The files that a shell script names as those that it writes, moves or removes.

use super::arguments::path_words;
use super::changes::changes_files;
use super::command::Command;
use super::scanner::ScriptScanner;

/// As the script spells them, so without regard to any `cd`.
pub fn changed_files(script: &str) -> Vec<String> {
    let mut files = Vec::new();
    let mut scanner = ScriptScanner::new(script);
    while let Some(scanned) = scanner.next_command() {
        let Some(command) = Command::of(scanned.words).filter(changes_files) else { continue };
        let operands = path_words(command.program, command.arguments, &[]);
        match command.program {
            "cat" | "echo" | "printf" => files.extend(command.output_file().map(str::to_owned)),
            "cp" => files.extend(operands.last().map(str::to_owned)),
            "sed" | "perl" | "yq" | "mv" | "rm" => files.extend(operands.map(str::to_owned)),
            _ => {}
        }
    }
    files
}

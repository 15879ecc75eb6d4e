//! The `ctxrot` command.

fn main() -> std::process::ExitCode {
    ctxrot::run_command_line()
}

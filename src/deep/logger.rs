//! Where messages for the user go while the analysis is under way.

#[derive(Clone, Copy)]
pub struct Logger {
    pub on_warning: fn(&str),
    /// Is given each script, and what it printed.
    pub on_trace: Option<fn(&str)>,
}

impl Logger {
    pub fn warn(self, message: &str) {
        (self.on_warning)(message);
    }

    pub fn trace(self, message: &str) {
        if let Some(on_trace) = self.on_trace {
            on_trace(message);
        }
    }
}

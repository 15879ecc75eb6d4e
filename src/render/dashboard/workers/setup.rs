//! What a worker is given.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::Sender;

use crate::metric::settings::ReportSettings;
use crate::read::settings::ReadSettings;
use crate::render::dashboard::message::DashboardMessage;
use crate::render::settings::RenderSettings;

#[derive(Clone)]
pub struct WorkerSetup {
    pub read_settings: ReadSettings,
    /// Called for each report, since the present time is among the settings.
    pub report_settings: Arc<dyn Fn() -> ReportSettings + Send + Sync>,
    pub render_settings: RenderSettings,
    pub sender: Sender<DashboardMessage>,
}

impl WorkerSetup {
    /// Breaks once the dashboard has closed.
    pub fn send(&self, message: DashboardMessage) -> ControlFlow<()> {
        match self.sender.send(message) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    }
}

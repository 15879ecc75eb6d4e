//! Reads one log for a command: with a progress bar, and with its warnings printed.

use super::output;
use super::progress::with_progress;
use crate::input::store::location::Location;
use crate::read::reader::Reader;
use crate::read::settings::ReadSettings;
use crate::session::keep::Keep;

/// Reads a log for all its sessions.
pub fn read_log<H: Keep>(location: &Location, settings: ReadSettings) -> anyhow::Result<Reader<H>> {
    let reader = with_progress(settings, |settings| {
        if let Some(progress) = &settings.progress {
            progress.expect(location.path.metadata().map_or(0, |metadata| metadata.len()));
        }
        Reader::open(location.clone(), settings.clone())
    })?;
    output::warn_of_each(&reader.input().warnings);
    Ok(reader)
}

/// Reads a log for one session, and says which if the log has several and none was named.
pub fn read_session<H: Keep>(
    location: &Location,
    settings: ReadSettings,
) -> anyhow::Result<Reader<H>> {
    let reader = read_log(location, settings)?;
    note_choice_of_session(&reader)?;
    Ok(reader)
}

/// Says which session is taken, if the log has several and none was named.
pub fn note_choice_of_session<H: Keep>(reader: &Reader<H>) -> anyhow::Result<()> {
    let location = &reader.location;
    let count = reader.sessions().len();
    if count > 1 && location.session.is_none() {
        let id = reader.session()?.profile.session.facts.id_or_empty();
        let path = location.path.display();
        output::note(&format!(
            "{path} holds {count} sessions; using the latest, {id}. Pick another with -s"
        ));
    }
    Ok(())
}

//! Writes the page of `report` or `audit`, and says what was masked and where it went.

use super::destination::Destination;
use super::exit::Exit;
use super::output;
use crate::model::redact::Redactor;

pub fn write_page(
    mut destination: Destination,
    redacts: bool,
    document: impl FnOnce(Option<&mut Redactor>) -> serde_json::Result<String>,
) -> anyhow::Result<Exit> {
    let mut redactor = redacts.then(Redactor::default);
    destination.write(document(redactor.as_mut())?)?;
    let path = match &destination {
        Destination::File { path, .. } => Some(path.clone()),
        Destination::Stdout(_) => None,
    };
    destination.finish()?;
    if let Some(redactor) = redactor {
        output::note(&redactor.summary());
    }
    if let Some(path) = path {
        output::note(&format!("wrote {}", path.display()));
    }
    Ok(Exit::Success)
}

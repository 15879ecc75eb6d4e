//! `ctxrot continuity`

use anyhow::bail;
use clap::Args;

use super::app::App;
use super::filters::is_project;
use super::{Outcome, output};
use crate::error::{Cause, Error};
use crate::metric::profile::Profile;
use crate::model::paths;
use crate::read::Reader;
use crate::read::head::{Reach, head};
use crate::render;
use crate::report::continuity::{Continuity, Told};

#[derive(Args)]
#[command(after_help = "Examples:
  ctxrot continuity
  ctxrot continuity --project shop --top 0")]
pub struct Command {
    /// A folder, or a part of its path [default: this project, else the newest session's]
    #[arg(long, value_name = "PROJECT")]
    project: Option<String>,

    /// How many files and prompts to list; 0 is all
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self, app: &App) -> anyhow::Result<Outcome> {
        let catalog = app.catalog()?;
        let project_of = |path: &std::path::Path| {
            Some(paths::project_of(&head(path, Reach::Start).ok()?.cwd?).to_owned())
        };
        let (mut projects, mut warnings) = (Vec::new(), Vec::new());
        for file in &catalog.files {
            match head(&file.path, Reach::Start) {
                Ok(head) => {
                    projects.extend(head.cwd.map(|cwd| (file, paths::project_of(&cwd).to_owned())))
                }
                Err(Cause::Empty) => {}
                Err(cause) => warnings.push(Error::new(&file.path, cause).to_string()),
            }
        }
        warnings.iter().for_each(|warning| output::warn(warning));
        let own = || project_of(&catalog.newest_in_project(&app.env.cwd, usize::MAX)?.path);
        let Some(wanted) = self.project.clone().or_else(own).or_else(|| {
            projects.first().map(|(_, project)| project.clone()).inspect(|project| {
                output::note(&format!("this project has no sessions; using {project}"))
            })
        }) else {
            bail!("no session that names its project was found in {}", catalog.places());
        };
        let is_wanted = |project: &str| {
            if self.project.is_some() {
                is_project(project, &wanted, &app.env.cwd)
            } else {
                project == wanted
            }
        };
        let files: Vec<_> = projects
            .iter()
            .filter(|(_, project)| is_wanted(project))
            .map(|(file, _)| (*file).clone())
            .collect();
        anyhow::ensure!(
            !files.is_empty(),
            "no session of the project `{wanted}` was found. `ctxrot usage --by project` lists the projects"
        );
        let mut sessions = Vec::new();
        let told = |reader: &Reader, profile: &Profile| {
            Told::of(profile, reader.path().display().to_string())
        };
        let (more_warnings, _) =
            app.survey(&files, app.options()?.with_history(), told, |told| sessions.push(told));
        warnings.extend(more_warnings);
        let report = Continuity::of(wanted, sessions, warnings, self.top);
        output::show(self.json, &report, || render::continuity::screen(&report))?;
        Ok(Outcome::Done)
    }
}

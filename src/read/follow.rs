//! Keeps a reader up with a live session: wakes on writes, and finds a file that has moved or a
//! session that has succeeded it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::error::Error;
use crate::input::MAX_LINE;
use crate::model::units::Set;
use crate::read::catalog::{Catalog, Target};
use crate::read::head::{Reach, head};
use crate::read::{Options, PROBE_LINES, Reader, STDIN, Stamp};
use crate::sys::env::Env;

/// Notifications are only a hint, so the files are looked at this often anyway.
pub const TICK: Duration = Duration::from_secs(1);
/// Every agent's folders are searched for a new session this often, and when the current
/// session's own folder changes.
const SEARCH_EVERY: Duration = Duration::from_secs(5);
/// Lets a burst of writes be read as one.
const SETTLE: Duration = Duration::from_millis(10);

pub enum Wake {
    Files,
    /// More of standard input, or its end if empty.
    Input(Vec<u8>),
    Redraw,
    Quit,
}

/// Where to search for sessions.
#[derive(Clone)]
pub struct Places {
    pub dirs: Vec<PathBuf>,
    pub env: Env,
}

#[derive(Default)]
pub struct Update {
    pub has_changed: bool,
    /// What was known before no longer holds: the log was rewritten, or is another session's.
    pub is_fresh_start: bool,
    pub is_over: bool,
    pub notice: Option<String>,
}

pub struct Follower {
    pub reader: Reader,
    /// For other threads to end a wait.
    pub waker: SyncSender<Wake>,
    wakes: Receiver<Wake>,
    watcher: Option<RecommendedWatcher>,
    watched: Vec<PathBuf>,
    places: Places,
    roaming: Option<Roaming>,
    unread: Vec<u8>,
    /// What was last reported as wrong, so that it is said once.
    problem: Option<String>,
}

struct Roaming {
    known: Set<PathBuf>,
    searched: Instant,
    folder_modified: Option<SystemTime>,
    /// A new file has too little in it to tell whose it is.
    is_undecided: bool,
}

/// A watcher that calls `wake` for anything but a read. `None` where the system has none to give.
pub fn watcher(wake: impl Fn() + Send + 'static) -> Option<RecommendedWatcher> {
    let handle = move |event: notify::Result<notify::Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            wake();
        }
    };
    notify::recommended_watcher(handle).ok()
}

impl Follower {
    pub fn start(
        target: &Target,
        options: Options,
        places: Places,
        roams: bool,
    ) -> anyhow::Result<Self> {
        let (waker, wakes) = mpsc::sync_channel(64);
        let mut options = Options { follows: true, session: target.session.clone(), ..options };
        options.strategy.maps_from = None;
        let roaming =
            roams.then(|| Catalog::scan(&places.dirs, &places.env)).transpose()?.map(|catalog| {
                Roaming {
                    known: catalog.files.into_iter().map(|file| file.path).collect(),
                    searched: Instant::now(),
                    folder_modified: None,
                    is_undecided: false,
                }
            });
        let (reader, sender) = (Reader::new(&target.path, options), waker.clone());
        let (watched, unread) = (Vec::new(), Vec::new());
        let mut follower = Self {
            reader,
            waker,
            wakes,
            watcher: None,
            watched,
            places,
            roaming,
            unread,
            problem: None,
        };
        if follower.is_stream() {
            std::thread::spawn(move || forward_stdin(&sender));
            return Ok(follower);
        }
        follower.watcher = watcher(move || drop(sender.try_send(Wake::Files)));
        follower.watch_folders();
        match follower.reader.refresh(None).and_then(|_| follower.reader.profile()) {
            Err(error) if !error.is_empty() => Err(error.into()),
            _ => Ok(follower),
        }
    }

    fn is_stream(&self) -> bool {
        self.reader.path() == Path::new(STDIN)
    }

    /// Waits for a change, a key or the next tick, and reads whatever is new.
    pub fn wait(&mut self) -> Result<Update, Error> {
        let first = self.wakes.recv_timeout(TICK).ok();
        if matches!(first, Some(Wake::Files)) {
            std::thread::sleep(SETTLE);
        }
        let (mut update, mut has_input) = (Update::default(), false);
        for wake in first.into_iter().chain(self.wakes.try_iter().take(64)) {
            match wake {
                Wake::Input(bytes) if bytes.is_empty() => {
                    (self.reader.options.follows, update.is_over, has_input) = (false, true, true);
                }
                Wake::Input(bytes) => {
                    has_input |= bytes.contains(&b'\n');
                    // What goes past the limit is dropped, and the line then counts as damaged.
                    let is_kept = has_input || self.unread.len() < MAX_LINE;
                    self.unread.extend(bytes.iter().filter(|_| is_kept));
                }
                Wake::Quit => update.is_over = true,
                Wake::Files | Wake::Redraw => {}
            }
        }
        if has_input {
            update.has_changed = match self.reader.feed(&mut self.unread) {
                // The first record may still be to come.
                Err(_)
                    if !update.is_over
                        && memchr::memchr_iter(b'\n', &self.unread).count()
                            < PROBE_LINES as usize =>
                {
                    false
                }
                fed => fed?,
            };
        } else if !self.is_stream() {
            self.catch_up(&mut update);
        }
        Ok(update)
    }

    fn catch_up(&mut self, update: &mut Update) {
        let name = self.reader.path().file_name().map(ToOwned::to_owned);
        if let Some(next) = self.next_session().filter(|next| next.file_name() != name.as_deref()) {
            update.notice = Some(format!("moved on to a new session: {}", next.display()));
            self.reader = Reader::new(&next, self.reader.options.clone());
            update.is_fresh_start = true;
        }
        let mut read = self.reader.refresh(None);
        if read.as_ref().is_err_and(Error::is_missing)
            && let Some(moved) = self.new_place()
        {
            update.notice = Some(format!("the log moved to {}", moved.display()));
            if let Some(roaming) = &mut self.roaming {
                roaming.known.insert(moved.clone());
            }
            self.reader.relocate(moved);
            read = self.reader.refresh(None);
        }
        self.watch_folders();
        if std::mem::take(&mut self.reader.has_restarted) {
            (update.is_fresh_start, update.has_changed) = (true, true);
            update
                .notice
                .get_or_insert_with(|| "the log was rewritten, and has been read again".to_owned());
        }
        let problem = read.as_ref().err().map(|error| match error {
            _ if error.is_missing() => {
                format!("{} is gone; waiting for it", self.reader.path().display())
            }
            _ if error.is_empty() => "the log is empty; waiting".to_owned(),
            _ => error.to_string(),
        });
        if problem.is_some() && problem != self.problem {
            update.notice.clone_from(&problem);
        }
        self.problem = problem;
        update.has_changed |= read.unwrap_or(false);
    }

    /// Watches the file's folder, which outlives the file, and its subagents' folder.
    fn watch_folders(&mut self) {
        let Some(watcher) = &mut self.watcher else { return };
        let path = std::path::absolute(self.reader.path()).unwrap_or_default();
        let folders = [path.with_file_name(""), path.with_extension("")];
        let wanted: Vec<_> = folders.into_iter().filter(|folder| folder.is_dir()).collect();
        if wanted != self.watched {
            // A folder that cannot be watched is still looked at on every tick.
            self.watched.iter().for_each(|folder| drop(watcher.unwatch(folder)));
            let modes = [RecursiveMode::NonRecursive, RecursiveMode::Recursive];
            wanted.iter().zip(modes).for_each(|(folder, mode)| drop(watcher.watch(folder, mode)));
            self.watched = wanted;
        }
    }

    /// The same file, or one of the same name, near its old place or in the agents' folders.
    fn new_place(&self) -> Option<PathBuf> {
        let old = std::path::absolute(self.reader.path()).ok()?;
        let inode =
            self.reader.state.main.stamp.map(|stamp| stamp.inode).filter(|&inode| inode != 0);
        let id = self.reader.profile().ok()?.session.facts.id.clone()?;
        let nearby = walkdir::WalkDir::new(old.ancestors().nth(2).or(old.parent())?).max_depth(3);
        let nearby = nearby.into_iter().flatten().take(20_000).map(walkdir::DirEntry::into_path);
        let listed = || {
            Catalog::scan(&self.places.dirs, &self.places.env)
                .into_iter()
                .flat_map(|catalog| catalog.files)
        };
        let is_it = |path: &PathBuf| {
            let is_same_file =
                || path.metadata().is_ok_and(|metadata| Some(Stamp::of(&metadata).inode) == inode);
            (path.file_name() == old.file_name() || is_same_file())
                && head(path, Reach::Start).is_ok_and(|head| head.ids.contains(&id))
        };
        nearby
            .filter(|path| path.is_file())
            .find(is_it)
            .or_else(|| listed().map(|file| file.path).find(is_it))
    }

    /// A session of this project that has begun since following did.
    fn next_session(&mut self) -> Option<PathBuf> {
        let roaming = self.roaming.as_mut()?;
        let modified =
            self.reader.path().parent()?.metadata().and_then(|folder| folder.modified()).ok();
        let folder_changed = std::mem::replace(&mut roaming.folder_modified, modified) != modified;
        if !folder_changed && !roaming.is_undecided && roaming.searched.elapsed() < SEARCH_EVERY {
            return None;
        }
        let mut catalog = Catalog::scan(&self.places.dirs, &self.places.env).ok()?;
        (roaming.searched, roaming.is_undecided) = (Instant::now(), false);
        catalog.files.retain(|file| {
            let is_new = !roaming.known.contains(&file.path);
            let is_ready =
                is_new && head(&file.path, Reach::Start).is_ok_and(|head| !head.ids.is_empty());
            roaming.is_undecided |=
                is_new && !is_ready && file.modified.elapsed().is_ok_and(|age| age < SEARCH_EVERY);
            is_ready && roaming.known.insert(file.path.clone())
        });
        let began = self
            .reader
            .profile()
            .ok()
            .and_then(|profile| profile.session.facts.first_cwd.as_deref());
        let mut projects =
            std::iter::once(self.places.env.cwd.as_path()).chain(began.map(Path::new));
        projects
            .find_map(|project| catalog.newest_in_project(project, usize::MAX))
            .map(|file| file.path.clone())
    }
}

fn forward_stdin(to: &SyncSender<Wake>) {
    let mut buffer = vec![0; 64 << 10];
    loop {
        let length = match std::io::stdin().read(&mut buffer) {
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => continue,
            read => read.unwrap_or(0),
        };
        if to.send(Wake::Input(buffer[..length].to_vec())).is_err() || length == 0 {
            return;
        }
    }
}

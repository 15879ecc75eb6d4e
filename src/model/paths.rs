//! Paths from a transcript, handled as text by the rules of the system that wrote them. They are
//! never looked up on this machine.

use std::borrow::Cow;

/// Stands for the home folder where it is not known.
const UNKNOWN_HOME: &str = "/~";
/// The folders that hold a home folder for each user. The last is Windows's, once resolved.
const USER_FOLDERS: [&str; 3] = ["/home/", "/Users/", "/users/"];
/// The folders of a project that hold its worktrees.
const WORKTREE_FOLDERS: [&str; 4] =
    ["/.claude/worktrees/", "/.worktrees/", r"\.claude\worktrees\", r"\.worktrees\"];
/// What Windows may put before a path, to lift the limit on its length.
const LONG_PATH_PREFIXES: [&str; 3] = [r"\\?\UNC", r"\\?\", "//?/"];
/// The length of a drive such as `C:`.
const DRIVE_LENGTH: usize = 2;

/// Whether `path` stands without a current directory, on any system.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path == "~" || path.starts_with("~/") || is_windows(path)
}

/// Whether `name`, in lower case, is one by which a path is resolved or its home or project found.
pub fn is_structural(name: &str) -> bool {
    let is_drive = matches!(name.as_bytes(), [b'a'..=b'z'] | [b'a'..=b'z', b':']);
    let folders = USER_FOLDERS.iter().chain(&WORKTREE_FOLDERS);
    is_drive
        || matches!(name, "" | "." | ".." | "~" | "?" | "unc" | "root" | "mnt")
        || matches!(name, "wsl$" | "wsl.localhost")
        || folders.flat_map(|folder| names(folder)).any(|known| known == name)
}

/// Whether `path` starts with a drive, or with the `\\` of a network share.
fn is_windows(path: &str) -> bool {
    match path.as_bytes() {
        [drive, b':'] | [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        bytes => bytes.starts_with(br"\\") || bytes.starts_with(b"//?/"),
    }
}

/// `path` as seen from `directory`, in one spelling: `/` between names, no `.` or `..`, and lower
/// case on Windows's drives.
pub fn resolve<'a>(directory: &'a str, path: &'a str) -> Cow<'a, str> {
    let is_on_unix = directory.starts_with('/') && !is_windows(directory);
    let resolved = match as_seen_in_wsl(path) {
        Some(path) if is_on_unix => Cow::Owned(join_names("", &path)),
        _ => resolve_names(directory, path),
    };
    if wsl_drive(&resolved).is_some() { Cow::Owned(resolved.to_lowercase()) } else { resolved }
}

/// The letter of the drive that `path` is on, where WSL mounts Windows's drives.
fn wsl_drive(path: &str) -> Option<char> {
    match path.strip_prefix("/mnt/")?.as_bytes() {
        [drive @ b'a'..=b'z', b'/', ..] => Some(char::from(*drive)),
        _ => None,
    }
}

/// WSL's name for a path that Windows calls `C:\work` or `\\wsl$\Ubuntu\home`.
fn as_seen_in_wsl(path: &str) -> Option<String> {
    if !is_windows(path) {
        return None;
    }
    let path = without_long_path_prefix(path).replace('\\', "/");
    if let Some(share) = path.strip_prefix("//wsl$/").or(path.strip_prefix("//wsl.localhost/")) {
        return share.split_once('/').map(|(_distribution, rest)| rest.to_owned());
    }
    let (drive, rest) = path.split_once(':').filter(|(drive, _)| drive.len() == 1)?;
    Some(format!("/mnt/{}{rest}", drive.to_lowercase()))
}

fn resolve_names<'a>(directory: &'a str, path: &'a str) -> Cow<'a, str> {
    // Most paths are already in their one spelling.
    let whole = if path == "." { directory } else { path };
    if !is_windows(directory) && is_surely_resolved(whole) {
        return Cow::Borrowed(whole);
    }
    if is_windows(directory) || is_windows(path) {
        return Cow::Owned(resolve_on_windows(directory, path));
    }
    Cow::Owned(join(directory, path))
}

/// Whether `path` starts at the root, and none of its names is empty or starts with a dot.
fn is_surely_resolved(path: &str) -> bool {
    let bytes = path.as_bytes();
    if !bytes.starts_with(b"/") || bytes.ends_with(b"/") {
        return false;
    }
    // With `&` and `|`, and no early exit, the compiler can test many bytes at once.
    let starts_odd_name = |byte: u8, next: u8| (byte == b'/') & ((next == b'.') | (next == b'/'));
    let pairs = bytes.iter().zip(&bytes[1..]);
    let has_odd_name = pairs.fold(false, |any, (&byte, &next)| any | starts_odd_name(byte, next));
    !has_odd_name
}

fn resolve_on_windows(directory: &str, path: &str) -> String {
    let directory = windows_spelling(directory);
    let mut path = windows_spelling(path);
    // WSL writes `C:\work` as `/mnt/c/work`, and Git Bash as `/c/work`.
    if wsl_drive(&path).is_some() {
        path.replace_range(.."/mnt".len(), "");
    }
    if let [b'/', drive @ b'a'..=b'z', b'/', ..] = *path.as_bytes() {
        path.replace_range(..DRIVE_LENGTH, &format!("{}:", char::from(drive)));
    }
    join(&directory, &path)
}

fn windows_spelling(path: &str) -> String {
    without_long_path_prefix(path).replace('\\', "/").to_lowercase()
}

/// A network share keeps one of its two leading separators.
pub fn without_long_path_prefix(path: &str) -> &str {
    LONG_PATH_PREFIXES.iter().find_map(|prefix| path.strip_prefix(prefix)).unwrap_or(path)
}

/// `path` as seen from `directory`, where both have `/` between names.
fn join(directory: &str, path: &str) -> String {
    if !is_absolute(path) {
        return join_names(directory, path);
    }
    match path.strip_prefix('~') {
        Some(below_home) => join_names(home_of(directory).unwrap_or(UNKNOWN_HOME), below_home),
        None => join_names("", path),
    }
}

/// The names of `base` and then those of `path`, with `.` and `..` worked out.
fn join_names(base: &str, path: &str) -> String {
    let has_drive = is_windows(if base.is_empty() { path } else { base });
    let mut joined = String::with_capacity(base.len() + path.len() + 2);
    for name in names(base).chain(names(path)) {
        match name {
            "" | "." => {}
            ".." => {
                if let Some(last_slash) = joined.rfind('/') {
                    joined.truncate(last_slash);
                }
            }
            _ => {
                let is_drive = has_drive && joined.is_empty();
                if !is_drive {
                    joined.push('/');
                }
                joined.push_str(name);
            }
        }
    }
    if joined.is_empty() {
        joined.push('/');
    }
    joined
}

/// `path` split at each `/`. Names are too short for `str::split`'s search to pay.
pub fn names(path: &str) -> impl Iterator<Item = &str> {
    PathNames { rest: Some(path) }
}

struct PathNames<'a> {
    /// `None` once the last name has been taken.
    rest: Option<&'a str>,
}

impl<'a> Iterator for PathNames<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        let rest = self.rest?;
        let Some(slash) = rest.bytes().position(|byte| byte == b'/') else {
            self.rest = None;
            return Some(rest);
        };
        self.rest = Some(&rest[slash + 1..]);
        Some(&rest[..slash])
    }
}

/// The home folder that a resolved path lies in.
pub fn home_of(path: &str) -> Option<&str> {
    let without_drive = if is_windows(path) { &path[DRIVE_LENGTH..] } else { path };
    let below_home = below_home(without_drive)?;
    Some(&path[..path.len() - below_home.len()])
}

/// What follows the home folder in `path`, if `path` is one or lies under one.
fn below_home(path: &str) -> Option<&str> {
    for folder in USER_FOLDERS {
        if let Some(from_user) = path.strip_prefix(folder) {
            let user_length = from_user.find('/').unwrap_or(from_user.len());
            return Some(&from_user[user_length..]);
        }
    }
    below("/root", path).or_else(|| below(UNKNOWN_HOME, path))
}

/// What follows `folder` in `path`, if `path` is `folder` or lies under it.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let ends_name = matches!(path.as_bytes().get(folder.len()), None | Some(b'/'));
    if ends_name { path.strip_prefix(folder) } else { None }
}

/// As [`below`], but a `folder` in a home that is not known may be in any home.
pub fn below_any_home<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    match below(UNKNOWN_HOME, folder) {
        Some(in_home) => below(in_home, below_home(path)?),
        None => below(folder, path),
    }
}

/// The project of a session that began in `directory`, which may be a worktree inside it.
pub fn project_of(directory: &str) -> &str {
    for folder in WORKTREE_FOLDERS {
        if let Some(start) = directory.find(folder) {
            return &directory[..start];
        }
    }
    directory
}

/// The one spelling of a folder, by which projects are compared and grouped.
pub fn folder_key(folder: &str) -> Cow<'_, str> {
    resolve(folder, ".")
}

/// The last name in a path of any system.
pub fn last_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unix_paths_resolve_lexically() {
        assert_eq!(resolve("/home/dev/shop", "../api/./a.rs"), "/home/dev/api/a.rs");
        assert_eq!(resolve("/home/dev/shop", "~/Notes"), "/home/dev/Notes");
        assert_eq!(resolve("/srv", "../../.."), "/");
        assert_eq!(below("/home/dev/shop", "/home/dev/shop2"), None);
    }

    #[test]
    fn a_folder_has_one_key_however_it_is_spelled() {
        let groups: [&[&str]; 5] = [
            &[
                r"C:\dev\shop",
                r"c:\Dev\shop\",
                "C:/dev/shop/",
                r"\\?\C:\dev\shop",
                "//?/c:/dev/shop",
            ],
            &[r"\\nas\work\shop", r"\\?\UNC\NAS\work\shop\"],
            &["/mnt/c/Dev/Shop", "/mnt/c/dev/shop/"],
            &["/mnt/data/Shop", "/mnt/data//Shop/"],
            &["/mnt/data/shop"],
        ];
        for (index, group) in groups.iter().enumerate() {
            for spelling in *group {
                let same =
                    groups.iter().position(|other| folder_key(other[0]) == folder_key(spelling));
                assert_eq!(same, Some(index), "{spelling}");
            }
        }
        assert_eq!(project_of(r"C:\dev\shop\.claude\worktrees\fix"), r"C:\dev\shop");
    }

    #[test]
    fn windows_paths_ignore_case_and_separator() {
        for path in [
            r"src\A.py",
            "C:/Users/dev/Shop/src/a.py",
            "/c/users/dev/shop/src/a.py",
            "~/shop/src/a.py",
        ] {
            assert_eq!(resolve(r"C:\Users\dev\shop", path), "c:/users/dev/shop/src/a.py");
        }
        assert_eq!(resolve(r"C:\work", r"..\..\x"), "c:/x");
    }
}

//! Paths from a transcript, handled as text by the rules of the system that wrote them. They are
//! never looked up on this machine.

use std::borrow::Cow;

/// Whether `path` stands without a current directory, on any system.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path == "~" || path.starts_with("~/") || is_windows(path)
}

fn is_windows(path: &str) -> bool {
    match path.as_bytes() {
        [drive, b':'] | [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        bytes => bytes.starts_with(br"\\"),
    }
}

/// `path` as seen from `directory`, in one spelling: `/` between names, no `.` or `..`, and lower
/// case on Windows.
pub fn resolve<'a>(directory: &'a str, path: &'a str) -> Cow<'a, str> {
    // Most paths are already in their one spelling.
    let whole = if path == "." { directory } else { path };
    let is_odd = |(byte, next): (&u8, &u8)| (*byte == b'/') & ((*next == b'.') | (*next == b'/'));
    if let [b'/', rest @ ..] = whole.as_bytes()
        && !whole.ends_with('/')
        && !is_windows(directory)
        && !whole.as_bytes().iter().zip(rest).fold(false, |any, pair| any | is_odd(pair))
    {
        return whole.into();
    }
    if is_windows(directory) || is_windows(path) {
        let (directory, mut path) = (windows_spelling(directory), windows_spelling(path));
        // Git Bash writes `C:\work` as `/c/work`.
        if let [b'/', drive @ b'a'..=b'z', b'/', ..] = *path.as_bytes() {
            path.replace_range(..2, &format!("{}:", char::from(drive)));
        }
        return join(&directory, &path).into();
    }
    join(directory, path).into()
}

fn windows_spelling(path: &str) -> String {
    path.trim_start_matches(r"\\?\").replace('\\', "/").to_lowercase()
}

fn join(directory: &str, path: &str) -> String {
    let (base, path) = match path.strip_prefix('~') {
        Some(rest) if is_absolute(path) => (home_of(directory).unwrap_or("/~"), rest),
        _ if is_absolute(path) => ("", path),
        _ => (directory, path),
    };
    let has_drive = is_windows(if base.is_empty() { path } else { base });
    let mut joined = String::with_capacity(base.len() + path.len() + 2);
    for name in names(base).chain(names(path)) {
        match name {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(joined.len())),
            _ if has_drive && joined.is_empty() => joined.push_str(name),
            _ => joined.extend(["/", name]),
        }
    }
    if joined.is_empty() { "/".to_owned() } else { joined }
}

/// `path` split at each `/`. Names are too short for `str::split`'s search to pay.
pub fn names(path: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(path);
    std::iter::from_fn(move || {
        let path = rest?;
        let end = path.bytes().position(|byte| byte == b'/');
        rest = end.map(|end| &path[end + 1..]);
        Some(&path[..end.unwrap_or(path.len())])
    })
}

/// The home folder that a resolved path lies in.
pub fn home_of(path: &str) -> Option<&str> {
    let rest = path.get(2..).filter(|_| is_windows(path)).unwrap_or(path);
    let in_users =
        ["/home/", "/Users/", "/users/"].into_iter().find_map(|users| rest.strip_prefix(users));
    let below_home = match in_users {
        Some(user) => user.find('/').map_or("", |end| &user[end..]),
        None => below("/root", rest).or_else(|| below("/~", rest))?,
    };
    Some(&path[..path.len() - below_home.len()])
}

/// What follows `folder` in `path`, if `path` is `folder` or lies under it.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

/// The project of a session that began in `directory`, which may be a worktree inside it.
pub fn project_of(directory: &str) -> &str {
    let start =
        ["/.claude/worktrees/", "/.worktrees/"].iter().find_map(|folder| directory.find(folder));
    &directory[..start.unwrap_or(directory.len())]
}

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

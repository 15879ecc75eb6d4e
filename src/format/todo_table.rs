//! Reads the SQL with which Copilot CLI's model keeps its to-dos in the table `todos`.
//!
//! The SQL is never run. Only statements whose values are literals, and that choose their rows by
//! `id`, are understood.

use std::sync::LazyLock;

use regex::Regex;

/// A string, a word, a comment or any other character.
const TOKEN: &str = r#"'(?:[^']|'')*'|"[^"]*"|\w+|--.*|\S"#;

#[derive(Debug, PartialEq)]
pub enum RowEdit {
    Insert {
        id: String,
        title: String,
        status: Option<String>,
        replaces: bool,
    },
    Update {
        ids: Ids,
        title: Option<String>,
        status: Option<String>,
    },
    Delete(Ids),
    /// A change that was not understood, after which no earlier row can be trusted.
    Unknown,
}

#[derive(Debug, PartialEq)]
pub enum Ids {
    All,
    Only(Vec<String>),
}

impl Ids {
    pub fn include(&self, id: &str) -> bool {
        match self {
            Self::All => true,
            Self::Only(ids) => ids.iter().any(|known| known == id),
        }
    }
}

/// What the statements in `sql` do to the table, in order.
pub fn edits(sql: &str) -> Vec<RowEdit> {
    static TOKENS: LazyLock<Regex> = LazyLock::new(|| Regex::new(TOKEN).expect("a valid pattern"));
    let mut tokens = Vec::new();
    for token in TOKENS.find_iter(sql).map(|found| found.as_str()) {
        if token.starts_with(['\'', '"']) {
            tokens.push(token.to_owned());
        } else if !token.starts_with("--") {
            tokens.push(token.to_ascii_lowercase());
        }
    }
    let tokens: Vec<&str> = tokens.iter().map(String::as_str).collect();
    let mut edits = Vec::new();
    for statement in tokens.split(|token| *token == ";") {
        edits.extend(edits_of(statement).unwrap_or_else(|| vec![RowEdit::Unknown]));
    }
    edits
}

/// `None` if the statement changes the table, and is not understood.
fn edits_of(statement: &[&str]) -> Option<Vec<RowEdit>> {
    match statement {
        ["insert", "into", "todos", rest @ ..]
        | ["insert", "or", "ignore", "into", "todos", rest @ ..] => inserted(rest, false),
        ["replace", "into", "todos", rest @ ..]
        | ["insert", "or", "replace", "into", "todos", rest @ ..] => inserted(rest, true),
        ["update", "todos", "set", rest @ ..] => updated(rest),
        ["delete", "from", "todos", condition @ ..] => {
            Some(vec![RowEdit::Delete(chosen(condition)?)])
        }
        ["drop", "table", .., "todos"] => Some(vec![RowEdit::Delete(Ids::All)]),
        _ => Some(Vec::new()),
    }
}

/// `tokens` are `(COLUMNS) VALUES (ROW), (ROW)`.
fn inserted(tokens: &[&str], replaces: bool) -> Option<Vec<RowEdit>> {
    let values_at = tokens.iter().position(|token| *token == "values")?;
    let columns = in_parentheses(&tokens[..values_at])?;
    let mut edits = Vec::new();
    for row in between_commas(&tokens[values_at + 1..]) {
        let values = in_parentheses(row)?;
        if values.len() != columns.len() {
            return None;
        }
        let value = |name: &str| literal(values[columns.iter().position(|it| *it == [name])?]);
        let status = value("status");
        edits.push(RowEdit::Insert { id: value("id")?, title: value("title")?, status, replaces });
    }
    Some(edits)
}

/// `tokens` are `COLUMN = VALUE, COLUMN = VALUE WHERE CONDITION`.
fn updated(tokens: &[&str]) -> Option<Vec<RowEdit>> {
    let where_at = tokens.iter().position(|token| *token == "where").unwrap_or(tokens.len());
    let mut title = None;
    let mut status = None;
    for assignment in between_commas(&tokens[..where_at]) {
        match assignment {
            ["title", "=", value @ ..] => title = Some(literal(value)?),
            ["status", "=", value @ ..] => status = Some(literal(value)?),
            ["id" | "(", ..] => return None,
            _ => {}
        }
    }
    if title.is_none() && status.is_none() {
        return Some(Vec::new());
    }
    Some(vec![RowEdit::Update { ids: chosen(&tokens[where_at..])?, title, status }])
}

fn chosen(condition: &[&str]) -> Option<Ids> {
    let values = match condition {
        [] => return Some(Ids::All),
        ["where", "id", "=", value @ ..] => vec![value],
        ["where", "id", "in", list @ ..] => in_parentheses(list)?,
        _ => return None,
    };
    values.into_iter().map(literal).collect::<Option<_>>().map(Ids::Only)
}

fn literal(tokens: &[&str]) -> Option<String> {
    let [token] = tokens else { return None };
    if token.bytes().all(|byte| byte.is_ascii_digit()) {
        return Some((*token).to_owned());
    }
    let text = token.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])?;
    Some(text.replace("''", "'"))
}

/// The members of a list in parentheses.
fn in_parentheses<'a>(tokens: &'a [&'a str]) -> Option<Vec<&'a [&'a str]>> {
    let ["(", members @ .., ")"] = tokens else { return None };
    Some(between_commas(members))
}

/// Splits at the commas that are in no parentheses.
fn between_commas<'a>(tokens: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let mut members = Vec::new();
    let mut start = 0;
    let mut depth = 0_i64;
    for (index, token) in tokens.iter().enumerate() {
        match *token {
            "(" => depth += 1,
            ")" => depth -= 1,
            "," if depth == 0 => {
                members.push(&tokens[start..index]);
                start = index + 1;
            }
            _ => {}
        }
    }
    members.push(&tokens[start..]);
    members
}

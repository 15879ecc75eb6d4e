use super::*;

fn busy(status: u16, seconds: u32) -> Answer {
    let body = json!({"error": {"message": "busy"}});
    Answer::with_header(status, &format!("Retry-After: {seconds}"), body)
}

#[test]
fn a_rate_limit_is_waited_out() {
    let server = Server::start(&[busy(429, 2), report()]);
    let ran = analyze(&server, &[]);
    assert_says(&ran.err, &format!("trying again in 2s: {} answered 429: busy", server.host));
    assert_eq!((ran.out.trim_end(), server.requests().len()), (REPORT, 2));
}

#[test]
fn malformed_replies_and_dropped_connections_are_tried_again() {
    let [html, no_choice] = ["<html>", r#"{"choices": []}"#].map(|body| Answer::status(200, body));
    let bare = Answer::status(200, json!({"choices": [{"message": {"content": REPORT}}]}));
    let server = Server::start(&[html, no_choice, Answer::HangUp, bare]);
    assert_has(
        &json_of(&server, &[]),
        json!({"report": REPORT, "usage.turns": 1, "usage_estimated": true, "usage.output_tokens": REPORT.len().div_ceil(3)}),
    );
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_server_that_never_answers_is_an_error_after_bounded_attempts() {
    let spent = json!({"error": {"message": "no credit", "code": "insufficient_quota"}});
    for (answer, attempts, message) in [
        (busy(503, 0), 4, "answered 503: busy"),
        (Answer::Silence, 2, "did not answer in time"),
        (Answer::status(401, ""), 1, "refused the key (401)"),
        (Answer::status(404, r#"{"error": "no such model"}"#), 1, "answered 404: no such model"),
        (Answer::status(429, spent), 1, "answered 429: no credit"),
        (Answer::status(200, " ".repeat(8_000_001)), 1, "sent a reply of over 8.0 MB"),
    ] {
        let timeout = if matches!(answer, Answer::Silence) { "1" } else { "60" };
        let server = Server::start(&[answer]);
        let ran = analyze(&server, &["--timeout", timeout]);
        assert_says(ran.err.lines().last().unwrap(), message);
        assert_eq!((ran.status, &*ran.out, server.requests().len()), (2, "", attempts));
    }
}

#[test]
fn a_server_that_fails_midway_still_leaves_a_report() {
    let server = Server::start(&[Answer::script("6 * 7"), busy(500, 0)]);
    assert_has(
        &json_of(&server, &[]),
        json!({
            "stop_reason": "server_error", "written_by": "metrics", "missing_sections": [], "trajectory.0.output": "42",
            "error": format!("gave up after 4 attempts: {} answered 500: busy", server.host),
        }),
    );
}

#[test]
fn an_older_server_gets_the_older_name_for_the_length_limit() {
    let server = Server::start(&[Answer::status(400, "unknown: max_completion_tokens"), report()]);
    assert_eq!(json_of(&server, &[])["report"], REPORT);
    let body = &server.requests()[1].body;
    assert_eq!((&body["max_tokens"], body.get("max_completion_tokens")), (&json!(8000), None));
}

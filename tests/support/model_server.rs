//! A model server on loopback that gives scripted answers, in order, and keeps what it was sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone)]
pub enum Answer {
    Http {
        status: u16,
        header: String,
        body: String,
    },
    /// Holds the connection open, and says nothing.
    Silence,
    HangUp,
}

impl Answer {
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::with_header(status, "Content-Type: application/json", body)
    }

    pub fn with_header(status: u16, header: &str, body: impl ToString) -> Self {
        Self::Http { status, header: header.to_owned(), body: body.to_string() }
    }

    /// A reply that used 1,000 tokens of input and 100 of output.
    pub fn message(message: Value) -> Self {
        let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100});
        Self::status(200, json!({"choices": [{"message": message}], "usage": usage}))
    }

    pub fn text(text: &str) -> Self {
        Self::message(json!({"role": "assistant", "content": text}))
    }

    pub fn script(code: &str) -> Self {
        Self::text(&format!("Let me look.\n```js\n{code}\n```"))
    }
}

#[derive(Clone)]
pub struct Request {
    pub line: String,
    pub authorization: Option<String>,
    pub body: Value,
}

impl Request {
    pub fn last_message(&self) -> &str {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()
    }
}

pub struct Server {
    pub host: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// The last answer is given again and again.
    pub fn start(answers: &[Answer]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { host: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = server.requests.clone();
        let answers = answers.to_vec();
        std::thread::spawn(move || {
            let mut held = Vec::new();
            for (index, mut stream) in listener.incoming().flatten().enumerate() {
                let request = read_request(&stream);
                requests.lock().unwrap().push(request);
                match &answers[index.min(answers.len() - 1)] {
                    Answer::Http { status, header, body } => {
                        let length = body.len();
                        let response = format!(
                            "HTTP/1.1 {status} Scripted\r\n{header}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
                        );
                        let _ = stream.write_all(response.as_bytes());
                    }
                    Answer::Silence => held.push(stream),
                    Answer::HangUp => {}
                }
            }
        });
        server
    }

    pub fn base(&self) -> String {
        format!("http://{}/v1", self.host)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |wanted: &str| {
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, it)| it.to_owned())
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).unwrap();
    Request {
        line: head.first().cloned().unwrap_or_default(),
        authorization: header("authorization"),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    }
}

//! A stand-in for an API server that only answers reads, over plain HTTP on loopback. It ignores
//! selectors. It needs no crate, so that the benchmark can build it with `rustc` alone.
#![allow(dead_code, clippy::unwrap_used)]

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::Arc,
    thread,
    time::Duration,
};

const VERSION: &str = r#"{"gitVersion": "v1.28.7"}"#;

#[derive(Default)]
pub struct MockApi {
    pub latency: Duration,
    by_path: HashMap<String, Arc<str>>,
    lists: HashMap<String, Vec<Arc<str>>>,
}

impl MockApi {
    pub fn add(&mut self, path: &str, json: &str) {
        let (json, list): (Arc<str>, _) = (json.into(), path.rsplit_once('/').unwrap().0);
        let everywhere = list
            .split_once("/namespaces/")
            .and_then(|(root, rest)| Some(format!("{root}/{}", rest.split_once('/')?.1)));
        for list in everywhere.into_iter().chain([list.to_owned()]) {
            self.lists.entry(list).or_default().push(json.clone());
        }
        self.by_path.insert(path.to_owned(), json);
    }

    /// Returns its URL. It serves until the process ends.
    pub fn start(self) -> String {
        let (listener, api) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(self));
        let url = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let api = api.clone();
                thread::spawn(move || api.serve(&stream));
            }
        });
        url
    }

    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
        while let Some(request) = lines.next() {
            lines.find(String::is_empty);
            thread::sleep(self.latency);
            let (status, body) = match self.answer(request.split(' ').nth(1).unwrap_or_default()) {
                Some(body) => (200, body),
                None => (404, r#"{"kind": "Status", "code": 404}"#.to_owned()),
            };
            stream.write_all(
                format!("HTTP/1.1 {status} -\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                    .as_bytes(),
            )?;
        }
        Ok(())
    }

    fn answer(&self, url: &str) -> Option<String> {
        let Some((path, query)) = url.split_once('?') else {
            return self
                .by_path
                .get(url)
                .map(|it| &**it)
                .or((url == "/version").then_some(VERSION))
                .map(str::to_owned);
        };
        let number =
            |name| query.split('&').find_map(|it| it.strip_prefix(name)?.parse::<usize>().ok());
        let all = self.lists.get(path).map_or(&[][..], Vec::as_slice);
        let start = number("continue=").unwrap_or(0);
        let end = all.len().min(start + number("limit=")?);
        let next = if end < all.len() { end.to_string() } else { String::new() };
        Some(format!(
            r#"{{"metadata": {{"continue": "{next}"}}, "items": [{}]}}"#,
            all[start..end].join(",")
        ))
    }
}

/// `mock_api MILLISECONDS` reads lines of `PATH JSON`, prints its URL, and serves until it is killed.
fn main() {
    let latency = Duration::from_millis(std::env::args().nth(1).unwrap().parse().unwrap());
    let mut api = MockApi { latency, ..MockApi::default() };
    for line in io::stdin().lines().map(Result::unwrap) {
        let (path, json) = line.split_once(' ').unwrap();
        api.add(path, json);
    }
    println!("{}", api.start());
    loop {
        thread::park();
    }
}

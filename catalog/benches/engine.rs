//! `make bench-catalog`: speed against the official library, and growth with the size of a reply.
//! It measures CPU time and alternates what it compares, so a busy machine slows both alike.

#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../tests/engine/support.rs"]
mod support;

use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use nix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};
use surfaced_catalog::{Limits, UrlPolicy};

use support::*;

const ROUNDS: usize = 15;
const PASSES: usize = 10;
const LEAST_SPEEDUP: f64 = 3.0;
/// For ten times the size. Quadratic work would cost a hundred times the time.
const MOST_GROWTH: f64 = 15.0;

fn main() -> ExitCode {
    let speedup = against_strict_mode();
    println!("\nTen times the size, read in chunks of 16 bytes:");
    let growths = [
        growth("components", 500, cards),
        growth("template rows, one message each", 1_000, row_by_row),
        growth("bytes of data", 100_000, long_data),
        growth("bytes of prose", 200_000, long_prose),
        growth("lines of an outline", 500, outline_lines),
        growth("rows of an outline's table", 1_000, outline_rows),
    ];
    if speedup >= LEAST_SPEEDUP && growths.iter().all(|growth| *growth <= MOST_GROWTH) {
        return ExitCode::SUCCESS;
    }
    eprintln!("The targets are {LEAST_SPEEDUP} times the speed, and {MOST_GROWTH} times the time.");
    ExitCode::FAILURE
}

/// One `updateComponents` of an official example, and the messages before it, as JSON text.
#[derive(serde::Serialize)]
struct Case {
    before: String,
    message: String,
}

fn official_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for (_, example) in json_files(official("catalogs/basic/examples")) {
        let messages = example["messages"].as_array().unwrap();
        for (index, message) in messages.iter().enumerate() {
            if message.get("updateComponents").is_some() {
                let before = json!(messages[..index]).to_string();
                cases.push(Case { before, message: message.to_string() });
            }
        }
    }
    cases
}

fn against_strict_mode() -> f64 {
    let mut node = Command::new("node")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/strict.mjs"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("the benchmark needs Node.js");
    let mut answers = BufReader::new(node.stdout.take().unwrap()).lines();
    let mut ask = |request: Value| -> Value {
        writeln!(node.stdin.as_ref().unwrap(), "{request}").unwrap();
        answers.next().unwrap().unwrap().parse().unwrap()
    };

    let mut cases = official_cases();
    let all = cases.len();
    let mut verdicts = serde_json::from_value::<Vec<bool>>(ask(json!(cases))).unwrap().into_iter();
    cases.retain(|_| verdicts.next().unwrap());
    // Lets the JIT compiler finish first.
    ask(json!(10 * PASSES));
    let (ours, theirs) = alternate(
        || (0..PASSES).map(|_| our_pass(&cases)).sum(),
        || ask(json!(PASSES)).as_f64().unwrap(),
    );
    node.wait().unwrap();

    let bytes = cases.iter().map(|case| case.message.len()).sum::<usize>() / cases.len();
    let each = |seconds: f64| seconds * 1e6 / (PASSES * cases.len()) as f64;
    println!(
        "{} of {all} official updateComponents pass strict mode (mean {bytes} bytes):",
        cases.len()
    );
    println!("  web_core, strict  {:7.1} µs a message", each(theirs));
    println!(
        "  surfaced-catalog  {:7.1} µs a message, {:.1} times as fast",
        each(ours),
        theirs / ours
    );
    theirs / ours
}

fn our_pass(cases: &[Case]) -> f64 {
    let dialog = Dialog { urls: UrlPolicy::any_host(), ..Dialog::new() };
    let prepare = |case: &Case| {
        let mut draft = dialog.draft();
        draft.feed(&format!("<a2ui-json>{}</a2ui-json>", case.before));
        (draft, format!("<a2ui-json>{}</a2ui-json>", case.message))
    };
    let prepared: Vec<_> = cases.iter().map(prepare).collect();
    cpu_seconds(|| {
        for (mut draft, reply) in prepared {
            black_box((draft.feed(&reply), draft.finish().unwrap()));
        }
    })
}

fn growth(unit: &str, size: usize, reply: fn(usize) -> String) -> f64 {
    let dialog =
        Dialog { limits: Limits { reply_bytes: 4 << 20, ..Limits::default() }, ..Dialog::new() };
    let read = |reply: &str| {
        cpu_seconds(|| {
            let mut draft = dialog.draft();
            for chunk in reply.as_bytes().chunks(16) {
                black_box(draft.feed(str::from_utf8(chunk).unwrap()));
            }
            black_box(draft.finish().unwrap());
        })
    };
    let (small, large) = (reply(size), reply(10 * size));
    let (small, large) = alternate(|| read(&small), || read(&large));
    println!(
        "  {size} to {} {unit}: {:.2} to {:.2} ms, {:.1} times",
        10 * size,
        small * 1e3,
        large * 1e3,
        large / small
    );
    large / small
}

/// A column of cards, each of four components.
fn cards(count: usize) -> String {
    let ids: Vec<_> = (0..(count - 1) / 4).map(|index| format!("card{index}")).collect();
    let mut list = vec![column("root", json!(ids))];
    for id in &ids {
        let [body, title, photo] = ["body", "title", "photo"].map(|part| format!("{id}-{part}"));
        list.extend([
            json!({"id": id, "component": "Card", "child": body}),
            column(&body, json!([title, photo])),
            text(&title, "A brass desk lamp"),
            image(&photo, format!("/images/{id}.png")),
        ]);
    }
    block(&[create("s"), components("s", list.into())])
}

fn row_by_row(count: usize) -> String {
    let list = json!([rows("root", "row", "/rows"), image("row", bound("photo"))]);
    let row = |index| set("s", &format!("/rows/{index}"), json!({"photo": "/lamp.png"}));
    let start = [create("s"), components("s", list)];
    block(&Vec::from_iter(start.into_iter().chain((0..count).map(row))))
}

fn long_data(bytes: usize) -> String {
    let item = json!({"name": "A brass desk lamp", "price": 120});
    let items = vec![item.clone(); bytes / (item.to_string().len() + 2)];
    block(&[
        create("s"),
        set("s", "/items", items.into()),
        components("s", json!([text("root", "")])),
    ])
}

fn outline_lines(count: usize) -> String {
    let card = |n| format!("Card Item {n}\n Metric Price|{n}\n Input Note {n}\n Button Buy\n");
    format!("<ui s>\n{}</ui>", String::from_iter((0..count / 4).map(card)))
}

fn outline_rows(count: usize) -> String {
    let row = |n| format!(" Row {n}|{n}|open\n");
    format!("<ui s>\nTable\n Name|Number|State\n{}</ui>", String::from_iter((0..count).map(row)))
}

/// Full of what could be the start of a block.
fn long_prose(bytes: usize) -> String {
    let line = "See [1], `code`, <b>tags</b> and {\"version\": \"2\"}.\n";
    line.repeat(bytes / line.len())
}

/// Each side's best round. Other programs can only add time, as they evict ours from the caches.
fn alternate(mut a: impl FnMut() -> f64, mut b: impl FnMut() -> f64) -> (f64, f64) {
    (0..ROUNDS).fold((f64::MAX, f64::MAX), |best, _| (best.0.min(a()), best.1.min(b())))
}

fn cpu_seconds(work: impl FnOnce()) -> f64 {
    let now = || Duration::from(clock_gettime(ClockId::CLOCK_PROCESS_CPUTIME_ID).unwrap());
    let start = now();
    work();
    (now() - start).as_secs_f64()
}

//! Reads a JSON list of texts, and writes for each the list of its o200k tokens. A token that ends
//! inside a character is empty, and the one that completes the character has all of it.

use std::error::Error;
use std::io::{stdin, stdout};

fn main() -> Result<(), Box<dyn Error>> {
    let vocabulary = tiktoken_rs::o200k_base()?;
    let texts: Vec<String> = serde_json::from_reader(stdin().lock())?;
    let split = |text: &String| {
        let mut pending = Vec::new();
        let pieces = vocabulary.encode_ordinary(text).into_iter().map(|token| {
            pending.push(token);
            vocabulary.decode(&pending).inspect(|_| pending.clear()).unwrap_or_default()
        });
        Vec::from_iter(pieces)
    };
    Ok(serde_json::to_writer(stdout().lock(), &Vec::from_iter(texts.iter().map(split)))?)
}

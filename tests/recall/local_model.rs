//! A model that the worker downloads and runs. This one is tiny; `make check-models` runs a real one.

use std::sync::Arc;

use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::embedder::indexed;
use crate::builtins::memory::context_for;
use crate::support::*;

const WIDTH: usize = 64;

/// A BERT with no layers, whose words are unrelated, but for two that are the same token.
fn model_file(name: &str) -> Option<Vec<u8>> {
    let config = json!({
        "model_type": "bert", "vocab_size": 4, "hidden_size": WIDTH, "num_hidden_layers": 0,
        "num_attention_heads": 1, "intermediate_size": 1, "hidden_act": "gelu",
        "hidden_dropout_prob": 0.0, "max_position_embeddings": 4, "type_vocab_size": 1,
        "initializer_range": 0.02, "layer_norm_eps": 1e-12, "pad_token_id": 0,
    });
    let vocabulary = json!({ "?": 0, "cat": 1, "kitten": 1, "lamp": 2, "desk": 3 });
    let tokenizer = json!({
        "pre_tokenizer": { "type": "Whitespace" },
        "model": { "type": "WordLevel", "vocab": vocabulary, "unk_token": "?" },
    });
    match name {
        "config.json" => Some(config.to_string().into()),
        "tokenizer.json" => Some(tokenizer.to_string().into()),
        "model.safetensors" => Some(weights()),
        _ => None,
    }
}

fn weights() -> Vec<u8> {
    let mut random = StdRng::seed_from_u64(1);
    let words = Vec::from_iter((0..4 * WIDTH).map(|_| random.random_range(-1.0..1.0_f32)));
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, shape, numbers) in [
        ("word_embeddings.weight", vec![4, WIDTH], words),
        ("position_embeddings.weight", vec![4, WIDTH], vec![0.0; 4 * WIDTH]),
        ("token_type_embeddings.weight", vec![1, WIDTH], vec![0.0; WIDTH]),
        ("LayerNorm.weight", vec![WIDTH], vec![1.0; WIDTH]),
        ("LayerNorm.bias", vec![WIDTH], vec![0.0; WIDTH]),
    ] {
        let start = data.len();
        data.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        header[format!("embeddings.{name}")] =
            json!({ "dtype": "F32", "shape": shape, "data_offsets": [start, data.len()] });
    }
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes()[..], header.as_bytes(), &data].concat()
}

#[tokio::test]
async fn workers_download_a_model_once_and_it_reads_a_text_beyond_its_window() {
    let fetched = Arc::new(Mutex::new(Vec::new()));
    let log = fetched.clone();
    let serve = move |Path(name): Path<String>, headers: HeaderMap| async move {
        assert_eq!(headers["authorization"], "Bearer hf_token");
        let is_first = log.lock().is_empty();
        log.lock().push(name.clone());
        if is_first {
            Err(StatusCode::BAD_GATEWAY)
        } else {
            model_file(&name).ok_or(StatusCode::NOT_FOUND)
        }
    };
    let route =
        axum::Router::new().route("/acme/tiny/resolve/main/{*name}", axum::routing::get(serve));
    let hub = TestServer::start(route).await;
    let embeddings = "knowledge_dir = 'docs'\n[memory.embeddings]\nmin_similarity = 0.4\n";
    let scripted = "[agents.assistant]\nadapter = 'scripted'\nreply_file = 'docs/a.md'\n";
    let project =
        (Project::new(&format!("{scripted}{embeddings}model = 'acme/tiny'\ncache_dir = 'cache'"))
            .await)
            .file("docs/a.md", "lamp lamp lamp lamp cat cat cat cat cat")
            .file("docs/b.md", "desk")
            .env("HF_ENDPOINT", &hub.url)
            .env("HF_TOKEN", "hf_token");

    let workers = tokio::join!(project.worker_process(), project.worker_process());
    indexed(&project.database).await;
    drop(workers);
    assert_eq!(fetched.lock().iter().filter(|name| *name == "model.safetensors").count(), 1);

    // The same files as a folder are the same model.
    let manual = "[agents.assistant]\nadapter = 'manual'\n";
    project.write("surfaced.toml", format!("{manual}{embeddings}folder = 'cache/acme/tiny'"));
    let app = project.start().await;
    let ada = app.user("ada").await;
    eventually("the model to be loaded", async || {
        let seen = context_for(&app, &ada, "kitten").await;
        assert!(!seen.contains("b.md"), "{seen}");
        seen.contains("a.md")
    })
    .await;
    assert_eq!(app.database.count("embeddings WHERE generation = 1").await, 2);
}

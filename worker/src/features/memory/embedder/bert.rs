//! A sentence-transformers model of the BERT kind, run on this machine's CPU.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use async_trait::async_trait;
use candle_core::{DType, Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokenizers::Tokenizer;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;

use super::model::{Embedded, Model};

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const SENTENCE_CONFIG: &str = "sentence_bert_config.json";
const POOLING: &str = "1_Pooling/config.json";
pub(super) const REQUIRED_FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];
pub(super) const OPTIONAL_FILES: [&str; 2] = [SENTENCE_CONFIG, POOLING];

/// Passes at once. Each uses all cores, and more than one keeps a query from waiting for indexing.
const PASSES: usize = 4;
/// Tokens in one pass, padding included. It bounds the pass's memory.
const PASS_TOKENS: usize = 1024;

#[derive(Clone)]
pub(super) struct ModelFiles(PathBuf);

pub(super) struct Bert {
    network: Arc<Network>,
    identity: String,
    passes: Arc<Semaphore>,
}

struct Network {
    model: BertModel,
    tokenizer: Tokenizer,
    /// How many tokens it was trained to read at once.
    max_length: usize,
    /// Otherwise a text's vector is the mean of its tokens'.
    uses_first_token: bool,
}

impl ModelFiles {
    pub fn find(folder: PathBuf) -> anyhow::Result<Self> {
        for file in REQUIRED_FILES {
            ensure!(folder.join(file).is_file(), "{} has no {file}", folder.display());
        }
        let files = Self(folder);
        let kind = &files.json(CONFIG)?["model_type"];
        ensure!(
            kind == "bert",
            "the worker runs only BERT models, and this one is {kind}. Serve it behind a base_url"
        );
        Ok(files)
    }

    fn json(&self, file: &str) -> anyhow::Result<Value> {
        let path = self.0.join(file);
        if !path.exists() {
            return Ok(Value::Null);
        }
        serde_json::from_slice(&std::fs::read(&path)?).with_context(|| path.display().to_string())
    }

    pub async fn load(self) -> anyhow::Result<Bert> {
        spawn_blocking(move || self.read()).await?
    }

    fn read(&self) -> anyhow::Result<Bert> {
        let config: Config = serde_json::from_value(self.json(CONFIG)?).context(CONFIG)?;
        let trained_length = self.json(SENTENCE_CONFIG)?["max_seq_length"].as_u64().unwrap_or(512);
        let max_length = config.max_position_embeddings.min(trained_length as usize);
        let uses_first_token = self.json(POOLING)?["pooling_mode_cls_token"] == true;
        let mut tokenizer = Tokenizer::from_file(self.0.join(TOKENIZER))
            .map_err(|error| anyhow!("{TOKENIZER}: {error}"))?;
        tokenizer.with_padding(None).with_truncation(None).map_err(|e| anyhow!(e))?;

        let weights = std::fs::read(self.0.join(WEIGHTS))?;
        // Training changes every part of the weights, so samples tell models apart at little cost.
        let mut digest = Sha256::new_with_prefix(format!("{max_length} {uses_first_token}"));
        weights.chunks(1 << 16).for_each(|chunk| digest.update(&chunk[..chunk.len().min(256)]));
        let weights = VarBuilder::from_buffered_safetensors(weights, DType::F32, &Device::Cpu);
        let model =
            weights.and_then(|weights| BertModel::load(weights, &config)).context(WEIGHTS)?;
        Ok(Bert {
            network: Arc::new(Network { model, tokenizer, max_length, uses_first_token }),
            identity: format!("bert {}", hex::encode(&digest.finalize()[..16])),
            passes: Arc::new(Semaphore::new(PASSES)),
        })
    }
}

#[async_trait]
impl Model for Bert {
    fn identity(&self) -> &str {
        &self.identity
    }

    async fn embed(&self, texts: Vec<String>) -> anyhow::Result<Embedded> {
        let (network, permit) = (self.network.clone(), self.passes.clone().acquire_owned().await?);
        spawn_blocking(move || {
            let _permit = permit;
            network.embed(&texts)
        })
        .await?
    }
}

impl Network {
    /// A text that is longer than the model reads is embedded in windows, which are averaged.
    fn embed(&self, texts: &[String]) -> anyhow::Result<Embedded> {
        let mut windows = Vec::new();
        for (index, text) in texts.iter().enumerate() {
            windows.extend(self.windows(text)?.into_iter().map(|ids| (index, ids)));
        }
        // Those of a similar length share a pass, so that little of it is padding.
        windows.sort_by_key(|(_, ids)| std::cmp::Reverse(ids.len()));
        let mut vectors = vec![Vec::new(); texts.len()];
        let mut rest = &windows[..];
        while let Some((_, longest)) = rest.first() {
            let count = (PASS_TOKENS / longest.len().max(1)).clamp(1, rest.len());
            let (batch, later) = rest.split_at(count);
            let output = self.forward(batch, longest.len())?;
            for (row, (index, ids)) in batch.iter().enumerate() {
                let sum = match self.uses_first_token {
                    true => (output.i((row, 0))? * ids.len() as f64)?,
                    false => output.i((row, ..ids.len()))?.sum(0)?,
                };
                let (sum, vector) = (sum.to_vec1::<f32>()?, &mut vectors[*index]);
                vector.resize(sum.len(), 0.0);
                vector.iter_mut().zip(sum).for_each(|(total, more)| *total += more);
            }
            rest = later;
        }
        let tokens = windows.iter().map(|(_, ids)| ids.len() as u32).sum();
        Ok(Embedded { vectors, tokens, is_estimate: false })
    }

    /// Each has the tokens that begin and end a text. The tokenizer's own truncation would drop the rest.
    fn windows(&self, text: &str) -> anyhow::Result<Vec<Vec<u32>>> {
        let encoding = self.tokenizer.encode_fast(text, true).map_err(|error| anyhow!(error))?;
        let (ids, marks) = (encoding.get_ids(), encoding.get_special_tokens_mask());
        let start = marks.iter().position(|mark| *mark == 0).unwrap_or(0);
        let end = marks.iter().rposition(|mark| *mark == 0).map_or(0, |last| last + 1);
        let room = self.max_length.saturating_sub(start + ids.len() - end).max(1);
        let window = |part: &[u32]| [&ids[..start], part, &ids[end..]].concat();
        Ok(ids[start..end].chunks(room).map(window).collect())
    }

    fn forward(&self, batch: &[(usize, Vec<u32>)], width: usize) -> candle_core::Result<Tensor> {
        let (mut ids, mut mask) = (Vec::new(), Vec::new());
        for (row, (_, window)) in (1..).zip(batch) {
            ids.extend_from_slice(window);
            mask.resize(ids.len(), 1_u32);
            ids.resize(row * width, 0);
            mask.resize(row * width, 0);
        }
        let tensor = |numbers| Tensor::from_vec(numbers, (batch.len(), width), &Device::Cpu);
        let (ids, mask) = (tensor(ids)?, tensor(mask)?);
        self.model.forward(&ids, &ids.zeros_like()?, Some(&mask))
    }
}

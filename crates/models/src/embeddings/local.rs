//! Embeddings from a BERT sentence-transformers model, run on the CPU inside this process.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::UNIX_EPOCH,
};

use async_trait::async_trait;
use candle_core::{Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{self, BertModel};
use kernel::ports::{Embedder, KnowledgeError};
use serde::Deserialize;
use tokenizers::{Tokenizer, TruncationParams};

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
const POOLING: &str = "1_Pooling/config.json";

pub(super) struct Local {
    identity: String,
    folder: PathBuf,
    encoder: Arc<OnceLock<Result<Encoder, String>>>,
}

impl Local {
    pub(super) fn new(folder: &Path) -> Result<Self, String> {
        let mut identity = format!("local/{}", folder.file_name().unwrap_or_default().display());
        for name in [CONFIG, TOKENIZER, WEIGHTS] {
            let file = folder.join(name);
            let facts =
                fs::metadata(&file).map_err(|error| format!("{}: {error}", file.display()))?;
            let changed = facts.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
            identity += &format!(" {}@{}", facts.len(), changed.unwrap_or_default().as_secs());
        }
        Ok(Self { identity, folder: folder.to_owned(), encoder: Arc::default() })
    }
}

#[async_trait]
impl Embedder for Local {
    fn identity(&self) -> &str {
        &self.identity
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, KnowledgeError> {
        let mut vectors = Vec::with_capacity(texts.len());
        // One text at a time needs no padding, and lets a caller stop between texts.
        for text in texts {
            let (encoder, folder, text) = (self.encoder.clone(), self.folder.clone(), text.clone());
            let work = tokio::task::spawn_blocking(move || {
                let load = || Encoder::load(&folder).map_err(|error| error.to_string());
                let encoder = encoder.get_or_init(load).as_ref()?;
                encoder.encode(&text).map_err(|error| error.to_string())
            });
            let vector = work.await.unwrap_or_else(|error| Err(error.to_string()));
            vectors.push(vector.map_err(|problem| {
                KnowledgeError(format!("the model in {} failed: {problem}", self.folder.display()))
            })?);
        }
        Ok(vectors)
    }
}

struct Encoder {
    model: BertModel,
    tokenizer: Tokenizer,
    pooling: Pooling,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pooling {
    /// Otherwise the mean of all tokens.
    pooling_mode_cls_token: bool,
}

impl Encoder {
    fn load(folder: &Path) -> Outcome<Self> {
        let config: bert::Config = serde_json::from_slice(&fs::read(folder.join(CONFIG))?)?;
        let mut tokenizer = Tokenizer::from_file(folder.join(TOKENIZER))?;
        // A tokenizer's file may pad to, and cut at, far fewer tokens than its model reads.
        let max_length = config.max_position_embeddings;
        let truncation = TruncationParams { max_length, ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation))?;
        let pooling = match fs::read(folder.join(POOLING)) {
            Ok(json) => serde_json::from_slice(&json)?,
            Err(_) => Pooling::default(),
        };
        let weights = fs::read(folder.join(WEIGHTS))?;
        let weights = VarBuilder::from_buffered_safetensors(weights, bert::DTYPE, &Device::Cpu)?;
        Ok(Self { model: BertModel::load(weights, &config)?, tokenizer, pooling })
    }

    fn encode(&self, text: &str) -> Outcome<Vec<f32>> {
        let tokens = self.tokenizer.encode(text, true)?;
        let ids = Tensor::new(tokens.get_ids(), &Device::Cpu)?.unsqueeze(0)?;
        let states = self.model.forward(&ids, &ids.zeros_like()?, None)?.squeeze(0)?;
        let pooled =
            if self.pooling.pooling_mode_cls_token { states.get(0)? } else { states.mean(0)? };
        Ok(pooled.to_vec1()?)
    }
}

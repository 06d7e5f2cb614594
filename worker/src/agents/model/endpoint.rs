//! Where a model is served: its address, its API, and the credentials that open it.

use std::sync::Arc;

use gcp_auth::{CustomServiceAccount, TokenProvider};
use reqwest::RequestBuilder;
use reqwest::header::{HeaderMap, HeaderValue};
use sha2::{Digest, Sha256};
use strum::VariantNames;
use surfaced_shared::config::{Config, ConfigError, ModelConfig, OpenAiApi, Seconds, read_text};
use surfaced_shared::outbound;
use tokio::sync::OnceCell;
use url::Url;

use super::api::Api;
use super::failure::Failure;
use crate::agents::provider::{ModelError, OPENAI, Provider, Service};
use crate::tools::Secrets;

const GOOGLE_SCOPE: &str = "https://www.googleapis.com/auth/cloud-platform";

/// The `adapter` of a model.
#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(in crate::agents) enum Vendor {
    OpenAi,
    Anthropic,
    Gemini,
    Azure,
    Bedrock,
    Vertex,
}

impl Vendor {
    /// A cloud has no one address, so its `base_url` is only an example.
    fn service(self) -> Service {
        let (base_url, key_env) = match self {
            Self::OpenAi => return OPENAI,
            Self::Anthropic => ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
            Self::Gemini => ("https://generativelanguage.googleapis.com/v1beta", "GEMINI_API_KEY"),
            Self::Azure => ("https://RESOURCE.openai.azure.com", "AZURE_OPENAI_API_KEY"),
            Self::Bedrock => {
                ("https://bedrock-runtime.REGION.amazonaws.com", "AWS_BEARER_TOKEN_BEDROCK")
            }
            Self::Vertex => {
                ("https://aiplatform.googleapis.com/v1/projects/PROJECT/locations/global", "")
            }
        };
        Service { base_url, key_env }
    }

    fn is_cloud(self) -> bool {
        matches!(self, Self::Azure | Self::Bedrock | Self::Vertex)
    }

    /// Whether `url` is the vendor's own, and so may get the usual credentials unasked.
    fn owns(self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let is_under = |domain: &str| host == domain || host.ends_with(&format!(".{domain}"));
        match self {
            Self::OpenAi => is_under("api.openai.com"),
            Self::Azure => ["openai", "services.ai", "cognitiveservices"]
                .iter()
                .any(|service| is_under(&format!("{service}.azure.com"))),
            Self::Bedrock => matches!(
                *Vec::from_iter(host.split('.')),
                ["bedrock-runtime", region, "amazonaws", "com"] | ["bedrock-mantle", region, "api", "aws"]
                    if !region.starts_with("s3")
            ),
            Self::Vertex => {
                host.ends_with("aiplatform.googleapis.com")
                    || (host.starts_with("aiplatform.") && is_under("rep.googleapis.com"))
            }
            Self::Anthropic | Self::Gemini => false,
        }
    }

    fn default_api(self, url: &Url, model: &str) -> Api {
        match self {
            Self::Anthropic => Api::Anthropic,
            _ if self.is_cloud() && model.contains("claude") => Api::Anthropic,
            Self::Gemini | Self::Vertex => Api::Gemini,
            // Its newer models call tools only there.
            Self::OpenAi if self.owns(url) => Api::Responses,
            Self::Azure if !url.path().contains("/deployments/") => Api::Responses,
            _ => Api::ChatCompletions,
        }
    }

    /// As OpenTelemetry names it.
    pub(super) fn telemetry_name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gcp.gemini",
            Self::Azure => "azure.ai.openai",
            Self::Bedrock => "aws.bedrock",
            Self::Vertex => "gcp.vertex_ai",
        }
    }

    /// The address of `api`. A query in `base` is kept.
    fn url(self, base: &Url, api: Api, model: &str) -> Url {
        let root = match (self, api, base.path().trim_end_matches('/')) {
            (Self::Azure | Self::Bedrock, Api::Anthropic, "") => "/anthropic/v1",
            (Self::Bedrock, _, "") if base.as_str().contains("bedrock-mantle") => "/v1",
            (Self::Azure | Self::Bedrock, _, "") => "/openai/v1",
            (.., path) => path,
        };
        let model = model.trim_start_matches("models/");
        let path = match (self, api) {
            (_, Api::ChatCompletions) => "chat/completions".into(),
            (_, Api::Responses) => "responses".into(),
            (Self::Vertex, Api::Anthropic) => {
                format!("publishers/anthropic/models/{model}:streamRawPredict")
            }
            (_, Api::Anthropic) => "messages".into(),
            (Self::Vertex, Api::Gemini) => {
                format!("publishers/google/models/{model}:streamGenerateContent")
            }
            (_, Api::Gemini) => format!("models/{model}:streamGenerateContent"),
        };
        let mut url = base.clone();
        url.set_path(&format!("{root}/{path}"));
        if api == Api::Gemini {
            url.query_pairs_mut().append_pair("alt", "sse");
        }
        url
    }
}

pub(super) struct Endpoint {
    pub vendor: Vendor,
    pub api: Api,
    base: Url,
    provider: Provider,
    /// Vertex AI's short-lived tokens. An empty cell stands for the machine's default credentials.
    google: Option<OnceCell<Arc<dyn TokenProvider>>>,
    headers: HeaderMap,
    secrets: Secrets,
    http: reqwest::Client,
}

impl Endpoint {
    /// `setting` is the table that `model` comes from, for errors.
    pub fn new(
        config: &Config,
        setting: &str,
        model: &ModelConfig,
        silence: Seconds,
    ) -> Result<Self, ConfigError> {
        let fault = |fault: &str| ConfigError(format!("{setting}.{fault}"));
        let adapter = model.adapter.as_deref().unwrap_or_default();
        let vendor: Vendor = adapter.parse().map_err(|_| {
            fault(&format!("adapter must be one of {}", Vendor::VARIANTS.join(", ")))
        })?;
        let service = vendor.service();
        let base_url =
            model.base_url.as_deref().or((!vendor.is_cloud()).then_some(service.base_url));
        let base = base_url.and_then(|url| Url::parse(url).ok());
        let base = base
            .ok_or_else(|| fault(&format!("base_url must be a URL like {}", service.base_url)))?;

        let is_own_cloud = vendor.is_cloud() && vendor.owns(&base) && base.scheme() == "https";
        // Azure also takes a token in a header, in place of a key.
        let has_token =
            model.headers_env.keys().any(|name| name.eq_ignore_ascii_case("authorization"));
        let takes_usual = is_own_cloud && !has_token && model.api_key_env.is_none();
        let usual_key = (takes_usual && vendor != Vendor::Vertex).then_some(service.key_env);
        let provider =
            Provider::new(setting, &service, base_url, model.api_key_env.as_deref().or(usual_key))?;
        let google = match &model.credentials_file {
            Some(_) if vendor != Vendor::Vertex => {
                return Err(fault("credentials_file is only for vertex"));
            }
            Some(file) => {
                let unusable =
                    |error: &dyn std::fmt::Display| fault(&format!("credentials_file: {error}"));
                let json = read_text(&config.path(file)).map_err(|error| unusable(&error))?;
                let account =
                    CustomServiceAccount::from_json(&json).map_err(|error| unusable(&error))?;
                Some(OnceCell::from(Arc::new(account) as Arc<dyn TokenProvider>))
            }
            None => (takes_usual && vendor == Vendor::Vertex).then(OnceCell::new),
        };

        let api = match (vendor.default_api(&base, &model.model), model.api) {
            (api, None) => api,
            (Api::Anthropic | Api::Gemini, _) => {
                return Err(fault("api does not apply to this model"));
            }
            (_, Some(OpenAiApi::ChatCompletions)) => Api::ChatCompletions,
            (_, Some(OpenAiApi::Responses)) => Api::Responses,
        };
        let mut headers = HeaderMap::new();
        if api == Api::Anthropic && vendor != Vendor::Vertex {
            headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
        }
        if let Some(key) = provider.key() {
            let (name, value) = match (vendor, api) {
                (Vendor::Gemini | Vendor::Vertex, _) => ("x-goog-api-key", key.into()),
                (_, Api::Anthropic) => ("x-api-key", key.into()),
                (Vendor::Azure, _) => ("api-key", key.into()),
                _ => ("authorization", format!("Bearer {key}")),
            };
            let mut value = HeaderValue::try_from(value)
                .map_err(|_| fault("api_key_env: the key does not make a valid header"))?;
            value.set_sensitive(true);
            headers.insert(name, value);
        }
        let mut secrets = Secrets::default();
        headers.extend(secrets.headers(setting, &model.headers_env)?);

        let http = outbound::client_for(&base).read_timeout(silence.duration()).build();
        let http = http.map_err(|error| ConfigError(format!("{setting}: {error}")))?;
        Ok(Self { vendor, api, base, provider, google, headers, secrets, http })
    }

    /// Tells this model at this server from every other, without naming the server.
    pub fn origin(&self, api: Api, model: &str) -> String {
        let server = self.base.origin().ascii_serialization();
        hex::encode(&Sha256::digest(format!("{api:?} {server} {model}"))[..8])
    }

    pub fn url(&self, api: Api, model: &str) -> Url {
        self.vendor.url(&self.base, api, model)
    }

    /// Its key, and the values of its headers.
    pub fn secrets(&self) -> Secrets {
        let mut all = self.secrets.clone();
        all.add(self.provider.key().unwrap_or_default());
        all
    }

    pub async fn post(&self, url: Url) -> Result<RequestBuilder, Failure> {
        let request = self.http.post(url).headers(self.headers.clone());
        let Some(google) = &self.google else { return Ok(request) };
        let token = async {
            google.get_or_try_init(gcp_auth::provider).await?.token(&[GOOGLE_SCOPE]).await
        };
        let token = token.await.map_err(|error| {
            let kind = match error {
                gcp_auth::Error::Http(..) | gcp_auth::Error::Other(..) => ModelError::Unreachable,
                _ => ModelError::Unauthorized,
            };
            Failure::new(kind, format!("Google gave no access token: {error}")).turned_away()
        })?;
        Ok(request.bearer_auth(token.as_str()))
    }

    /// An error as it may be logged.
    pub fn redact(&self, error: &str) -> String {
        self.secrets.redact(&self.provider.redact(error))
    }
}

#[test]
fn each_vendors_own_host_gets_its_api() {
    #[rustfmt::skip]
    let cases = [
        (Vendor::OpenAi, "https://api.openai.com/v1", "gpt-6", true, "/v1/responses"),
        (Vendor::OpenAi, "https://eu.api.openai.com/v1/", "gpt-6", true, "/v1/responses"),
        (Vendor::OpenAi, "https://api.openai.com.example/v1", "gpt-6", false, "/v1/chat/completions"),
        (Vendor::Azure, "https://shop.openai.azure.com", "gpt-6", true, "/openai/v1/responses"),
        (Vendor::Azure, "https://shop.services.ai.azure.com", "claude-x", true, "/anthropic/v1/messages"),
        (Vendor::Azure, "https://shop.cloudapp.azure.com/v1", "gpt-6", false, "/v1/responses"),
        (Vendor::Bedrock, "https://bedrock-runtime.eu-west-1.amazonaws.com", "qwen", true, "/openai/v1/chat/completions"),
        (Vendor::Bedrock, "https://bedrock-mantle.eu-west-1.api.aws", "qwen", true, "/v1/chat/completions"),
        (Vendor::Bedrock, "https://bedrock-runtime.s3.amazonaws.com/v1", "qwen", false, "/v1/chat/completions"),
        (Vendor::Vertex, "https://europe-west4-aiplatform.googleapis.com/v1", "g", true, "/v1/publishers/google/models/g:streamGenerateContent"),
        (Vendor::Vertex, "https://aiplatform.storage.googleapis.com/v1", "g", false, "/v1/publishers/google/models/g:streamGenerateContent"),
    ];
    for (vendor, base, model, is_own, path) in cases {
        let base = base.parse().unwrap();
        let url = vendor.url(&base, vendor.default_api(&base, model), model);
        assert_eq!((vendor.owns(&base), url.path()), (is_own, path), "{base}");
    }
}

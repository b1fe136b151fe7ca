//! Reads the secrets that a server is given, and keeps them out of whatever it sends back.

use serde_json::Value;

const MASK: &str = "[secret]";
/// Anything shorter would match ordinary words and numbers.
const SHORTEST: usize = 8;

#[derive(Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    /// The value of an environment variable, which is masked from now on.
    pub(crate) fn read(&mut self, variable: &str) -> Result<String, String> {
        outbound::secret(variable, std::env::var(variable).ok()).inspect(|value| self.add(value))
    }

    pub(crate) fn add(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.len() >= SHORTEST {
            self.0.push(secret.to_owned());
            // Tools often print JSON, where a secret with a quote or a newline looks different.
            let json = Value::from(secret).to_string();
            self.0.push(json[1..json.len() - 1].to_owned());
            self.0.dedup();
        }
    }

    pub(crate) fn mask(&self, text: &mut String) {
        for secret in &self.0 {
            if text.contains(secret) {
                *text = text.replace(secret, MASK);
            }
        }
    }

    pub(crate) fn mask_json(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text) => self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_json(field)),
            _ => {}
        }
    }

    pub(crate) fn masked(&self, mut text: String) -> String {
        self.mask(&mut text);
        text
    }
}

//! The model server. Only the user, never a repository, chooses it.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZero;

use reqwest::Url;
use serde::Deserialize;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Server {
    pub url: Address,
    pub api: Api,
    /// How many calls may be in flight at once, over all of this user's processes.
    pub parallel: NonZero<u8>,
    /// How long to wait for the gate, and then for the first token: loading and reading the prompt.
    pub timeout_seconds: NonZero<u32>,
    /// The context window. It is the same in every call, since a change reloads the model.
    pub context_tokens: NonZero<u32>,
    pub keep_alive_seconds: i64,
    /// Whether a model that Ollama runs in its cloud may be used.
    pub allow_cloud: bool,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            url: Address(Url::parse("http://127.0.0.1:11434/").expect("a valid URL")),
            api: Api::Ollama,
            parallel: NonZero::<u8>::MIN,
            timeout_seconds: const { NonZero::new(300).unwrap() },
            context_tokens: const { NonZero::new(4096).unwrap() },
            keep_alive_seconds: 900,
            allow_cloud: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Ollama,
    OpenAi,
}

impl Api {
    pub fn is_ollama(self) -> bool {
        self == Self::Ollama
    }
}

/// A server's base URL, written in any of the ways that Ollama accepts in `OLLAMA_HOST`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Address(pub Url);

impl Address {
    pub fn join(&self, route: &str) -> String {
        format!("{}{route}", self.0)
    }

    /// The same for every way of naming one server.
    pub fn identity(&self) -> String {
        let host = self.0.host_str().unwrap_or_default();
        let host = if matches!(host, "localhost" | "[::1]") { "127.0.0.1" } else { host };
        format!("{host}:{}", self.0.port_or_known_default().unwrap_or_default())
    }
}

impl fmt::Display for Address {
    /// Leaves out any password that the URL holds.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.0.origin().ascii_serialization(),
            self.0.path().trim_end_matches('/')
        )
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        let given = given.trim().trim_matches(['"', '\'']).trim();
        let (scheme, rest, default_port) = match given.split_once("://") {
            None if given == "ollama.com" => ("https", given, 443),
            None => ("http", given, 11434),
            Some(("http", rest)) => ("http", rest, 80),
            Some(("https", rest)) => ("https", rest, 443),
            Some((scheme, _)) => return Err(format!("`{scheme}` is not http or https")),
        };
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let (login, authority) = authority.split_at(authority.rfind('@').map_or(0, |at| at + 1));
        let has_no_port = authority.ends_with(']') || authority.parse::<Ipv6Addr>().is_ok();
        let (host, port) = match authority.rsplit_once(':') {
            Some(parts) if !has_no_port => parts,
            _ => (authority, ""),
        };
        let host = match host.trim_matches(['[', ']']).parse() {
            // Ollama listens on every address when told so; its own clients then use loopback.
            Ok(IpAddr::V4(address)) if address.is_unspecified() => "127.0.0.1".to_owned(),
            Ok(IpAddr::V6(address)) if address.is_unspecified() => "[::1]".to_owned(),
            Ok(IpAddr::V6(address)) => format!("[{address}]"),
            _ if host.is_empty() => "127.0.0.1".to_owned(),
            _ => host.to_owned(),
        };
        let port: u16 = port.parse().unwrap_or(default_port);
        let url = format!("{scheme}://{login}{host}:{port}/{path}");
        Url::parse(&format!("{}/", url.trim_end_matches('/')))
            .map(Self)
            .map_err(|error| format!("`{host}` is no address: {error}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_ollama_reads_it() {
        let cases = [
            ("box", "http://box:11434"),
            (" \"box:1\" ", "http://box:1"),
            ("http://box", "http://box"),
            ("https://box/llm/", "https://box/llm"),
            (":1234", "http://127.0.0.1:1234"),
            ("0.0.0.0", "http://127.0.0.1:11434"),
            ("::", "http://[::1]:11434"),
            ("[::1]:9", "http://[::1]:9"),
            ("box:99999", "http://box:11434"),
            ("http://me:secret@box:2", "http://box:2"),
        ];
        for (given, expected) in cases {
            assert_eq!(Address::try_from(given.to_owned()).unwrap().to_string(), expected);
        }
        assert!(Address::try_from("ftp://box".to_owned()).is_err());
    }
}

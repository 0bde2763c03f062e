//! The address of a team's cache.

use std::fmt;
use std::str::FromStr;

use base64::Engine;
use percent_encoding::percent_decode_str;
use ureq::http::Uri;

/// A server that speaks Bazel's HTTP cache protocol, read from `http[s]://[USER:PASSWORD@]HOST/PATH`.
/// It prints without the user and the password.
#[derive(Clone, PartialEq, Eq)]
pub struct Server {
    /// With no `/` at its end.
    pub(crate) url: String,
    pub(crate) authorization: Option<String>,
}

impl FromStr for Server {
    /// It never quotes the text, which may hold a password.
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Server, Self::Err> {
        let (scheme, rest) = text.split_once("://").unwrap_or_default();
        let scheme = scheme.to_ascii_lowercase();
        match &*scheme {
            "https" if !cfg!(feature = "https") => {
                return Err("this build lacks the `https` feature");
            }
            "http" | "https" => {}
            _ => return Err("it must begin with `http://` or `https://`"),
        }
        let (login, place) = rest.rsplit_once('@').unwrap_or(("", rest));
        // Taking part of a password for the host would send the rest there.
        if login.contains('/') {
            return Err("write `/` in a password as `%2F`, and `@` in a path as `%40`");
        }
        let url = format!("{scheme}://{}", place.trim_end_matches('/'));
        url.parse::<Uri>().map_err(|_| "its host or path is malformed")?;
        let authorization = (!login.is_empty()).then(|| {
            let mut pair: Vec<u8> = percent_decode_str(login).collect();
            pair.extend((!login.contains(':')).then_some(b':'));
            format!("Basic {}", base64::engine::general_purpose::STANDARD.encode(pair))
        });
        Ok(Server { url, authorization })
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.url)
    }
}

//! What a secret looks like.

mod mask;

use std::path::Path;

use crate::text::listed;
pub use mask::{mask, mask_line};

/// Whether a file is there to hold secrets, going by its path.
pub fn is_secret_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut parts = name.trim_start_matches('.').split('.');
    let stem = parts.next().unwrap_or_default();
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();

    listed("secret secrets credentials wp-config local_settings id_rsa id_dsa id_ecdsa id_ed25519", stem)
        || (name.starts_with('.') && listed("env envrc netrc npmrc pypirc pgpass htpasswd git-credentials", stem))
        || parts.any(|part| {
            listed("env pem key p12 pfx jks keystore kdbx tfvars tfstate ovpn secret secrets", part)
                && !name.contains(".key.")
        })
        || listed("secrets .secrets .ssh .aws .gnupg", &folder)
}

/// Whether the bytes hold a PEM private key with its content, and not only its header.
pub fn holds_private_key(bytes: &[u8]) -> bool {
    const HEADER_END: &str = "PRIVATE KEY-----";
    memchr::memmem::find_iter(bytes, HEADER_END).any(|offset| {
        let after = &bytes[offset + HEADER_END.len()..];
        let mut runs =
            after[..after.len().min(200)].split(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'/'));
        runs.any(|run| run.len() >= 40)
    })
}

//! The files that are there to hold secrets.

use std::path::Path;

use crate::base::text::listed;

/// What such a file is called before its first dot.
const STEMS: &str = "secret secrets credentials wp-config local_settings";
const HIDDEN_STEMS: &str =
    "env envrc netrc npmrc pypirc pgpass htpasswd git-credentials vault-token dockercfg s3cfg";
/// These go on as their owner likes: `id_rsa_work`.
const SSH_KEYS: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
/// These count anywhere after the first dot, as in `server.pem.bak` and `app.env.php`.
const EXTENSIONS: &str = "env pem p8 p12 pfx pkcs8 pkcs12 ppk jks keystore keytab kdbx tfvars \
    tfstate ovpn secret secrets";
/// What may follow `.key` in a key's name. With anything else it is a source's name, such as
/// `api.key.ts`.
const AFTER_KEY: &str = "bak backup old orig new tmp save txt json yml yaml der asc gpg pgp enc \
    b64 base64 crt cer priv private insecure secure unencrypted org local dev test staging prod \
    production";
const FOLDERS: &str = "secrets .secrets .ssh .aws .gnupg";

/// Whether a file is there to hold secrets, going by its path.
pub fn is_secret_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    // Editors leave `name~` and `#name#` behind.
    let parts: Vec<_> = name.trim_matches(['.', '~', '#']).split('.').collect();
    let (stem, extensions) = (parts[0], &parts[1..]);

    listed(STEMS, stem)
        || (name.starts_with('.') && listed(HIDDEN_STEMS, stem))
        || SSH_KEYS.iter().any(|key| stem.starts_with(key))
        || extensions.iter().any(|extension| listed(EXTENSIONS, extension))
        || is_key(extensions)
        || listed(FOLDERS, &folder)
}

fn is_key(extensions: &[&str]) -> bool {
    let Some(&last) = extensions.last() else { return false };
    let is_dated = last.starts_with(|c: char| c.is_ascii_digit());
    extensions.contains(&"key") && (last == "key" || is_dated || listed(AFTER_KEY, last))
}

//! Private keys in their armour: PEM, OpenSSH, PGP, SSH2, OpenVPN and PuTTY.

use memchr::memmem;

use crate::base::text::Span;

/// How each kind's header ends, and how its footer starts.
const ARMOURS: [(&str, &str); 5] = [
    ("PRIVATE KEY-----", "-----END"),
    ("KEY BLOCK-----", "-----END"),
    ("PRIVATE KEY ----", "---- END"),
    ("Static key V1-----", "-----END"),
    ("Private-Lines:", "Private-MAC"),
];
/// Lines such as `Version:` and `DEK-Info:` may stand between a header and the content.
const MAX_PREAMBLE_BYTES: usize = 400;
/// OpenVPN's lines are the shortest.
const MIN_LINE_BYTES: usize = 32;

/// Whether the bytes hold a private key with its content, and not only its header.
pub fn holds_private_key(bytes: &[u8]) -> bool {
    !contents(bytes).is_empty()
}

/// What stands between each header and its footer. A key with no footer runs to the end.
pub(super) fn contents(bytes: &[u8]) -> Vec<Span> {
    let mut contents = Vec::new();
    for (header, footer) in ARMOURS {
        let mut done = 0;
        for at in memmem::find_iter(bytes, header) {
            let start = at + header.len();
            if at < done
                || !opens_a_private_key(&bytes[..at])
                || !starts_with_content(&bytes[start..], footer)
            {
                continue;
            }
            done = memmem::find(&bytes[start..], footer.as_bytes())
                .map_or(bytes.len(), |length| start + length);
            contents.push(start..done);
        }
    }
    contents
}

/// A footer and a public key's header end in the same words as a private key's header.
fn opens_a_private_key(before: &[u8]) -> bool {
    let mut words = before.rsplit(|byte| !byte.is_ascii_alphanumeric()).take(5);
    !words.any(|word| word == b"END" || word == b"PUBLIC")
}

fn starts_with_content(after: &[u8], footer: &str) -> bool {
    let head = &after[..after.len().min(MAX_PREAMBLE_BYTES)];
    let head = &head[..memmem::find(head, footer.as_bytes()).unwrap_or(head.len())];
    let mut runs = head.split(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'+' | b'/'));
    // A long name in the code that follows a lone header has no digit.
    runs.any(|run| {
        run.len() >= MIN_LINE_BYTES + 8
            || (run.len() >= MIN_LINE_BYTES && run.iter().any(u8::is_ascii_digit))
    })
}

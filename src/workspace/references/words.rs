//! Which files hold a word, from one pass over them. Nothing of it is kept after a check.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::base::files;

/// In PHP, the word after one of these is being defined.
const DEFINING: [&[u8]; 7] =
    [b"class", b"interface", b"trait", b"enum", b"function", b"const", b"define"];
/// Unless one of these stands right before the keyword.
const OF_MEMBERS: [&[u8]; 4] = [b"public ", b"protected ", b"private ", b"static "];
/// A file's filter has a bit for so many of its bytes, which keeps wrong guesses near 1%.
const BYTES_PER_BIT: usize = 4;

/// A word, whatever its case.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word(u64);

impl Word {
    /// Of a name with other signs in it, the longest run of letters and digits.
    pub fn of(name: &str) -> Self {
        Self::hashed(runs(name.as_bytes()).max_by_key(|run| run.len()).unwrap_or_default())
    }

    /// FNV-1a.
    fn hashed(bytes: &[u8]) -> Self {
        let step = |hash: u64, byte: &u8| {
            (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3)
        };
        Self(bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
    }

    /// Its two places in a filter of so many blocks, which is a power of two.
    fn bits(self, blocks: usize) -> [(usize, u64); 2] {
        [self.0 >> 8, self.0 >> 36]
            .map(|part| ((part as usize >> 6) & (blocks - 1), 1 << (part % 64)))
    }
}

fn runs(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_between = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_';
    bytes.split(is_between).filter(|run| !run.is_empty())
}

/// One file's words, as a Bloom filter.
struct Summary {
    file: PathBuf,
    filter: Vec<u64>,
    defined: HashSet<Word>,
}

impl Summary {
    fn of(file: &Path) -> Self {
        let bytes = files::read(file).unwrap_or_default();
        let blocks = (bytes.len() / BYTES_PER_BIT / 64).next_power_of_two();
        let (mut filter, mut defined) = (vec![0; blocks], HashSet::new());
        let mut is_defined = false;
        for run in runs(&bytes) {
            let word = Word::hashed(run);
            for (block, bit) in word.bits(blocks) {
                filter[block] |= bit;
            }
            if is_defined {
                defined.insert(word);
            }
            let before = &bytes[..run.as_ptr().addr() - bytes.as_ptr().addr()];
            is_defined = DEFINING.iter().any(|keyword| keyword.eq_ignore_ascii_case(run))
                && !OF_MEMBERS.iter().any(|modifier| before.ends_with(modifier));
        }
        Self { file: file.to_owned(), filter, defined }
    }

    fn holds_any(&self, words: &HashSet<Word>) -> bool {
        let may_hold = |word: &Word| {
            word.bits(self.filter.len()).iter().all(|&(block, bit)| self.filter[block] & bit != 0)
        };
        let holds = |bytes: Vec<u8>| runs(&bytes).any(|run| words.contains(&Word::hashed(run)));
        words.iter().any(may_hold) && files::read(&self.file).is_ok_and(holds)
    }
}

pub struct Words {
    summaries: Vec<Summary>,
    definers: HashMap<Word, Vec<usize>>,
}

impl Words {
    pub fn of(files: &[&Path]) -> Self {
        // Rayon's threads may be waiting for this very table.
        let share = files.len().div_ceil(rayon::current_num_threads()).max(1);
        let mut summaries: Vec<Summary> = std::thread::scope(|scope| {
            let summarise = |some: &[&Path]| Vec::from_iter(some.iter().map(|it| Summary::of(it)));
            let threads: Vec<_> =
                files.chunks(share).map(|some| scope.spawn(move || summarise(some))).collect();
            threads.into_iter().flat_map(|thread| thread.join().unwrap_or_default()).collect()
        });
        let mut definers: HashMap<_, Vec<_>> = HashMap::new();
        for (index, summary) in summaries.iter_mut().enumerate() {
            for word in std::mem::take(&mut summary.defined) {
                definers.entry(word).or_default().push(index);
            }
        }
        Self { summaries, definers }
    }

    pub fn holders(&self, words: &HashSet<Word>) -> Vec<PathBuf> {
        self.summaries.iter().filter(|it| it.holds_any(words)).map(|it| it.file.clone()).collect()
    }

    /// The files that seem to define a word.
    pub fn definers(&self, word: Word) -> impl Iterator<Item = &Path> {
        self.definers.get(&word).into_iter().flatten().map(|&index| &*self.summaries[index].file)
    }
}

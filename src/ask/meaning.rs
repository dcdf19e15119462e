//! Checks the meaning of a translation before it takes the place of the original.
//!
//! A model that does not know a term guesses, and seldom guesses the same twice. So it translates
//! the comment once more, alone and in other words, and then says whether the two translations
//! agree. It is a far better judge of two sentences in the target language than of a sentence and
//! its original.

use std::cell::RefCell;

use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Model;
use super::translate::{self, glossary_line};
use crate::base::text::{plain, shorten};
use crate::config::Term;
use crate::llm::failure::Failure;
use crate::llm::{self, Prompt};

/// How often [`check`] reports progress for each translation.
pub const STEPS: usize = 2;

/// A guess shows as a stretch of unlikely tokens. Judging by stretches keeps a long comment from
/// failing by its length.
const STRETCH_TOKENS: usize = 12;
const MIN_STRETCH_PROBABILITY: f64 = 0.03;

/// One way to ask for the translation again.
struct Opinion {
    task: &'static str,
    /// What stands before the comment.
    marker: &'static str,
    /// How sure the model must be that two wordings agree. Without probabilities, only 0 is
    /// reached.
    min_agreement: f64,
}

const SECOND_OPINION: Opinion = Opinion {
    task: "You are a professional translator. Translate a comment from the source code of business \
        software into LANGUAGE, exactly, with the usual terms of its trade.",
    marker: "",
    min_agreement: 0.0,
};

/// In a dispute it is often the second translation that is wrong.
const TIE_BREAK: Opinion = Opinion {
    task: "Rewrite a programmer's comment in plain LANGUAGE, as a native programmer would put it.",
    marker: "// ",
    min_agreement: 0.8,
};

const COMPARING: &str = "Say whether two sentences mean the same. Synonyms, grammar and word order do not matter; \
    another thing, action or condition does. Answer in minified JSON: {\"same\":true} or {\"same\":false}";

pub struct Translation<'a> {
    pub original: &'a str,
    /// Those of the glossary that the original has.
    pub terms: &'a [Term],
    pub text: &'a str,
}

pub enum Verdict {
    Confirmed,
    IgnoresGlossary(Term),
    /// The model was guessing.
    Unsure,
    /// With the second translation.
    Disputed(String),
}

impl Verdict {
    /// Why the translation must not be written.
    pub fn doubt(&self) -> Option<String> {
        match self {
            Self::Confirmed => None,
            Self::IgnoresGlossary(Term { word, meaning, .. }) => Some(format!(
                "its translation does not have the glossary's \"{meaning}\" for \"{word}\""
            )),
            Self::Unsure => {
                Some("the model is unsure of its meaning; a [glossary] may help".to_owned())
            }
            Self::Disputed(second) => Some(format!(
                "its meaning is in doubt: a second translation says \"{}\"",
                shorten(second, 200)
            )),
        }
    }
}

/// The one value of an answer, as it is cached.
#[derive(Serialize, Deserialize)]
struct Answer {
    value: Value,
    /// That of its least likely stretch; `None` from a server that reports no probabilities.
    probability: Option<f64>,
}

/// A verdict for each translation.
pub async fn check(
    model: &Model,
    translations: &[Translation<'_>],
    progress: &dyn Fn(),
) -> Vec<Result<Verdict, Failure>> {
    let asker = Asker { model, outage: RefCell::new(None) };
    let mut verdicts = asker.round(&SECOND_OPINION, translations.iter().collect(), progress).await;
    let disputed: Vec<_> = (0..verdicts.len())
        .filter(|&index| matches!(verdicts[index], Ok(Verdict::Disputed(_))))
        .collect();
    let appeals = asker
        .round(&TIE_BREAK, disputed.iter().map(|&index| &translations[index]).collect(), &|| {})
        .await;
    for (index, appeal) in disputed.into_iter().zip(appeals) {
        if matches!(appeal, Ok(Verdict::Confirmed) | Err(_)) {
            verdicts[index] = appeal;
        }
    }
    verdicts
}

struct Asker<'a> {
    model: &'a Model,
    /// After an outage, the remaining calls are not tried.
    outage: RefCell<Option<Failure>>,
}

impl Asker<'_> {
    /// All is translated before anything is compared, so that the server keeps one prompt cached.
    async fn round(
        &self,
        opinion: &Opinion,
        translations: Vec<&Translation<'_>>,
        progress: &dyn Fn(),
    ) -> Vec<Result<Verdict, Failure>> {
        let others: Vec<_> = futures_util::stream::iter(&translations)
            .map(|translation| self.translate_again(opinion, translation))
            .buffered(self.model.parallel())
            .inspect(|_| progress())
            .collect()
            .await;
        futures_util::stream::iter(translations.into_iter().zip(others))
            .map(async |(translation, other)| self.compare(opinion, translation, other?).await)
            .buffered(self.model.parallel())
            .inspect(|_| progress())
            .collect()
            .await
    }

    async fn translate_again(
        &self,
        opinion: &Opinion,
        translation: &Translation<'_>,
    ) -> Result<Answer, Failure> {
        let task = opinion.task.replace("LANGUAGE", &self.model.target_language.to_string());
        let system = format!("{task} Answer in minified JSON: {{\"text\":\"...\"}}");
        // A doubtful hint that misled the first translation must not mislead this one too.
        let sure: Vec<_> = translation.terms.iter().filter(|term| term.is_sure).cloned().collect();
        let prompt = glossary_line(&sure) + opinion.marker + translation.original;
        let limit = translate::max_chars(translation.original);
        let fields = vec![("text".to_owned(), llm::string(limit))];
        self.ask(&Prompt::new(&system, &prompt, fields, limit + 16), "text").await
    }

    async fn compare(
        &self,
        opinion: &Opinion,
        translation: &Translation<'_>,
        other: Answer,
    ) -> Result<Verdict, Failure> {
        if let Some(term) =
            translation.terms.iter().find(|term| term.is_sure && !term.is_used_in(translation.text))
        {
            return Ok(Verdict::IgnoresGlossary(term.clone()));
        }
        let words = plain(other.value.as_str().unwrap_or_default());
        if words.is_empty() || other.probability.is_some_and(|it| it < MIN_STRETCH_PROBABILITY) {
            return Ok(Verdict::Unsure);
        }
        if bare(&words) == bare(translation.text) {
            return Ok(Verdict::Confirmed);
        }
        if loses_a_shared_word(translation, &words) {
            return Ok(Verdict::Disputed(words));
        }
        let prompt = format!("A: {}\nB: {words}", translation.text);
        let fields = vec![("same".to_owned(), json!({"type": "boolean"}))];
        let same = self.ask(&Prompt::new(COMPARING, &prompt, fields, 32), "same").await?;
        let agrees = same.value == true && same.probability.unwrap_or(0.0) >= opinion.min_agreement;
        Ok(if agrees { Verdict::Confirmed } else { Verdict::Disputed(words) })
    }

    /// Answers are cached, so that `--fix` writes what `--dry-run` showed.
    async fn ask(&self, prompt: &Prompt, key: &str) -> Result<Answer, Failure> {
        let (model, name) = (self.model, self.model.key_of(prompt));
        if let Some(answer) = model.cache.as_ref().and_then(|cache| cache.read(&name)) {
            return Ok(answer);
        }
        if let Some(outage) = self.outage.borrow().clone() {
            return Err(outage);
        }
        let answer = call(model, prompt, key).await;
        model.health.record(answer.as_ref().map(|_| ()));
        match (&answer, &model.cache) {
            // An answer that cannot be kept is still an answer.
            (Ok(answer), Some(cache)) => _ = cache.write(&name, answer),
            (Err(failure), _) if failure.is_outage() => {
                _ = self.outage.replace(Some(failure.clone()))
            }
            _ => {}
        }
        answer
    }
}

/// Whether the other translation has a word of the original as it stands, such as "pagination", and
/// this one has nothing like it. The model overlooks one changed noun in two sentences that are
/// otherwise alike.
fn loses_a_shared_word(translation: &Translation, other: &str) -> bool {
    const MIN_LETTERS: usize = 6;
    const STEM_LETTERS: usize = 5;
    let [original, own, other] =
        [translation.original, translation.text, other].map(str::to_lowercase);
    let is_break = |c: char| !c.is_alphabetic();
    let mut shared =
        original.split(is_break).filter(|word| other.split(is_break).any(|kept| kept == *word));
    shared.any(|word| {
        word.chars().count() >= MIN_LETTERS
            && !own.contains(&word.chars().take(STEM_LETTERS).collect::<String>())
    })
}

/// A sentence without what two equal ones may differ in. Signs such as `<` carry meaning.
fn bare(sentence: &str) -> String {
    sentence.trim_end_matches(['.', '。']).to_lowercase()
}

async fn call(model: &Model, prompt: &Prompt, key: &str) -> Result<Answer, Failure> {
    let _permit = model.gate.enter().await?;
    let answer = model.client.generate(prompt, |_| false).await?;
    let value = answer.value()?.get(key).cloned();
    let value = value.ok_or_else(|| Failure::bad_answer("did not follow the schema"))?;
    // The key and the punctuation say nothing about the meaning.
    let in_value = answer.tokens().skip_while(|token| !token.text.contains(':'));
    let words = in_value.filter(|token| token.text.contains(char::is_alphanumeric));
    let probabilities: Vec<_> = words.filter_map(|token| token.probability).collect();
    let stretches = probabilities.windows(probabilities.len().clamp(1, STRETCH_TOKENS));
    Ok(Answer {
        value,
        probability: stretches.map(|stretch| stretch.iter().product::<f64>()).reduce(f64::min),
    })
}

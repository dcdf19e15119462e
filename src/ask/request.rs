//! The one call that a batch of parts shares: its prompt, and the claims in its answer.

use super::task::{Claim, Part, Task};
use super::{docstring, excerpt, naming, review, translate};
use crate::llm::Prompt;
use crate::llm::answer::Answer;
use crate::llm::failure::Failure;
use crate::prose::HumanLanguage;

/// For the keys and brackets of an answer.
const SPARE_TOKENS: usize = 64;

pub struct Request<'a> {
    pub prompt: Prompt,
    /// In the order of the answer.
    slots: Vec<Slot<'a>>,
}

struct Slot<'a> {
    task: &'a Task,
    /// Tells the tasks of one kind apart, from 1.
    number: usize,
    part: &'a Part,
    /// The indices of its part, and of the task within that.
    place: (usize, usize),
}

impl<'a> Request<'a> {
    /// `None` if the parts have only questions of their own.
    pub fn new(system: &str, parts: &[&'a Part], target: HumanLanguage) -> Option<Self> {
        let (mut text, mut slots) = (String::new(), Vec::<Slot>::new());
        for (index, part) in parts.iter().enumerate() {
            let mut tasks: Vec<_> = part.tasks.iter().enumerate().collect();
            tasks.retain(|(_, task)| !matches!(task, Task::Team(_)));
            tasks.sort_by_key(|(_, task)| task.rank());
            if !tasks.is_empty() && !part.lines.is_empty() {
                text += &format!("{}\n\n", excerpt::render(&part.path, &part.lines));
            }
            for (position, task) in tasks {
                let number = 1 + slots.iter().filter(|it| it.task.rank() == task.rank()).count();
                text += &format!("{}\n", instruction(task, number, part, target));
                slots.push(Slot { task, number, part, place: (index, position) });
            }
            text.push('\n');
        }
        // Reviews go last, so that the stream can be closed once the last one is hopeless.
        slots.sort_by_key(|slot| matches!(slot.task, Task::Review));
        let fields = slots.iter().flat_map(Slot::fields).collect();
        let max_tokens = slots.iter().map(|slot| slot.task.answer_tokens()).sum::<usize>();
        let prompt = Prompt::new(system, text.trim(), fields, max_tokens + SPARE_TOKENS);
        (!slots.is_empty()).then_some(Self { prompt, slots })
    }

    /// Whether the rest of an answer cannot matter.
    pub fn is_settled(&self, answer: &Answer) -> bool {
        self.slots.last().is_some_and(|last| {
            matches!(last.task, Task::Review) && review::is_hopeless(last.number, last.part, answer)
        })
    }

    /// Puts what the answer says into `claims`, by part and then by task.
    pub fn read(&self, answer: &Answer, claims: &mut [Vec<Claim>]) -> Result<(), Failure> {
        let value = answer.value()?;
        for &Slot { task, number, part, place: (index, position) } in &self.slots {
            let sentence = |key: String| Some(Claim::Sentence(value[key].as_str()?.to_owned()));
            let claim = match task {
                Task::Translate { .. } => sentence(translate::key(number)),
                Task::Docstring { .. } => sentence(docstring::key(number)),
                Task::Naming { .. } => naming::claim(number, &value, answer),
                Task::Review => review::claim(number, part, answer),
                Task::Team(_) => continue,
            };
            claims[index][position] =
                claim.ok_or_else(|| Failure::bad_answer("did not follow the schema"))?;
        }
        Ok(())
    }
}

impl Slot<'_> {
    fn fields(&self) -> Vec<(String, serde_json::Value)> {
        match self.task {
            Task::Translate { passage, .. } => vec![translate::field(self.number, passage)],
            Task::Docstring { .. } => vec![docstring::field(self.number)],
            Task::Naming { .. } => vec![naming::field(self.number)],
            Task::Review => review::fields(self.number, self.part),
            Task::Team(_) => Vec::new(),
        }
    }
}

fn instruction(task: &Task, number: usize, part: &Part, target: HumanLanguage) -> String {
    match task {
        Task::Translate { passage, terms, .. } => {
            translate::instruction(number, passage, terms, target)
        }
        Task::Docstring { name, .. } => docstring::instruction(number, name, target),
        Task::Naming { name, .. } => naming::instruction(number, name),
        Task::Review => review::instruction(number, part),
        Task::Team(_) => String::new(),
    }
}

use super::SyntaxError;
use super::grammar::{self, Trust};
use crate::syntax::outline::Outline;

pub fn errors(outline: &Outline) -> Vec<SyntaxError> {
    // Defaults of type parameters, template strings, and a starred item in a subscript or a `for`.
    let gaps = Some(
        r#"^\s*(async def|def|class|type)\s+\w+\[|\b[rR]?[tT][rR]?["']|\[.*\*|\bin \*|^\s*lazy "#,
    );
    grammar::trusting(outline, Trust { gaps, is_complete: true })
}

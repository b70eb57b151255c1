//! Errors that show at one instruction, but are the fault of a definition that it relies on.

use super::{Assembler, Step, suggest};
use crate::diagnostic::Diagnostic;
use crate::grammar::ExtSet;
use crate::text::lexer::{Lexer, Token, Tokens};
use crate::text::number::NumberType;
use crate::text::vocabulary::closest;

impl<'t> Assembler<'t> {
    /// Explains why `literal` cannot be encoded as a number of the type `type_id`. For a case, `selector` has that type.
    #[cold]
    pub(super) fn blame_type(&mut self, literal: Token<'t>, type_id: u32, selector: Option<u32>) -> Step {
        if self.broken.contains(&type_id) {
            return self.leave_out();
        }
        let name = String::from_utf8_lossy(self.ids.name(self.text, type_id)).into_owned();
        let (culprit, fault) = match self.types.get(&type_id) {
            Some(Some(NumberType::Unsupported)) => {
                (Some(type_id), "has a width with no literals: correct it, or write values as `!` immediates".into())
            }
            Some(Some(NumberType::Integer { width, .. })) => {
                (Some(type_id), format!("is only {width} bits wide, which `{}` does not fit in", literal.excerpt()))
            }
            Some(_) if selector.is_some() => return Err(self.untyped(literal, "needs a selector of integer type")),
            Some(_) => return Err(self.untyped(literal, "needs an integer or float result type")),
            None if selector.is_some_and(|selector| selector != type_id) => {
                (selector, format!("has `%{name}` as its type, which is no type that is defined earlier"))
            }
            None if selector.is_some() => {
                (None, format!("needs a selector of integer type, but no earlier value is `%{name}`"))
            }
            None => (None, format!("needs an integer or float result type, but no earlier type is `%{name}`")),
        };
        // One cause gives one error.
        self.broken.insert(type_id);
        let is_too_narrow = matches!(self.types.get(&type_id), Some(Some(NumberType::Integer { .. })));
        let code = if is_too_narrow { "text.number" } else { "text.literal-type" };
        let error = self.error_at_definition(code, culprit, literal, &fault);
        if self.types.contains_key(&type_id) {
            return Err(error);
        }
        let known = self.types.keys().map(|&id| str::from_utf8(self.ids.name(self.text, id)).unwrap_or_default());
        let mut known: Vec<&str> = known.collect();
        known.sort_unstable();
        Err(suggest(error, closest(&name, &mut known.into_iter()).map(|near| format!("%{near}")).as_deref()))
    }

    fn untyped(&self, literal: Token<'t>, fault: &str) -> Box<Diagnostic> {
        self.error("text.literal-type", literal, fault)
    }

    /// Explains why the extended instruction `name` is not known in the set that `import` brings.
    #[cold]
    pub(super) fn blame_import(&mut self, name: Token<'t>, import: u32) -> Step {
        let written =
            self.definition(import).and_then(|result| Lexer::new(&self.text[result.start..]).nth(3)?.unquoted());
        let written = String::from_utf8_lossy(&written.unwrap_or_default()).into_owned();
        let Some(near) = closest(&written, &mut ExtSet::known().map(ExtSet::import_name)) else {
            return Err(self.error("text.unknown-ext-inst", name, "must be a number, as its set is not a known one"));
        };
        self.sets.remove(&import);
        self.broken.insert(import);
        let fault = format!("imports \"{written}\", which is not a known set");
        Err(suggest(self.error_at_definition("text.unknown-ext-inst", Some(import), name, &fault), Some(near)))
    }

    /// An error at the definition of `culprit` with a note at its `user`, or with no culprit at the user itself.
    fn error_at_definition(
        &self,
        code: &'static str,
        culprit: Option<u32>,
        user: Token<'t>,
        fault: &str,
    ) -> Box<Diagnostic> {
        match culprit.and_then(|id| self.definition(id)) {
            Some(result) => Box::new(self.error(code, result, fault).note("needed here", self.place(user))),
            None => self.error(code, user, fault),
        }
    }

    /// The word that is assigned to where `id` is defined.
    fn definition(&self, id: u32) -> Option<Token<'t>> {
        let definitions = self.definitions.get_or_init(|| {
            let mut tokens = Tokens::new(self.text);
            let words = std::iter::from_fn(|| Some((tokens.at_assignment(), tokens.take()?)));
            words
                .filter(|(is_result, _)| *is_result)
                .filter_map(|(_, result)| Some((result.text.strip_prefix(b"%")?, result)))
                .collect()
        });
        definitions.get(self.ids.name(self.text, id)).copied()
    }
}

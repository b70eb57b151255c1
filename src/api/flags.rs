//! The one parser of flags. It follows SPIRV-Tools, where order matters and `-Os` is a single flag.

use crate::diagnostic::Error;
use crate::text::closest;

#[derive(Clone, Copy)]
pub struct Flag {
    /// With its dashes.
    pub name: &'static str,
    /// What help calls the value. In brackets, as `[=N]`, it is optional and can only follow an `=`.
    pub value: Option<&'static str>,
    pub help: &'static str,
}

impl Flag {
    pub const fn switch(name: &'static str, help: &'static str) -> Self {
        Self { name, value: None, help }
    }

    pub const fn valued(name: &'static str, value: &'static str, help: &'static str) -> Self {
        Self { name, value: Some(value), help }
    }

    pub fn needs_value(&self) -> bool {
        self.value.is_some_and(|hint| !hint.starts_with('['))
    }
}

/// Options that flags can set.
pub trait Flags: Sized {
    fn flags() -> Vec<Flag>;

    /// Applies one flag, and says whether it was one of these options'. A flag in [`Self::flags`] that needs a
    /// value has one.
    fn apply(&mut self, flag: &Given) -> Result<bool, Error>;

    /// Applies a list that holds only flags and their values.
    fn with_flags(self, flags: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let words: Vec<String> = flags.into_iter().map(|flag| flag.as_ref().to_owned()).collect();
        let arguments = Arguments::parse(&words, Self::flags())?;
        match arguments.operands.first() {
            Some(word) => Err(Error::usage(format!("`{word}` is not a flag"))),
            None => arguments.apply_to(self),
        }
    }
}

/// A flag as the user gave it.
pub struct Given {
    pub name: String,
    pub value: Option<String>,
}

impl Given {
    /// The value; empty if there is none.
    pub fn value(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }

    pub fn number<N: std::str::FromStr>(&self) -> Result<N, Error> {
        self.value().parse().map_err(|_| self.expected("a whole number"))
    }

    pub fn expected(&self, what: &str) -> Error {
        Error::usage(format!("{} takes {what}, not `{}`", self.name, self.value()))
    }

    /// `--name` or `--name=value`.
    pub fn joined(&self) -> String {
        self.value.as_ref().map_or_else(|| self.name.clone(), |value| format!("{}={value}", self.name))
    }
}

/// A command line, split into flags and the other words.
pub struct Arguments {
    pub flags: Vec<Given>,
    pub operands: Vec<String>,
    pub known: Vec<Flag>,
}

impl Arguments {
    /// A flag that is not in `known` is kept, for [`Self::apply_to`] to explain.
    pub fn parse(words: &[String], known: Vec<Flag>) -> Result<Self, Error> {
        let (mut flags, mut operands, mut words) = (Vec::new(), Vec::new(), words.iter());
        while let Some(word) = words.next() {
            if word == "--" {
                operands.extend(words.by_ref().cloned());
            } else if word.starts_with('-') && word != "-" {
                let (flag, mut given) = split(word, &known);
                match (flag, &given.value) {
                    (Some(flag), None) if flag.needs_value() => {
                        let missing = || Error::usage(format!("{word} needs a value: {}", flag.value.unwrap_or("")));
                        given.value = Some(words.next().ok_or_else(missing)?.clone());
                    }
                    (Some(Flag { value: None, .. }), Some(_)) => return Err(given.expected("no value")),
                    _ => {}
                }
                flags.push(given);
            } else {
                operands.push(word.clone());
            }
        }
        Ok(Self { flags, operands, known })
    }

    /// Removes every use of the flags with these names, and returns the last.
    pub fn take(&mut self, names: &[&str]) -> Option<Given> {
        self.flags.extract_if(.., |flag| names.contains(&flag.name.as_str())).last()
    }

    /// Applies the flags that have not been taken, in order.
    pub fn apply_to<O: Flags>(&self, mut options: O) -> Result<O, Error> {
        for flag in &self.flags {
            if !options.apply(flag)? {
                return Err(self.unknown(&flag.name));
            }
        }
        Ok(options)
    }

    pub fn unknown(&self, name: &str) -> Error {
        let near = closest(name, &mut self.known.iter().map(|flag| flag.name));
        let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        Error::usage(format!("`{name}` is not a flag of this command{hint}"))
    }
}

/// Splits `--name=value`, and `-j4` too.
fn split<'k>(word: &str, known: &'k [Flag]) -> (Option<&'k Flag>, Given) {
    let find = |name: &str| known.iter().find(|flag| flag.name == name);
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    let (name, value) = match word.split_at_checked(2) {
        Some((short, rest)) if find(name).is_none() && find(short).is_some_and(Flag::needs_value) => {
            (short, Some(rest))
        }
        _ => (name, value),
    };
    (find(name), Given { name: name.to_owned(), value: value.map(str::to_owned) })
}

//! What the functions that take several modules share.

use crate::diagnostic::{Error, Place};
use crate::text::Input;

/// A module, with what messages call it.
pub type Named<'a> = (&'a str, Input<'a>);

/// An error, with the index of the module that its places are in, if it is about just one.
pub struct Blamed {
    pub module: Option<usize>,
    pub error: Error,
}

impl From<Error> for Blamed {
    fn from(error: Error) -> Self {
        Self { module: None, error }
    }
}

impl Blamed {
    pub fn on(module: usize) -> impl Fn(Error) -> Self {
        move |error| Self { module: Some(module), error }
    }

    /// The error, with a note on each diagnostic that names the module.
    pub fn named(self, modules: &[Named<'_>]) -> Error {
        let Self { module, mut error } = self;
        if let Some(index) = module {
            let note = format!("in `{}`", modules[index].0);
            error.diagnostics =
                error.diagnostics.into_iter().map(|found| found.note(&note, Place::default())).collect();
        }
        error
    }
}

/// Does `work` for each item, up to the first that fails. An item's index is that of its module.
pub fn each<T, R>(
    items: impl IntoIterator<Item = T>,
    mut work: impl FnMut(T) -> Result<R, Error>,
) -> Result<Vec<R>, Blamed> {
    items.into_iter().enumerate().map(|(index, item)| work(item).map_err(Blamed::on(index))).collect()
}

//! The options of the last call: a program tends to give the same ones for many small modules.

use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostic::Error;

pub struct Recent<O>(Mutex<Option<(Vec<String>, Arc<O>)>>);

impl<O> Recent<O> {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    pub fn options(&self, flags: Vec<String>, read: fn(Vec<String>) -> Result<O, Error>) -> Result<Arc<O>, Error> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, options)) = last.as_ref().filter(|(known, _)| *known == flags) {
            return Ok(options.clone());
        }
        let options = Arc::new(read(flags.clone())?);
        *last = Some((flags, options.clone()));
        Ok(options)
    }
}

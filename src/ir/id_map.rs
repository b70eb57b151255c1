//! A dense side table that is emptied in constant time, so one serves every function of a module.

use super::Id;

pub struct IdMap<T> {
    /// A slot with another stamp than the map's is empty.
    stamps: Vec<u32>,
    values: Vec<T>,
    stamp: u32,
}

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        Self { stamps: Vec::new(), values: Vec::new(), stamp: 1 }
    }
}

impl<T: Copy + Default> IdMap<T> {
    pub fn clear(&mut self) {
        self.stamp += 1;
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<T> {
        self.contains(id).then(|| self.values[id.index()])
    }

    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.stamps.get(id.index()) == Some(&self.stamp)
    }

    /// Returns whether the id is new.
    #[inline]
    pub fn insert(&mut self, id: Id, value: T) -> bool {
        let is_new = self.claim(id);
        self.values[id.index()] = value;
        is_new
    }

    /// The value for `id`, which starts as the default.
    #[inline]
    pub fn entry(&mut self, id: Id) -> &mut T {
        let is_new = self.claim(id);
        let value = &mut self.values[id.index()];
        if is_new {
            *value = T::default();
        }
        value
    }

    #[inline]
    fn claim(&mut self, id: Id) -> bool {
        if id.index() >= self.stamps.len() {
            self.grow(id.index());
        }
        std::mem::replace(&mut self.stamps[id.index()], self.stamp) != self.stamp
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        let length = (2 * index).max(192);
        self.stamps.resize(length, 0);
        self.values.resize(length, T::default());
    }
}

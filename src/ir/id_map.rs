//! A dense side table that is emptied in constant time, so one serves every function of a module.

use super::Id;

pub struct IdMap<T> {
    /// A slot with another stamp than the map's is empty.
    slots: Vec<(u32, T)>,
    stamp: u32,
}

impl<T> Default for IdMap<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), stamp: 1 }
    }
}

impl<T: Copy + Default> IdMap<T> {
    pub fn clear(&mut self) {
        self.stamp += 1;
    }

    #[inline]
    pub fn get(&self, id: Id) -> Option<T> {
        self.slots.get(id.index()).filter(|slot| slot.0 == self.stamp).map(|slot| slot.1)
    }

    #[inline]
    pub fn contains(&self, id: Id) -> bool {
        self.get(id).is_some()
    }

    /// Returns whether the id is new.
    #[inline]
    pub fn insert(&mut self, id: Id, value: T) -> bool {
        self.replace(id, value).is_none()
    }

    /// Returns the value that the id had.
    #[inline]
    pub fn replace(&mut self, id: Id, value: T) -> Option<T> {
        let stamp = self.stamp;
        let (old_stamp, old) = std::mem::replace(self.slot(id), (stamp, value));
        (old_stamp == stamp).then_some(old)
    }

    /// The value for `id`, which starts as the default.
    #[inline]
    pub fn entry(&mut self, id: Id) -> &mut T {
        let (stamp, slot) = (self.stamp, self.slot(id));
        if slot.0 != stamp {
            *slot = (stamp, T::default());
        }
        &mut slot.1
    }

    #[inline]
    fn slot(&mut self, id: Id) -> &mut (u32, T) {
        if id.index() < self.slots.len() { &mut self.slots[id.index()] } else { self.grow(id.index()) }
    }

    #[cold]
    fn grow(&mut self, index: usize) -> &mut (u32, T) {
        /// So many slots that a small module needs one allocation.
        const STEP: usize = 256;
        if index + STEP > self.slots.capacity() {
            self.slots.reserve(2 * (index + STEP) - self.slots.len());
        }
        self.slots.resize(index + STEP, Default::default());
        &mut self.slots[index]
    }
}

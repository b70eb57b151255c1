//! Many short lists in two allocations.

pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups items by their keys, which are below `count`. Each list keeps the order of `keyed`.
    pub fn new(count: usize, keyed: &[(u32, T)]) -> Self {
        let count = keyed.iter().map(|&(key, _)| key as usize).max().unwrap_or(0).min(count);
        Self::group(count, keyed, |&(key, item)| (key as usize, item))
    }

    /// `split` gives each entry's key, which is at most `last_key`, and its item.
    pub fn group<E>(last_key: usize, entries: &[E], split: impl Fn(&E) -> (usize, T)) -> Self {
        let Some(first) = entries.first() else { return Self { starts: Vec::new(), items: Vec::new() } };
        let mut starts = vec![0; last_key + 2];
        for entry in entries {
            starts[split(entry).0] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![split(first).1; entries.len()];
        for (key, item) in entries.iter().rev().map(split) {
            starts[key] -= 1;
            items[starts[key] as usize] = item;
        }
        Self { starts, items }
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }

    /// Every item, by rising key.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl Lists<u32> {
    /// Taking the lists as edges among `count` nodes, the same edges the other way. Each list is sorted.
    pub fn reversed(&self, count: usize) -> Self {
        let mut edges = Vec::with_capacity(self.items.len());
        for from in 0..self.starts.len() {
            edges.extend(self.get(from).iter().map(|&to| (to, from as u32)));
        }
        Self::new(count, &edges)
    }
}

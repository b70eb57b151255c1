//! Many short lists in two allocations.

pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups items by their keys, which are below `count`. Each list keeps the order of `keyed`.
    pub fn new(count: usize, keyed: &[(u32, T)]) -> Self {
        let last_key = keyed.iter().map(|&(key, _)| key as usize).max().unwrap_or(0).min(count);
        let Some(&(_, first)) = keyed.first() else { return Self { starts: Vec::new(), items: Vec::new() } };
        let mut starts = vec![0; last_key + 2];
        for &(key, _) in keyed {
            starts[key as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![first; keyed.len()];
        for &(key, item) in keyed.iter().rev() {
            let start = &mut starts[key as usize];
            *start -= 1;
            items[*start as usize] = item;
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

    pub fn items_mut(&mut self) -> &mut [T] {
        &mut self.items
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

//! Many short lists in two allocations.

pub struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups items by their keys, which are below `count`. Each list keeps the order of `keyed`.
    pub fn new(count: usize, keyed: &[(u32, T)]) -> Self {
        let Some(&(_, filler)) = keyed.first() else { return Self { starts: Vec::new(), items: Vec::new() } };
        let mut starts = vec![0; keyed.iter().map(|&(key, _)| key as usize + 2).max().unwrap_or(0).min(count + 1)];
        for &(key, _) in keyed {
            starts[key as usize] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![filler; keyed.len()];
        for &(key, item) in keyed.iter().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item;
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

//! Many short lists in one allocation.

/// A list of lists that only grows at its end.
#[derive(Clone, Debug)]
pub(crate) struct Lists<T> {
    items: Vec<T>,
    starts: Vec<u32>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            starts: vec![0],
        }
    }
}

impl<T: Copy> Lists<T> {
    pub fn push(&mut self, list: &[T]) {
        self.items.extend_from_slice(list);
        self.starts.push(self.items.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of items in all lists together.
    pub fn total(&self) -> usize {
        self.items.len()
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> &[T] {
        let index = index as usize;
        &self.items[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        (0..self.len() as u32).map(|index| self.get(index))
    }

    /// For each of `keys` keys, the positions of the lists that hold an item with that key.
    pub fn index_by(&self, keys: usize, key: impl Fn(T) -> usize) -> Lists<u32> {
        let mut starts = vec![0u32; keys + 1];
        for &item in &self.items {
            starts[key(item) + 1] += 1;
        }
        for position in 0..keys {
            starts[position + 1] += starts[position];
        }
        let mut next = starts.clone();
        let mut items = vec![0; self.items.len()];
        for (position, list) in (0..).zip(self.iter()) {
            for &item in list {
                items[next[key(item)] as usize] = position;
                next[key(item)] += 1;
            }
        }
        Lists { items, starts }
    }
}

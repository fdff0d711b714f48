//! The components that have been compiled, each under a key that describes it in full.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::lists::Lists;

/// The bytes of an entry besides its key, with the table's spare room.
const ENTRY_BYTES: usize = 48;

/// Ascending lists of numbers, packed as the gaps and lengths of their runs.
#[derive(Default)]
pub(super) struct Key(Vec<u8>);

impl Key {
    pub fn new(lists: [&[u32]; 2]) -> Self {
        let mut key = Self(Vec::with_capacity(32));
        for list in lists {
            key.push(list.len() as u32);
            let mut last = 0;
            for run in list.chunk_by(|a, b| a + 1 == *b) {
                let is_long = run.len() > 1;
                key.push((run[0] - last) << 1 | u32::from(is_long));
                if is_long {
                    key.push(run.len() as u32);
                }
                last = run[run.len() - 1];
            }
        }
        key
    }

    /// Seven bits a byte.
    fn push(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }
}

/// Keys lie in one allocation, which saves a third of the memory and is freed at once.
#[derive(Default)]
pub(super) struct Cache {
    keys: Lists<u8>,
    /// From a key's hash, or the next free number, to the key's position and its node.
    entries: FxHashMap<u64, (u32, u32)>,
}

impl Cache {
    /// The node of a key, or else the free slot for it.
    fn find(&self, key: &Key) -> Result<u32, u64> {
        let mut slot = FxBuildHasher.hash_one(&key.0);
        while let Some(&(position, node)) = self.entries.get(&slot) {
            if self.keys.get(position) == key.0 {
                return Ok(node);
            }
            slot = slot.wrapping_add(1);
        }
        Err(slot)
    }

    pub fn get(&self, key: &Key) -> Option<u32> {
        self.find(key).ok()
    }

    pub fn insert(&mut self, key: &Key, node: u32) {
        // Positions in the keys are 32 bits wide.
        if u32::try_from(self.keys.total() + key.bytes()).is_err() {
            *self = Self::default();
        }
        if let Err(slot) = self.find(key) {
            self.entries.insert(slot, (self.keys.len() as u32, node));
            self.keys.push(&key.0);
        }
    }

    pub fn bytes(&self) -> usize {
        self.keys.total() + self.entries.len() * ENTRY_BYTES
    }
}

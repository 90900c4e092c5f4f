//! A jagged array, with all its rows in one allocation.

use std::ops::Range;

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Rows<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Rows<T> {
    pub fn of(rows: impl Iterator<Item = impl Iterator<Item = T>>) -> Self {
        let (mut starts, mut items) = (vec![0], Vec::new());
        for row in rows {
            items.extend(row);
            starts.push(items.len() as u32);
        }
        Self { starts, items }
    }

    pub fn item_count(&self) -> usize {
        self.items.len()
    }

    pub fn span(&self, index: usize) -> Range<usize> {
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    pub fn row(&self, index: usize) -> &[T] {
        &self.items[self.span(index)]
    }
}

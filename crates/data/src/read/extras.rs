//! What the rows of a chunk hold besides their features.

use crate::Labels;

pub(super) struct Extras {
    pub labels: Labels,
    pub weights: Vec<f64>,
    pub groups: Option<Vec<u32>>,
    pub times: Option<Vec<f64>>,
    pub echo: Option<Echo>,
}

/// Every row of the input, even a dropped one, for output that joins back to it.
#[derive(Clone, Debug, Default)]
pub struct Echo {
    cells: Vec<String>,
    is_dropped: Vec<bool>,
}

impl Extras {
    /// Records one row of the input with its kept cells, if that was asked for.
    pub fn echo<'a>(&mut self, cells: impl IntoIterator<Item = &'a str>, is_dropped: bool) {
        if let Some(echo) = &mut self.echo {
            echo.cells.extend(cells.into_iter().map(String::from));
            echo.is_dropped.push(is_dropped);
        }
    }

    /// Marks as dropped all rows that were read but these, which are in order.
    pub fn keep_only(&mut self, rows: &[usize]) {
        let read = self.echo.iter_mut().flat_map(|echo| &mut echo.is_dropped).filter(|it| !**it);
        read.enumerate().for_each(|(row, it)| *it = rows.binary_search(&row).is_err());
    }

    /// The rows that take up memory, when this many were read.
    pub fn rows_held(&self, read: usize) -> usize {
        self.echo.as_ref().map_or(read, |echo| echo.is_dropped.len())
    }
}

impl Echo {
    /// Each row's kept cells, and whether it was dropped.
    pub fn rows(&self) -> impl Iterator<Item = (&[String], bool)> {
        let width = self.cells.len().checked_div(self.is_dropped.len()).unwrap_or(0);
        let rows = self.is_dropped.iter().enumerate();
        rows.map(move |(row, &is_dropped)| (&self.cells[row * width..][..width], is_dropped))
    }
}

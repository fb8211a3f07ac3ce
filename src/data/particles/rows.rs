//! Changes to a frame's rows and columns as a whole.

use super::{Column, ColumnValues, Labels, Particles};

impl Particles {
    /// Adds a column that has a number for each particle.
    pub(crate) fn push_numbers(&mut self, name: &str, numbers: Vec<f64>) {
        self.column_names.push(name.to_owned());
        self.columns.push(Column { name: name.to_owned(), values: ColumnValues::Numbers(numbers) });
    }

    pub(crate) fn remove_columns(&mut self, is_unwanted: impl Fn(&str) -> bool) {
        self.column_names.retain(|name| !is_unwanted(name));
        self.columns.retain(|column| !is_unwanted(&column.name));
    }

    /// These rows, in this order, and no bonds.
    pub(crate) fn with_rows(mut self, rows: &[u32]) -> Self {
        fn keep<T: Copy>(values: &mut Vec<T>, rows: &[u32]) {
            *values = rows.iter().map(|&row| values[row as usize]).collect();
        }
        keep(&mut self.positions, rows);
        keep(&mut self.naming.codes, rows);
        self.colors.iter_mut().for_each(|colors| keep(colors, rows));
        for column in &mut self.columns {
            match &mut column.values {
                ColumnValues::Numbers(numbers) => keep(numbers, rows),
                ColumnValues::Labels(Labels { codes, .. }) => keep(codes, rows),
            }
        }
        Self { bonds: None, ..self }
    }

    /// In the order of the column `id`, if there is one. Bonds must be added afterwards.
    pub(crate) fn sorted_by_id(self) -> Self {
        let Some(ids) = self.numbers("id").filter(|ids| !ids.is_sorted()) else { return self };
        let rows = rows_of_consecutive(ids).unwrap_or_else(|| {
            let mut rows = Vec::from_iter(0..ids.len() as u32);
            rows.sort_by(|&a, &b| ids[a as usize].total_cmp(&ids[b as usize]));
            rows
        });
        self.with_rows(&rows)
    }
}

/// The row of each id, if the ids are 1, 2, 3 and so on in some order. That needs no sorting.
fn rows_of_consecutive(ids: &[f64]) -> Option<Vec<u32>> {
    let mut rows = vec![u32::MAX; ids.len()];
    for (row, &id) in (0..).zip(ids) {
        *rows.get_mut((id as usize).wrapping_sub(1))? = row;
    }
    (!rows.contains(&u32::MAX)).then_some(rows)
}

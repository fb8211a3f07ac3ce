//! Shares a band's pixels out among threads.

use std::slice::ChunksMut;

/// The side of a block of pixels. Bands are best a multiple of this many rows.
pub const BLOCK_SIDE: usize = 16;

/// A row of blocks, which one thread renders.
#[derive(Default)]
pub struct Tile<'a, Pixel = [f32; 4]> {
    pub left: u32,
    pub top: u32,
    /// Empty below the band's end.
    pub rows: [&'a mut [Pixel]; BLOCK_SIDE],
}

/// The tiles of a band. They get narrower towards its end, so that all threads finish together.
pub struct Tiles<'a, Pixel = [f32; 4]> {
    /// What is left of the rows that the latest tile came from.
    strip: Tile<'a, Pixel>,
    later_rows: ChunksMut<'a, Pixel>,
    next_top: u32,
    blocks_left: usize,
    most_blocks: usize,
    threads: usize,
}

impl<'a, Pixel: Default> Tiles<'a, Pixel> {
    /// `pixels` are whole rows from `top` on.
    pub fn new(pixels: &'a mut [Pixel], width: usize, top: u32, most_blocks: usize, threads: usize) -> Self {
        let later_rows = pixels.chunks_mut(width);
        let blocks_left = later_rows.len().div_ceil(BLOCK_SIDE) * width.div_ceil(BLOCK_SIDE);
        Self { strip: Tile::default(), later_rows, next_top: top, blocks_left, most_blocks, threads }
    }

    pub fn blocks_left(&self) -> usize {
        self.blocks_left
    }
}

impl<'a, Pixel> Iterator for Tiles<'a, Pixel> {
    type Item = Tile<'a, Pixel>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.blocks_left == 0 {
            return None;
        }
        if self.strip.rows[0].is_empty() {
            let rows = std::array::from_fn(|_| self.later_rows.next().unwrap_or_default());
            self.strip = Tile { left: 0, top: self.next_top, rows };
            self.next_top += BLOCK_SIDE as u32;
        }
        let width = (self.blocks_left / (4 * self.threads)).clamp(1, self.most_blocks) * BLOCK_SIDE;
        let rows =
            self.strip.rows.each_mut().map(|row| row.split_off_mut(..width).unwrap_or_else(|| std::mem::take(row)));
        let tile = Tile { rows, ..self.strip };
        self.strip.left += width as u32;
        self.blocks_left -= tile.rows[0].len().div_ceil(BLOCK_SIDE);
        Some(tile)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_is_in_one_tile_that_knows_its_place() {
        for (width, height, most_blocks) in [(1, 1, 8), (16, 16, 1), (1001, 35, 8), (257, 48, 3)] {
            let mut pixels = vec![[0.0; 4]; width * height];
            for tile in Tiles::new(&mut pixels, width, 32, most_blocks, 2) {
                assert_eq!((tile.left as usize % BLOCK_SIDE, tile.top as usize % BLOCK_SIDE), (0, 0));
                for (row, y) in tile.rows.into_iter().zip(tile.top..) {
                    for (pixel, x) in row.iter_mut().zip(tile.left..) {
                        *pixel = [x as f32, y as f32, pixel[2] + 1.0, 0.0];
                    }
                }
            }
            let expected = |index| [(index % width) as f32, (index / width + 32) as f32, 1.0, 0.0];
            assert_eq!(pixels, Vec::from_iter((0..width * height).map(expected)));
        }
    }
}

//! A texture atlas: every level of a scene's mipmaps in one texture array, which may be larger than any buffer.

use std::cmp::Reverse;
use std::collections::HashMap;

use glam::UVec2;

use crate::data::Image;
use crate::error::GpuError;
use crate::gpu::Context;
use crate::pack::mipmap::Mipmap;

/// Pages are made large enough that the images fill about this many. Every device allows 256.
const USUAL_PAGES: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AtlasRegion {
    pub page: u32,
    pub corner: UVec2,
    pub size: UVec2,
}

pub struct Atlas {
    pub view: wgpu::TextureView,
    /// By the image's address.
    regions: HashMap<*const Image, AtlasRegion>,
}

impl Atlas {
    pub fn new(context: &Context, mipmaps: &[&Mipmap]) -> Result<Self, GpuError> {
        let mut images: Vec<_> = mipmaps.iter().flat_map(|mipmap| mipmap.levels()).collect();
        images.sort_by_key(|&image| (Reverse(image.height), Reverse(image.width), std::ptr::from_ref(image)));
        images.dedup_by_key(|image| std::ptr::from_ref(*image));
        let sizes: Vec<_> = images.iter().map(|image| UVec2::new(image.width, image.height)).collect();
        let page = page_size(&sizes, context.device.limits().max_texture_dimension_2d);
        let regions = shelve(&sizes, page);

        let mut pages = regions.last().map_or(1, |region| region.page + 1);
        // OpenGL would take a single layer for a plain texture, and six for a cube.
        if context.device.adapter_info().backend == wgpu::Backend::Gl && (pages == 1 || pages.is_multiple_of(6)) {
            pages += 1;
        }
        let texture = context.texture("textures", page.extend(pages), wgpu::TextureFormat::Rgba8Unorm)?;
        for (image, region) in images.iter().zip(&regions) {
            context.write_texels(&texture, region.corner.extend(region.page), image.width, &image.texels)?;
        }
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        let view = context
            .checked(|_| texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }))?;
        Ok(Self { view, regions: images.into_iter().map(std::ptr::from_ref).zip(regions).collect() })
    }

    pub fn region(&self, image: &Image) -> AtlasRegion {
        self.regions[&std::ptr::from_ref(image)]
    }
}

fn page_size(sizes: &[UVec2], most_side: u32) -> UVec2 {
    let area: u64 = sizes.iter().map(|size| size.as_u64vec2().element_product()).sum();
    let side = ((area / USUAL_PAGES).isqrt() as u32).next_power_of_two().min(most_side);
    sizes.iter().copied().fold(UVec2::splat(side), UVec2::max)
}

/// Shelf packing: the images, which come tallest first, go side by side in rows.
fn shelve(sizes: &[UVec2], page_size: UVec2) -> Vec<AtlasRegion> {
    let mut page = 0;
    let mut corner = UVec2::ZERO;
    let mut shelf_end = 0;
    let region = |&size: &UVec2| {
        if corner.x + size.x > page_size.x {
            corner = UVec2::new(0, shelf_end);
        }
        if corner.y + size.y > page_size.y {
            page += 1;
            corner = UVec2::ZERO;
            shelf_end = 0;
        }
        let region = AtlasRegion { page, corner, size };
        corner.x += size.x;
        shelf_end = shelf_end.max(corner.y + size.y);
        region
    };
    sizes.iter().map(region).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn images_stay_on_their_pages_and_apart() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sizes: Vec<_> = (0..1_000).map(|_| UVec2::new(random.u32(1..300), random.u32(1..300))).collect();
        sizes.sort_by_key(|size| Reverse(size.y));
        let page = page_size(&sizes, 8_192);
        let regions = shelve(&sizes, page);
        assert!(regions[999].page < 2 * USUAL_PAGES as u32);
        for (index, region) in regions.iter().enumerate() {
            assert!((region.corner + region.size).cmple(page).all());
            for other in regions[..index].iter().filter(|other| other.page == region.page) {
                let overlap_end = (region.corner + region.size).min(other.corner + other.size);
                assert!(overlap_end.cmple(region.corner.max(other.corner)).any(), "{region:?} covers {other:?}");
            }
        }
    }
}

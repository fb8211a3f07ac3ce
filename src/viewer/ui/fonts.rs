//! The interface's fonts, and the one icon that egui's widgets need beyond them.

use egui::epaint::text::{GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest, RasterizedGlyph};
use egui::{Color32, ColorImage, Context, FontData, FontDefinitions, FontFamily, vec2};

pub fn install(context: &Context) {
    context.set_fonts(definitions());
    context.add_glyph_rasterizer(GlyphRasterizer::new("raylume::copy_icon", copy_icon));
}

/// Makes egui send its whole font texture again, which it does only for definitions that are new to it.
pub fn reload(context: &Context) {
    let mut fonts = definitions();
    fonts.families.insert(FontFamily::Name(context.cumulative_pass_nr().to_string().into()), vec!["text".into()]);
    context.set_fonts(fonts);
}

fn definitions() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    let faces = [
        ("text", epaint_default_fonts::UBUNTU_LIGHT),
        ("code", epaint_default_fonts::HACK_REGULAR),
        // Legends are set in this one, so whatever a picture can spell, the interface can too.
        ("symbols", dejavu::sans::regular()),
    ];
    for (name, bytes) in faces {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".into(), "code".into(), "symbols".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["code".into(), "text".into(), "symbols".into()]);
    fonts
}

/// Two overlapping sheets for the colour picker's copy button, which would otherwise need a whole emoji font.
fn copy_icon(request: &GlyphRasterizerRequest<'_>) -> Option<RasterizedGlyph> {
    if request.cluster != "📋" {
        return None;
    }
    let side = (request.font_size_px * 0.9).round().max(4.0) as usize;
    let offset = side / 4;
    let line_width = (side / 10).max(1);
    let mut image = ColorImage::filled([side; 2], Color32::TRANSPARENT);
    for corner in [0, offset] {
        let sheet = corner..corner + side - offset;
        let inside = sheet.start + line_width..sheet.end - line_width;
        for y in sheet.clone() {
            for x in sheet.clone() {
                let is_inside = inside.contains(&x) && inside.contains(&y);
                image[(x, y)] = if is_inside { Color32::TRANSPARENT } else { Color32::WHITE };
            }
        }
    }
    let bitmap = GlyphBitmap { image, offset_px: vec2(0.0, 1.0 - side as f32), is_color: false };
    Some(RasterizedGlyph { bitmap, advance_px: side as f32 })
}

//! Puts the library's messages into the viewer's words. These settings are chosen when the viewer is started.

use crate::error::hint;

const CURES: [(&str, &str); 3] = [
    (hint::USE_CPU, "start the viewer with `--backend cpu`"),
    (hint::WIDEN_ASSET_ROOT, "start the viewer with `--asset-root` and a folder that holds it"),
    (hint::NO_ASSET_ROOT, "the viewer was started with `--asset-root none`, which allows none"),
];

pub fn of_text(message: &str) -> String {
    hint::reword(message, &CURES)
}

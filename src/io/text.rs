//! Text as UTF-8, from files that may start with a byte-order mark.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// Drops a byte-order mark, and converts the text if that says UTF-16. Any other bytes pass as they are.
pub(super) fn decoder<R: Read>(bytes: R) -> DecodeReaderBytes<R, Vec<u8>> {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Whether [`decoder`] would change a file that starts so. One that it would not is read in place.
pub(super) fn has_mark(start: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(start).is_some()
}

/// [`decoder`], for a file in memory.
pub(crate) fn utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let mut text = Vec::new();
    if has_mark(bytes) && decoder(bytes).read_to_end(&mut text).is_ok() { text.into() } else { bytes.into() }
}

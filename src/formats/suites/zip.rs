//! How large a zip archive says that it is when unpacked.
//!
//! The workbook reader stops at the size that a part declares, so this bounds its work.

const ENTRY: &[u8] = b"PK\x01\x02";
/// Offsets in an entry of the central directory.
const METHOD: usize = 10;
const SIZE: usize = 24;
const NAME_LENGTH: usize = 28;
const EXTRAS_LENGTH: usize = 30;
const NAME: usize = 46;
/// The extra field that holds 64-bit sizes, and its length when it holds them all.
const WIDE_SIZES: u64 = 1;
const ALL_WIDE_SIZES: u64 = 24;

/// Counts every entry in the file, whichever directory a reader would settle on.
pub(super) fn unpacked_size(bytes: &[u8]) -> u64 {
    let starts = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(ENTRY));
    let sizes = starts.filter_map(|at| entry_size(&bytes[at..]));
    sizes.fold(0, u64::saturating_add)
}

fn entry_size(entry: &[u8]) -> Option<u64> {
    // Stored or deflated: packed data that happens to spell the signature is neither.
    number(entry, METHOD, 2).filter(|method| [0, 8].contains(method))?;
    let mut size = number(entry, SIZE, 4)?;
    let start = NAME + number(entry, NAME_LENGTH, 2)? as usize;
    let mut extras = entry.get(start..start + number(entry, EXTRAS_LENGTH, 2)? as usize)?;
    while let Some((field, length)) = number(extras, 0, 2).zip(number(extras, 2, 2)) {
        if field == WIDE_SIZES && (size == u64::from(u32::MAX) || length >= ALL_WIDE_SIZES) {
            size = number(extras, 4, 8).unwrap_or(size);
        }
        extras = extras.get(4 + length as usize..).unwrap_or_default();
    }
    Some(size)
}

fn number(bytes: &[u8], start: usize, length: usize) -> Option<u64> {
    let digits = bytes.get(start..start + length)?.iter().rev();
    Some(digits.fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

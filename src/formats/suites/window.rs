//! The stretch of a text file that is in memory.
//!
//! After [`Window::advance`], what is left of the window is longer than the longest row allowed,
//! or is the end of the file. So a format's reader can treat it as all there is.

use std::io::Read;

use encoding_rs::{CoderResult, Decoder, UTF_8};

use super::record::{Fault, first_line, offset_of};
use crate::error::{Error, Place, Result, Source};
use crate::formats::text::{find_non_text, not_text, unreadable};

/// How many bytes are read and decoded at a time.
const CHUNK: usize = 64 << 10;

pub(super) struct Window<'a> {
    name: &'a str,
    input: Box<dyn Read + 'a>,
    decoder: Decoder,
    text: String,
    /// Where the part that has not been read starts, and on which line of the file.
    start: usize,
    line: usize,
    /// The length of the longest row allowed.
    pub reach: usize,
    pub holds_end: bool,
}

impl<'a> Window<'a> {
    pub fn new(name: &'a str, input: impl Read + 'a, reach: usize) -> Result<Self> {
        let mut window = Self {
            name,
            input: Box::new(input),
            decoder: UTF_8.new_decoder(),
            text: String::new(),
            start: 0,
            line: 1,
            reach,
            holds_end: false,
        };
        window.advance(0)?;
        Ok(window)
    }

    pub fn rest(&self) -> &str {
        &self.text[self.start..]
    }

    /// Leaves so many bytes behind.
    pub fn advance(&mut self, bytes: usize) -> Result<()> {
        self.line = self.line_of(&self.rest()[bytes..]);
        self.start += bytes;
        if self.holds_end || self.rest().len() > self.reach {
            return Ok(());
        }
        self.text.drain(..std::mem::take(&mut self.start));
        let mut chunk = Vec::with_capacity(CHUNK);
        while !self.holds_end && self.text.len() <= 2 * self.reach {
            chunk.clear();
            let read = (&mut self.input).take(CHUNK as u64).read_to_end(&mut chunk);
            self.holds_end = read.map_err(|cause| unreadable(self.name, cause))? < CHUNK;
            self.append(&chunk)?;
        }
        Ok(())
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        let room = self.decoder.max_utf8_buffer_length(bytes.len());
        // A text of its own, since the decoder touches all the room that it is given.
        let mut decoded = String::with_capacity(room.expect("a chunk is small"));
        let (result, _, is_malformed) =
            (self.decoder).decode_to_string(bytes, &mut decoded, self.holds_end);
        debug_assert_eq!(result, CoderResult::InputEmpty);
        let start = self.text.len();
        self.text.push_str(&decoded);
        match find_non_text(&decoded, is_malformed) {
            Some(span) => {
                let place = self.place_of(&self.text[start..][span]);
                Err(not_text(self.decoder.encoding(), place))
            }
            None => Ok(()),
        }
    }

    /// The line on which `part`, a slice of the rest, starts.
    pub fn line_of(&self, part: &str) -> usize {
        let rest = self.rest();
        let before = &rest[..offset_of(rest, part)];
        let is_lone = |&(at, _): &(usize, &str)| !rest[at + 1..].starts_with('\n');
        let lone_returns = before.match_indices('\r').filter(is_lone).count();
        self.line + before.matches('\n').count() + lone_returns
    }

    /// The place of `part`, a slice of the rest, with a copy of its lines.
    pub fn place_of(&self, part: &str) -> Place {
        let rest = self.rest();
        let start = offset_of(rest, part);
        let end = start + part.len();
        let first = rest[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let lines = &rest[first..end + first_line(&rest[end..]).len()];
        let place = Source::new(self.name, lines).place(start - first..end - first);
        place.on_line(self.line_of(part))
    }

    pub fn error(&self, fault: Fault) -> Error {
        fault.diagnostic.at(self.place_of(fault.at)).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_wherever_the_window_is_cut() {
        let text = "é\r\nb\rc\n".repeat(CHUNK / 2) + "end";
        let utf16 = format!("\u{feff}{text}");
        let utf16: Vec<u8> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes(), &utf16] {
            let mut window = Window::new("s", bytes, 9).unwrap();
            let mut read = String::new();
            while window.rest() != "end" {
                read.extend(window.rest().chars().next());
                let letter = read.chars().next_back().unwrap();
                window.advance(letter.len_utf8()).unwrap();
                assert!(window.holds_end || window.rest().len() > 9);
            }
            assert_eq!(read + "end", text);
            assert_eq!(window.place_of(window.rest()).line(), 3 * CHUNK / 2 + 1);
        }
    }
}

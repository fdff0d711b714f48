//! A target for each suite format. What is read must come back the same when it is written.
//!
//! A suite's format is told from its content, so each target sets its input in that format's frame.

use std::io::{Cursor, Write};

use fastca::formats::suites::{SuiteFormat, parse_old_suite, parse_suite, write_suite};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{SHOP, accepted};

/// How many bytes the readers take at a time.
const STRETCH: usize = 64 << 10;

pub fn text(data: &[u8]) {
    read(&starting(b"Parameters:", data), SuiteFormat::Text);
}

pub fn csv(data: &[u8]) {
    read(data, [SuiteFormat::Csv, SuiteFormat::Tsv][data.len() % 2]);
}

pub fn json(data: &[u8]) {
    match data.first() {
        Some(b'{') => read(data, SuiteFormat::Github),
        _ => read(&starting(b"[", data), SuiteFormat::Json),
    }
}

pub fn markdown(data: &[u8]) {
    read(&starting(b"|", data), SuiteFormat::Markdown);
}

/// A whole archive; or else, since few changes survive its checksums, the parts of one: each a
/// name on a line, then its content up to a form feed.
pub fn xlsx(data: &[u8]) {
    if data.starts_with(b"PK") {
        return read(data, SuiteFormat::Csv);
    }
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for part in data.split(|&byte| byte == 12) {
        let mut halves = part.splitn(2, |&byte| byte == b'\n');
        let name = String::from_utf8_lossy(halves.next().unwrap_or_default());
        if archive.start_file(name, stored).is_ok() {
            archive
                .write_all(halves.next().unwrap_or_default())
                .unwrap();
        }
    }
    read(archive.finish().unwrap().get_ref(), SuiteFormat::Csv);
}

fn starting(start: &[u8], data: &[u8]) -> Vec<u8> {
    [start, data.strip_prefix(start).unwrap_or(data)].concat()
}

/// Now and then with so many blank lines after the first that a stretch ends within the rest.
fn spaced(data: &[u8]) -> Vec<u8> {
    let first_line = data.iter().position(|&byte| byte == b'\n');
    match first_line.filter(|_| data.len().is_multiple_of(101) && !data.starts_with(b"PK")) {
        Some(end) => {
            let blanks = vec![b'\n'; STRETCH.saturating_sub(data.len().midpoint(end))];
            [&data[..end], &blanks, &data[end..]].concat()
        }
        None => data.to_vec(),
    }
}

fn read(data: &[u8], format: SuiteFormat) {
    let data = &spaced(data);
    accepted(parse_old_suite("suite", data, &SHOP));
    if let Some(file) = accepted(parse_suite("suite", data, &SHOP)) {
        assert_eq!(file.places.len(), file.suite.rows.len());
        let mut written = Vec::new();
        write_suite(&mut written, &SHOP, &file.suite, format).unwrap();
        let again = parse_suite("written", &written, &SHOP).unwrap();
        assert_eq!(again.suite, file.suite);
    }
}

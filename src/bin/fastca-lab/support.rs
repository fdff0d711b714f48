//! Files, tables and threads, as all commands of the lab use them.

use std::io::{ErrorKind, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use atomic_write_file::AtomicWriteFile;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Result, about};

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

pub fn read(path: &Path) -> Result<String> {
    Ok(fastca::formats::read_source(path)?.text.clone())
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    Ok(std::fs::write(path, content).map_err(about(path))?)
}

/// Replaces a file whole or not at all, as a table that took hours deserves.
pub fn save(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let saved = AtomicWriteFile::open(path).and_then(|mut file| {
        file.write_all(content.as_ref())?;
        file.commit()
    });
    Ok(saved.map_err(about(path))?)
}

/// Removes a file, if there is one.
pub fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(about(path)(error).into()),
        _ => Ok(()),
    }
}

pub fn create_folder(path: &Path) -> Result<()> {
    Ok(std::fs::create_dir_all(path).map_err(about(path))?)
}

pub fn write_csv(path: &Path, rows: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| csv.serialize(row))?;
    save(path, csv.into_inner()?)
}

pub fn read_csv<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.trim(csv::Trim::All).from_path(path);
    let rows = reader.and_then(|it| it.into_deserialize().collect());
    Ok(rows.map_err(about(path))?)
}

/// Serializes a text so that no spreadsheet takes it for a formula.
pub fn defused<S: serde::Serializer>(text: &str, out: S) -> std::result::Result<S::Ok, S::Error> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    out.serialize_str(&format!("{}{text}", if is_formula { "'" } else { "" }))
}

/// A text that stays text in a Markdown line or table.
pub fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.replace(char::is_control, " ").chars() {
        escaped.extend("\\`*_[]<>|&~$".contains(character).then_some('\\'));
        escaped.push(character);
    }
    escaped
}

pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.display().to_string()
}

/// The file itself, or those in the folder that have one of the extensions, by name.
pub fn files(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir().map_err(about(path))? {
        let file = entry.map_err(about(path))?.path();
        let own = file.extension().unwrap_or_default();
        if extensions.iter().any(|it| own.eq_ignore_ascii_case(it)) {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(about(path)(format!("holds no .{} file", extensions.join(" or ."))).into());
    }
    files.sort();
    Ok(files)
}

/// The ways to choose `strength` parameters of these sizes, and a value of each.
pub fn tuples(sizes: &[usize], strength: usize) -> f64 {
    let mut ways = vec![0.0; strength + 1];
    ways[0] = 1.0;
    for &size in sizes {
        for chosen in (1..=strength).rev() {
            ways[chosen] += ways[chosen - 1] * size as f64;
        }
    }
    ways[strength]
}

/// The machine, in a line.
pub fn hardware() -> String {
    let field = |file: &str, name: &str| {
        let text = std::fs::read_to_string(file).ok()?;
        let line = text.lines().find(|line| line.starts_with(name))?;
        Some(line.split_once(':')?.1.trim().to_owned())
    };
    let cores = std::thread::available_parallelism().ok();
    let memory = field("/proc/meminfo", "MemTotal")
        .and_then(|total| total.trim_end_matches(" kB").parse::<f64>().ok());
    let facts = [
        field("/proc/cpuinfo", "model name"),
        cores.map(|cores| format!("{cores} logical cores")),
        memory.map(|kibibytes| format!("{:.0} GiB", kibibytes / f64::from(1 << 20))),
        Some(format!(
            "{} {}",
            std::env::consts::ARCH,
            std::env::consts::OS
        )),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Works through the items on so many threads, and gives the results in the items' order.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    jobs: NonZeroUsize,
    job: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    /// How many items pass between two lines of progress.
    const STRIDE: usize = 500;
    let next = AtomicUsize::new(0);
    let work = || {
        let mut done = Vec::new();
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(at) else {
                return done;
            };
            if at > 0 && at.is_multiple_of(STRIDE) {
                eprintln!("{at} of {}", items.len());
            }
            let result = job(item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            done.push((at, result));
        }
    };
    let mut done: Vec<_> = std::thread::scope(|scope| {
        let count = jobs.get().min(items.len());
        let threads: Vec<_> = (0..count).map(|_| scope.spawn(work)).collect();
        let shares = threads.into_iter().map(std::thread::ScopedJoinHandle::join);
        shares.flat_map(|it| it.expect("no job panicked")).collect()
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}

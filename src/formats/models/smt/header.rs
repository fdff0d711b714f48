//! The three comment lines that list the features and give their values.
//!
//! ```text
//! ;; audio=2 lanes=3 baud=2
//! ;; lanes=2
//! ;; baud=[0:300,1:9600]
//! ```

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::formats::models::declarations::range;
use crate::formats::models::limits;
use crate::formats::models::words::Text;

/// The features in order, each with its values; none if the text has no such lines.
pub fn read(text: Text<'_>) -> Result<Vec<(Text<'_>, Vec<String>)>> {
    let comments = text.filled_lines().take_while(|line| line.starts_with(';'));
    let lines = comments.filter_map(|line| Some(line.part(line.as_str().strip_prefix(";;")?)));
    let lists = lines.filter(|line| !line.is_empty() && line.words().all(|it| it.contains('=')));
    let mut entries = lists.map(|line| line.words().filter_map(|word| word.split_at_first('=')));
    let mut features = Vec::new();
    let mut positions = FxHashMap::default();
    let mut total = 0;
    for (name, count) in entries.next().into_iter().flatten() {
        limits::PARAMETERS.check(features.len() + 1, name)?;
        let values = range(name, 0, count.integer()?.saturating_sub(1), 1)?;
        total += values.len();
        limits::VALUES.check(total, name)?;
        positions.insert(name.as_str(), features.len());
        features.push((name, values));
    }
    for (name, meaning) in entries.flatten() {
        let Some(position) = positions.remove(name.as_str()) else {
            return name.fail(format!(
                "{name} is not on the first comment line, or has its values already"
            ));
        };
        let values = &mut features[position].1;
        *values = if meaning.starts_with('[') {
            listed(meaning, values.len())?
        } else {
            let least = meaning.integer()?;
            let Some(most) = least.checked_add(values.len() as i64 - 1) else {
                return meaning.fail(format!("the values of {name} do not fit in 64 bits"));
            };
            range(name, least, most, 1)?
        };
    }
    Ok(features)
}

fn listed(list: Text<'_>, count: usize) -> Result<Vec<String>> {
    let items = list.trim_matches(['[', ']']).split(',');
    let items = items.map(|item| {
        let (index, value) = item.split_once(':')?;
        Some((index.parse().ok()?, value))
    });
    let mut items: Vec<(usize, &str)> = items.collect::<Option<_>>().unwrap_or_default();
    items.sort_unstable();
    let distinct: rustc_hash::FxHashSet<_> = items.iter().map(|&(_, value)| value).collect();
    if distinct.len() != count || !items.iter().map(|&(index, _)| index).eq(0..count) {
        return list.fail(format!(
            "expected {count} different values numbered from 0, as in `[0:300,1:9600]`"
        ));
    }
    Ok(items.into_iter().map(|(_, value)| value.into()).collect())
}

//! Every construction against a brute-force count of tuples.

use std::cell::Cell;

use rand::SeedableRng;

use super::*;

fn shape(strength: usize, columns: usize, values: usize) -> Shape {
    Shape {
        strength,
        columns,
        values,
    }
}

fn assert_covers(rows: &Rows, shape: Shape) {
    /// `codes` numbers the tuple that each row has on the `chosen` columns.
    fn check(rows: &Rows, shape: Shape, chosen: &[usize], codes: &[usize]) {
        if chosen.len() == shape.strength.min(shape.columns) {
            let mut seen = vec![false; shape.values.pow(chosen.len() as u32)];
            for &code in codes {
                seen[code] = true;
            }
            assert!(!seen.contains(&false), "{shape:?} on {chosen:?}");
            return;
        }
        for next in chosen.last().map_or(0, |last| last + 1)..shape.columns {
            let longer =
                |(code, row): (&usize, &Vec<u32>)| code * shape.values + row[next] as usize;
            let codes: Vec<_> = codes.iter().zip(rows).map(longer).collect();
            check(rows, shape, &[chosen, &[next]].concat(), &codes);
        }
    }
    for row in rows {
        assert_eq!(row.len(), shape.columns);
        assert!(row.iter().all(|&value| (value as usize) < shape.values));
    }
    check(rows, shape, &[], &vec![0; rows.len()]);
}

/// The size of the array that one method finds, once it is checked.
fn size_by(method: Method, shape: Shape, work: u64) -> Option<usize> {
    let mut best = Best::new(shape, 5_000);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    method(&mut best, &mut Effort::new(work, &mut rng, &|| false));
    best.rows
        .inspect(|rows| assert_covers(rows, shape))
        .map(|rows| rows.len())
}

fn run(shape: Shape, below: usize, work: u64, stop: &dyn Fn() -> bool) -> Option<Rows> {
    let Shape {
        strength,
        columns,
        values,
    } = shape;
    let request = Request {
        strength,
        columns,
        values,
        below,
        work,
    };
    construct(&request, &mut Xoshiro256PlusPlus::seed_from_u64(1), stop)
}

#[test]
fn formulas_give_their_known_sizes() {
    for (strength, columns, values, size) in [
        (1, 5, 7, 7),
        (3, 9, 1, 1),
        (4, 3, 3, 27),
        (3, 4, 6, 216),
        (2, 35, 2, 8),
        (2, 36, 2, 9),
        (2, 10, 9, 81),
        (3, 10, 8, 512),
        (4, 6, 5, 625),
        (3, 8, 6, 341),
        (2, 17, 14, 252),
        (2, 13, 10, 120),
        (2, 19, 14, 254),
        (2, 24, 4, 28),
        (2, 54, 3, 21),
        (4, 13, 2, 32),
        (5, 14, 2, 64),
        (6, 15, 2, 128),
        (7, 16, 2, 256),
    ] {
        let shape = shape(strength, columns, values);
        assert_eq!(
            size_by(|best, _| direct::offer(best), shape, 0),
            Some(size),
            "{shape:?}"
        );
    }
}

#[test]
fn products_give_their_known_sizes() {
    for (strength, columns, values, size) in [
        (2, 4, 12, 144),
        (3, 8, 3, 45),
        (3, 25, 5, 325),
        (2, 25, 5, 45),
    ] {
        let shape = shape(strength, columns, values);
        assert_eq!(size_by(recursive::offer, shape, 0), Some(size), "{shape:?}");
    }
}

#[test]
fn products_of_searched_parts_are_complete() {
    for (strength, columns, values) in [
        (2, 28, 3),
        (2, 79, 3),
        (2, 40, 4),
        (2, 50, 6),
        (3, 21, 2),
        (3, 19, 4),
        (3, 13, 6),
    ] {
        assert!(
            size_by(
                recursive::offer,
                shape(strength, columns, values),
                3_000_000
            )
            .is_some()
        );
    }
}

#[test]
fn powers_of_small_arrays_are_complete() {
    // Three copies of the 12 rows on eight columns, which share their two constant rows.
    assert_eq!(
        size_by(recursive::power, shape(3, 60, 2), 10_000_000),
        Some(32)
    );
    for shape in [shape(3, 27, 2), shape(3, 25, 3), shape(4, 20, 2)] {
        assert!(size_by(recursive::power, shape, 1_000_000).is_some());
    }
}

#[test]
fn twins_extend_a_formula() {
    assert_eq!(
        size_by(recursive::twins, shape(4, 14, 2), 0),
        Some(32 + 2 * 7)
    );
    assert_eq!(size_by(recursive::twins, shape(4, 15, 2), 0), Some(56));
    assert_eq!(
        size_by(recursive::twins, shape(4, 7, 5), 0),
        Some(625 + 20 * 25)
    );
}

#[test]
fn cover_starters_come_near_the_known_sizes() {
    for (columns, values, most) in [
        (6, 4, 19),
        (9, 6, 46),
        (16, 10, 145),
        (22, 10, 175),
        (30, 12, 290),
    ] {
        let size = size_by(cover_starter::offer, shape(2, columns, values), 10_000_000);
        assert!(size.is_some_and(|size| size <= most), "{size:?} for {most}");
    }
}

#[test]
fn a_patch_completes_any_array_and_respects_the_bound() {
    fn from_constant_rows(best: &mut Best, effort: &mut Effort) {
        let Shape {
            strength,
            columns,
            values,
        } = best.shape;
        let mut sets = Vec::new();
        subsets::for_each(columns, strength, |set| sets.push(set.to_vec()));
        patch::offer(best, direct::constant_rows(values, columns), &sets, effort);
    }
    for shape in [shape(2, 9, 8), shape(3, 7, 4), shape(4, 6, 3)] {
        assert!(size_by(from_constant_rows, shape, u64::MAX).is_some());
    }
    assert_eq!(size_by(from_constant_rows, shape(3, 7, 4), 1_000), None);
    assert_eq!(size_by(from_constant_rows, shape(3, 4, 17), u64::MAX), None);
}

#[test]
fn residues_give_the_paley_arrays() {
    assert_eq!(
        size_by(cyclotomy::offer, shape(3, 11, 2), 10_000_000),
        Some(12)
    );
    assert_eq!(
        size_by(cyclotomy::offer, shape(4, 12, 2), 10_000_000),
        Some(24)
    );
    assert!(size_by(cyclotomy::offer, shape(3, 30, 3), 10_000_000).is_some());
}

#[test]
fn hash_families_reach_two_blocks() {
    for (strength, columns, values, most) in [
        (3, 9, 3, 51),
        (3, 14, 4, 124),
        (4, 9, 3, 159),
        (3, 14, 6, 677),
    ] {
        let size = size_by(
            hash_family::offer,
            shape(strength, columns, values),
            10_000_000,
        );
        assert!(size.is_some_and(|size| size <= most), "{size:?} for {most}");
    }
}

#[test]
fn starters_find_the_arrays_of_one_factorisations() {
    assert_eq!(
        size_by(portfolio::offer, shape(3, 6, 3), 10_000_000),
        Some(33)
    );
    assert_eq!(
        size_by(portfolio::offer, shape(3, 8, 4), 60_000_000),
        Some(88)
    );
}

#[test]
fn every_small_shape_is_complete_and_above_the_lower_bound() {
    let mut found = 0;
    for (strength, most_values) in [(2, 10), (3, 6), (4, 3), (5, 2)] {
        for values in 1..=most_values {
            for columns in 1..=12 {
                let shape = shape(strength, columns, values);
                if let Some(rows) = run(shape, usize::MAX, 400_000, &|| false) {
                    assert_covers(&rows, shape);
                    assert!(rows.len() >= shape.lower_bound());
                    found += 1;
                }
            }
        }
    }
    assert!(found > 220, "{found}");
}

#[test]
fn any_amount_of_work_gives_a_complete_array_or_none() {
    for shape in [
        shape(2, 22, 6),
        shape(3, 16, 4),
        shape(3, 10, 6),
        shape(4, 12, 3),
        shape(5, 8, 3),
    ] {
        let mut found = 0;
        for work in [0, 1_000, 300_000, 3_000_000] {
            if let Some(rows) = run(shape, usize::MAX, work, &|| false) {
                assert_covers(&rows, shape);
                found += 1;
            }
        }
        assert!(found > 0, "{shape:?}");
    }
}

#[test]
fn a_search_that_makes_no_progress_ends_without_a_limit() {
    // No such array exists, but the lower bound does not know.
    assert_eq!(run(shape(4, 6, 2), 21, u64::MAX, &|| false), None);
}

#[test]
fn a_seed_repeats() {
    let once = || run(shape(3, 9, 3), 100, 3_000_000, &|| false).unwrap();
    assert_eq!(once(), once());
}

#[test]
fn hopeless_and_huge_requests_return_without_searching() {
    for (shape, below) in [
        (shape(2, 100, 2), 10),
        (shape(3, 6, 4), 64),
        (shape(6, 500, 16), usize::MAX),
        (shape(200, 300, 300), usize::MAX),
        (shape(2, usize::MAX, usize::MAX), usize::MAX),
        (shape(0, 0, 0), 5),
    ] {
        assert_eq!(run(shape, below, u64::MAX, &|| panic!("searched")), None);
    }
}

#[test]
fn a_stop_at_any_time_leaves_a_complete_array() {
    for polls in [0, 1, 2, 5, 20] {
        let asked = Cell::new(0);
        let stop = || asked.replace(asked.get() + 1) >= polls;
        let shape = shape(3, 12, 3);
        assert_covers(&run(shape, 1_000, u64::MAX, &stop).unwrap(), shape);
    }
}

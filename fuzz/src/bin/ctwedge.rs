#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| fastca_fuzz::models::ctwedge(data));

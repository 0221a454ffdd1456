#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| dotzero::fuzz::dbl(bytes));

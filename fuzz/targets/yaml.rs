#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofwatch_fuzz::input("witness.yml", bytes));

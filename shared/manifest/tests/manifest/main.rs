//! Tests of the reader through its public interface.
#![cfg(test)]

mod errors;
mod excerpts;
mod reading;

fn documents(text: impl AsRef<[u8]>) -> Vec<String> {
    let stream = lockstep_manifest::parse(text.as_ref()).unwrap();
    stream.documents().iter().map(|manifest| manifest.json().to_owned()).collect()
}
